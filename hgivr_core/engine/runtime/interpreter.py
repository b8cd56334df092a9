"""Steps through a strategy: numbers its calls, nests its spans and batches its branches' calls."""

from collections.abc import Generator, Sequence
from copy import copy
from itertools import count, islice
from typing import Any, cast

from hgivr_core.engine.commands import EditPoint, Emit, Gather, Phase, Steps
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.engine.middleware import CallMiddleware, CallResult, PendingCall
from hgivr_core.engine.runtime.budget import BudgetExhaustedError
from hgivr_core.engine.runtime.replay import Replay
from hgivr_core.engine.task import Task
from hgivr_core.messages import CropRequest, FramesRequest, ModelRequest, ResizeRequest, ToolRequest
from hgivr_core.trace.events import BaseEvent, SpanEndEvent, SpanStartEvent

type Interpretation[T] = Generator[BaseEvent | list[PendingCall], Any, T]
"""Yields events, and batches of calls whose results must be sent back as a list."""


class StrategyInterpreter:
    """Turns the commands of one run into events and batches of calls. It does no I/O."""

    def __init__(self, task: Task, media_context: MediaContext, replay: Replay) -> None:
        self._edits, self._media_context, self._replay = task.edits, media_context, replay
        self._middleware: list[CallMiddleware] = [*map(copy, task.middleware), replay]
        self._span_ids = count(replay.last_span_id + 1)

    def interpret[T](
        self, steps: Steps[T], path: str = "", parent_span: int = 0
    ) -> Interpretation[T]:
        """Run one branch to its end, and return its result.

        Args:
            steps: The branch.
            path: The prefix of its commands' places, such as "3.1.".
            parent_span: The span that encloses it.
        """
        cursor, span = self._replay.create_cursor(path), parent_span
        result: Any = None
        while True:
            try:
                command, result = steps.send(result), None
            except StopIteration as end:
                yield from self._end_span(span, parent_span)
                outcome: T = end.value
                return outcome
            match command:
                case (
                    ModelRequest()
                    | ToolRequest()
                    | CropRequest()
                    | FramesRequest()
                    | ResizeRequest()
                ):
                    call = PendingCall(cursor.advance(command), span, command)
                    result = yield from self._dispatch(call, self._middleware)
                case Gather():
                    result = yield from self._gather(command, cursor.advance(command), span)
                case EditPoint():
                    place = cursor.advance(command)
                    event = self._replay.pop_editable(place) or command.event.replace(
                        place=place, span=span
                    )
                    span, result = (
                        event.span,
                        (event, None if self._replay.is_active else self._edits.get(place)),
                    )
                case Phase():
                    yield from self._end_span(span, parent_span)
                    span = yield from self._start_span(command.title, parent_span)
                case Emit():
                    result = yield from self._emit(command.event, span)
                case BaseEvent():
                    yield from self._emit(command, span)
                case _:
                    raise TypeError(
                        f"A strategy yielded a {type(command).__name__}, which is not a command; "
                        "call an operation with `yield from`."
                    )

    def _dispatch(
        self, call: PendingCall, middleware: Sequence[CallMiddleware]
    ) -> Interpretation[CallResult]:
        """Pass a call through `middleware`, and then to the executor."""
        result: Any = None
        if not middleware:
            [result] = yield [call]
            if isinstance(result, BudgetExhaustedError):
                raise result
            return cast(CallResult, result)
        hook = middleware[0].intercept(call, self._media_context)
        while True:
            try:
                item, result = hook.send(result), None
            except StopIteration as end:
                return cast(CallResult, end.value)
            if isinstance(item, PendingCall):
                result = yield from self._dispatch(item, middleware[1:])
            else:
                yield from self._emit(item, call.span)

    def _emit(self, event: BaseEvent, span: int) -> Interpretation[BaseEvent]:
        if self._replay.is_active:
            return self._replay.pop_event(span, event)
        yield event.replace(span=span)
        return event

    def _start_span(self, title: str, parent_span: int) -> Interpretation[int]:
        if self._replay.is_active:
            return self._replay.pop_span(parent_span)
        span = next(self._span_ids)
        yield SpanStartEvent(id=span, span=parent_span, title=title)
        return span

    def _end_span(self, span: int, parent_span: int) -> Interpretation[None]:
        if span != parent_span and not self._replay.is_active:
            yield SpanEndEvent(id=span, span=parent_span)

    def _interpret_branch(
        self, gather: Gather, index: int, place: str, parent_span: int
    ) -> Interpretation[Any]:
        span = parent_span
        if gather.title:
            span = yield from self._start_span(f"{gather.title} {index + 1}", parent_span)
        result = yield from self.interpret(gather.branches[index], f"{place}.{index}.", span)
        yield from self._end_span(span, parent_span)
        return result

    def _gather(self, gather: Gather, place: str, span: int) -> Interpretation[list[Any]]:
        """Advance every branch to its next calls, and yield those as one batch, until all end."""
        branches = [
            self._interpret_branch(gather, i, place, span) for i in range(len(gather.branches))
        ]
        branch_results: dict[int, Any] = {}
        call_results: dict[int, Sequence[Any] | None] = dict.fromkeys(range(len(branches)))
        while call_results:
            pending_calls: dict[int, list[PendingCall]] = {}
            for index, results in call_results.items():
                try:
                    item = branches[index].send(results)
                    while isinstance(item, BaseEvent):
                        yield item
                        item = next(branches[index])
                    pending_calls[index] = item
                except StopIteration as end:
                    branch_results[index] = end.value
                except BudgetExhaustedError:
                    continue  # The other branches still record the results that they received.
            batch = [call for calls in pending_calls.values() for call in calls]
            batch_results = iter((yield batch) if batch else ())
            call_results = {
                i: list(islice(batch_results, len(calls))) for i, calls in pending_calls.items()
            }
        if len(branch_results) < len(branches):
            raise BudgetExhaustedError
        return [branch_results[index] for index in range(len(branches))]
