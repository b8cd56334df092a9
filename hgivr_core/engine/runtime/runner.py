"""Runs one task: connects the interpreter to the executor, from `started` to `finished`."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import Any

from hgivr_core.answers import Example
from hgivr_core.engine.commands import Phase, Steps
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.engine.run import Run
from hgivr_core.engine.runtime.budget import Budget, BudgetExhaustedError
from hgivr_core.engine.runtime.event_log import EventLog
from hgivr_core.engine.runtime.executor import CallExecutor
from hgivr_core.engine.runtime.interpreter import StrategyInterpreter
from hgivr_core.engine.runtime.replay import Replay, apply_answer_edit
from hgivr_core.engine.runtime.request_adapter import FallbackPrompts
from hgivr_core.engine.strategy import Outcome
from hgivr_core.engine.task import Task
from hgivr_core.errors import HgivrError, InputError, redact_message
from hgivr_core.heuristics.question_analysis import analyze_question
from hgivr_core.messages import ModelRole
from hgivr_core.models import Model
from hgivr_core.trace.codes import RunStatus
from hgivr_core.trace.events import (
    AnswerEvent,
    BaseEvent,
    CallEvent,
    Event,
    ImageEvent,
    ModelCallEvent,
    NoticeEvent,
    QuestionAnalysisEvent,
    RunEndEvent,
    RunStartEvent,
)

type Events[T] = Generator[Event, None, T]
type Operation[T] = Callable[[Run], Steps[T]]


class TaskRunner:
    """Runs a task once, with either its strategy or a single operation."""

    def __init__(
        self,
        task: Task,
        model: Model,
        verifier: Model | None,
        pool: Sequence[Example],
        fallback_prompts: FallbackPrompts,
    ) -> None:
        self._task, self._model, self._verifier = task, model, verifier
        self._pool, self._fallback_prompts = pool, fallback_prompts
        self._budget, self._replay = Budget(task.options), Replay(task.replay)

    def run_operation[T](self, operation: Operation[T]) -> Events[T]:
        """Yield the events of `operation`, and return its result."""
        self._log = EventLog()
        return (yield from self._run_steps(operation(self._create_run())))

    def run_strategy(self, request_answer: Operation[Any], deadline: float | None) -> Events[None]:
        """Yield all events of the run.

        Args:
            request_answer: The operation to run if the budget is exhausted before any answer.
            deadline: The `time.monotonic` value after which the strategy makes no more calls.
        """
        self._log, run = EventLog(), None
        try:
            run = self._create_run()
            yield self._create_start_event(run.media_context)
            yield from self._publish_initial_events(run)
            outcome, status = yield from self._run_within_budget(run, request_answer, deadline)
            if self._replay.is_active:
                outcome = yield from self._finish_before_edit()
        except HgivrError as error:
            if run is None:  # A video's file has changed since it was loaded.
                yield self._create_start_event(None)
            yield from self._finish(Outcome(None, "failed"), "failed", redact_message(str(error)))
            raise
        yield from self._finish(outcome, status)

    def _create_run(self) -> Run:
        task = self._task
        media_context = MediaContext(task.media, task.detail)
        run = Run(
            question=task.question,
            analysis=QuestionAnalysisEvent(**vars(analyze_question(task.question))),
            media_context=media_context,
            options=task.options,
            profile=self._model.profile,
            start=task.start,
            pool=self._pool,
            prompts=task.prompts,
        )
        models: dict[ModelRole, Model] = {
            "main": self._model,
            "verifier": self._verifier or self._model,
        }
        self._log.images = media_context.pictures
        self._interpreter = StrategyInterpreter(task, media_context, self._replay)
        self._executor = CallExecutor(
            task, run, models, self._budget, self._fallback_prompts, self._log.get_elapsed_seconds
        )
        return run

    def _publish_initial_events(self, run: Run) -> Iterator[Event]:
        """Yield the media and the analysis or, for a fork, the trace's events before the edit."""
        yield from self._log.publish_new_images()
        if not self._replay.is_active:
            for text in run.media_context.notices:
                yield from self._log.publish(NoticeEvent(topic="media", text=text))
            yield from self._log.publish(run.analysis)
        for event in self._replay.prefix:
            if isinstance(event, ModelCallEvent):
                self._budget.add_usage(event.reply.usage)
            if isinstance(event, ImageEvent):
                run.media_context.add_image(event.picture)
            elif isinstance(event, CallEvent):
                started_at = self._log.get_elapsed_seconds()
                yield from self._log.publish(event.replace(replayed=True, started_at=started_at))
            else:
                yield from self._log.publish(event)

    def _run_within_budget(
        self, run: Run, request_answer: Operation[Any], deadline: float | None
    ) -> Events[tuple[Outcome, RunStatus]]:
        try:
            steps = self._task.strategy.steps(run, self._task.options)
            return (yield from self._run_steps(steps, deadline=deadline)), "completed"
        except BudgetExhaustedError:
            return (yield from self._finish_after_budget(run, request_answer)), "budget_exhausted"

    def _run_steps[T](
        self, steps: Steps[T], path: str = "", deadline: float | None = None
    ) -> Events[T]:
        interpretation, results = self._interpreter.interpret(steps, path), None
        while True:
            try:
                item, results = interpretation.send(results), None
            except StopIteration as end:
                result: T = end.value
                return result
            if isinstance(item, BaseEvent):
                yield from self._log.publish(item)
                continue
            if deadline is not None and time.monotonic() > deadline:
                raise BudgetExhaustedError
            self._budget.has_answer = bool(self._log.answers)
            with closing(self._executor.execute_batch(item)) as events:
                while results is None:
                    try:
                        yield from self._log.publish(next(events))
                    except StopIteration as end:
                        results = end.value

    def _finish_after_budget(self, run: Run, request_answer: Operation[Any]) -> Events[Outcome]:
        """Return the most frequent answer so far, and the latest among equally frequent ones."""
        answers = self._log.answers

        def ensure_answer() -> Steps[None]:
            yield Phase("Out of budget")
            yield NoticeEvent(
                topic="budget", text="The budget ran out before the strategy was done."
            )
            if not answers:
                yield from request_answer(run)

        if not self._replay.is_active:
            yield from self._log.end_open_spans()
        with suppress(BudgetExhaustedError):
            yield from self._run_steps(ensure_answer(), "budget.")
        counts = Counter(answer.key for answer in answers)
        return Outcome(max(reversed(answers), key=lambda a: counts[a.key], default=None), "budget")

    def _finish_before_edit(self) -> Events[Outcome]:
        """End a fork whose strategy, in this release or with this model, stops before the edit."""
        task, edited = self._task, self._task.replay[-1]
        if not isinstance(edited, AnswerEvent):
            raise InputError(
                f"The strategy {task.strategy.name} no longer reaches the edited step of this "
                "trace; edit an earlier step, or record the run again."
            )
        answer = apply_answer_edit(edited, task.edits[edited.place], task.question)
        yield from self._log.publish(answer)
        return Outcome(answer, "edited")

    def _create_start_event(self, media_context: MediaContext | None) -> RunStartEvent:
        task = self._task
        return RunStartEvent(
            run_id=uuid.uuid4().hex,
            start_time=datetime.now(UTC),
            question=task.question,
            strategy=task.strategy.name,
            options=task.options.model_dump(mode="json"),
            prompts=dict(task.prompts),
            model=self._model.name,
            verifier=self._verifier.name if self._verifier else None,
            seed=task.seed,
            detail=media_context.chosen_detail if media_context else "low",
            views=media_context.views if media_context else (),
            duration=task.media.video.duration if task.media.video else None,
            video_hash=task.media.digest,
            start=task.start,
            pool=task.pool,
            edits=dict(task.edits),
            expected=task.expected,
            expected_key=task.expected and task.question.get_answer_key(task.expected),
        )

    def _finish(
        self, outcome: Outcome, status: RunStatus, error: str | None = None
    ) -> Iterator[Event]:
        yield from self._log.end_open_spans()
        answer = outcome.answer if outcome.answer and outcome.answer.text is not None else None
        rated = outcome if answer and outcome.confidence is not None else answer
        seconds = self._log.get_elapsed_seconds()
        yield RunEndEvent(
            at=seconds,
            status=status,
            answer=answer.text if answer else None,
            key=answer.key if answer else None,
            confidence=rated.confidence if rated else None,
            confidence_source=rated.confidence_source if rated else None,
            stop_reason=outcome.stop_reason,
            concerns=tuple(outcome.concerns),
            error=error,
            calls=self._budget.calls,
            input_tokens=self._budget.input_tokens,
            output_tokens=self._budget.output_tokens,
            seconds=seconds,
        )
