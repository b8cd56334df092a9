"""Executes a task. It joins the runtime, which holds no prompt, to the operations that do."""

from collections.abc import Callable, Generator
from dataclasses import replace

from hgivr_core.engine.commands import Steps
from hgivr_core.engine.moves import generate_final_answer
from hgivr_core.engine.moves.examples import BUILT_IN_EXAMPLES, exclude_question
from hgivr_core.engine.moves.prompts import FALLBACK_PROMPTS
from hgivr_core.engine.run import Run
from hgivr_core.engine.runtime.budget import BudgetExhaustedError
from hgivr_core.engine.runtime.runner import TaskRunner
from hgivr_core.engine.strategy import Options
from hgivr_core.engine.task import Task
from hgivr_core.errors import InputError
from hgivr_core.models import Model
from hgivr_core.trace.events import Event

_OPERATION_OPTIONS = Options(max_calls=1000, max_tokens=200_000)


def execute(
    task: Task, model: Model, verifier: Model | None = None, *, deadline: float | None = None
) -> Generator[Event, None, None]:
    """Run the task's strategy and yield its events. Closing the generator stops the run.

    Args:
        task: The run's inputs.
        model: The main model.
        verifier: The model for calls in the verifier's role; by default the main model.
        deadline: The `time.monotonic` value at which the run ends as if its budget were spent.

    Raises:
        HgivrError: The run failed. A `finished` event with the error is yielded first.
    """
    return _create_runner(task, model, verifier).run_strategy(generate_final_answer, deadline)


def execute_operation[T](
    task: Task, operation: Callable[[Run], Steps[T]], model: Model, verifier: Model | None = None
) -> Generator[Event, None, T]:
    """Run any operation on the task's media and question, in place of its strategy.

    Args:
        task: The inputs. Its options, and any fork or middleware, are ignored.
        operation: A generator function of the run.
        model: The main model.
        verifier: The model for calls in the verifier's role; by default the main model.

    Returns:
        The operation's result, after its events. These include no `started` or `finished`.

    Raises:
        HgivrError: A call failed, or the operation exceeded the largest budget.
    """
    task = replace(task, options=_OPERATION_OPTIONS, edits={}, replay=(), middleware=())
    try:
        return (yield from _create_runner(task, model, verifier).run_operation(operation))
    except BudgetExhaustedError as error:
        raise InputError(
            f"An operation exceeded max_calls={_OPERATION_OPTIONS.max_calls} or "
            f"max_tokens={_OPERATION_OPTIONS.max_tokens}; choose a model with shorter responses."
        ) from error


def _create_runner(task: Task, model: Model, verifier: Model | None) -> TaskRunner:
    pool = exclude_question(task.question, task.pool or BUILT_IN_EXAMPLES)
    return TaskRunner(task, model, verifier, pool, FALLBACK_PROMPTS)
