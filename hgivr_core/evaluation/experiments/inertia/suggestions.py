"""Generates the chain for one question and suggests errors, from which a user chooses."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from hgivr_core.engine import Task, execute, execute_operation
from hgivr_core.evaluation.experiments.inertia.chains import (
    extract_steps,
    generate_first_step,
    inject_error,
)
from hgivr_core.evaluation.experiments.inertia.error_search import find_errors
from hgivr_core.evaluation.records import InertiaConfig
from hgivr_core.evaluation.sample_runner import Cancellable
from hgivr_core.models import Model
from hgivr_core.trace import Trace
from hgivr_core.trace.events import Event, ProgressEvent

CONFIG_WITHOUT_CONTROL = InertiaConfig(kinds=("entity", "attribute", "relation"))


@dataclass(frozen=True)
class Suggestions:
    """A chain, and variants of it that end in an error.

    Attributes:
        steps: The model's own steps.
        chains: By a label that names the error, the steps up to and including the false one.
    """

    steps: tuple[str, ...]
    chains: dict[str, tuple[str, ...]]


def suggest_errors(task: Task, model: Model) -> Generator[Event, None, Suggestions]:
    """Run a task and find errors to inject into its chain.

    Args:
        task: A task whose strategy can continue from given steps.
        model: The model, which is also the parser.

    Yields:
        The events of the run, and progress events before and after it.
    """
    start = yield from _report_as_progress(
        execute_operation(task, generate_first_step, model), "Generating the first step"
    )
    events = []
    with closing(execute(replace(task, start=start), model)) as stream:
        for event in stream:
            events.append(event)
            yield event
    steps = extract_steps(Trace.from_events(events))
    search = partial(
        find_errors, steps=steps, config=CONFIG_WITHOUT_CONTROL, can_score=model.abilities.scoring
    )
    errors = yield from _report_as_progress(
        execute_operation(task, search, model), "Searching for errors to suggest"
    )
    chains = {}
    for error in errors:
        label = f"Step {error.step}, {error.kind}: {error.original} → {error.substitute}"
        chains[label] = inject_error(steps, error, strength=1)
    return Suggestions(steps, chains)


def _report_as_progress[T](events: Cancellable[T], label: str) -> Generator[Event, None, T]:
    """Replace each of `events` with a progress event, and return the generator's result."""
    with closing(events):
        while True:
            try:
                next(events)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield ProgressEvent(label=label)
