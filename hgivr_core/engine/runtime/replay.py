"""Brings a strategy to the edited step of a fork, using the trace's own results.

The trace may come from a release with other prompts, defaults or calls. Commands are therefore
aligned with the recorded events by order and purpose, not by the hash of a request.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile

from hgivr_core.answers import Question, parse_answer
from hgivr_core.engine.commands import EditPoint, Gather, Request
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.engine.middleware import CallResult, MiddlewareSteps, PendingCall
from hgivr_core.messages import MediaRequest, ModelRequest, ToolRequest
from hgivr_core.trace.events import (
    AnswerEvent,
    BaseEvent,
    EditableEvent,
    ModelCallEvent,
    SpanStartEvent,
    ToolCallEvent,
)

type PlacedEvent = ModelCallEvent | ToolCallEvent | EditableEvent


def apply_answer_edit(event: AnswerEvent, text: str, question: Question) -> AnswerEvent:
    """Return the event that replaces `event` when a fork puts `text` in its place."""
    edited = parse_answer(text, question, is_stated=True)
    return AnswerEvent(
        span=event.span,
        place=event.place,
        call=event.call,
        original=event.original or event.text or "",
        text=edited.text,
        key=edited.key,
        rule="edited",
    )


class Replay:
    """The events of a trace up to and including the one that a fork edits.

    It is also the innermost middleware of every run, where it answers the recorded calls.

    Attributes:
        is_active: Whether the strategy has yet to reach the edited event.
        prefix: The events before the edited one.
        last_span_id: The highest span id among them.
    """

    def __init__(self, events: Sequence[BaseEvent]) -> None:
        self.is_active, self.prefix, self.last_span_id = bool(events), events[:-1], 0
        self._edited_event = events[-1] if events else None
        self._events_by_place: dict[str, PlacedEvent] = {}
        # By branch path, then by index in the branch. None stands for a Gather.
        self._branches: dict[str, dict[int, PlacedEvent | None]] = defaultdict(dict)
        self._child_spans: dict[int, deque[int]] = defaultdict(deque)
        self._other_events: dict[tuple[int, type], deque[BaseEvent]] = defaultdict(deque)
        for event in events:
            if isinstance(event, SpanStartEvent):
                self._child_spans[event.span].append(event.id)
                self.last_span_id = max(self.last_span_id, event.id)
            elif isinstance(event, ModelCallEvent | ToolCallEvent | EditableEvent):
                self._add_placed_event(event)
            else:
                self._other_events[event.span, type(event)].append(event)

    def _add_placed_event(self, event: PlacedEvent) -> None:
        self._events_by_place[event.place] = event
        indices = event.place.split(".")
        for depth, index in enumerate(indices):
            if index.isdecimal():
                path = "".join(f"{parent}." for parent in indices[:depth])
                self._branches[path][int(index)] = event if depth == len(indices) - 1 else None

    def intercept(self, call: PendingCall, media_context: MediaContext) -> MiddlewareSteps:
        """Answer a call with the recorded one at its place, which the fork's trace already has."""
        recorded = self._events_by_place.get(call.place) if self.is_active else None
        if isinstance(recorded, ModelCallEvent | ToolCallEvent):
            call = replace(call, cached_result=recorded)
        # A recorded call also waits for its batch, so that branches advance in the recorded order.
        result: CallResult = yield call
        return result

    def create_cursor(self, path: str) -> "BranchCursor":
        """Return the cursor that numbers the commands of the branch at `path`."""
        return BranchCursor(self, path, dict(sorted(self._branches[path].items())))

    def pop_editable(self, place: str) -> EditableEvent | None:
        """Return the recorded editable event at `place`. The edited one ends the replay."""
        event = self._events_by_place.get(place) if self.is_active else None
        if not isinstance(event, EditableEvent):
            return None
        self.is_active = event is not self._edited_event
        return event

    def pop_span(self, parent_span: int) -> int:
        """Return the next recorded span inside `parent_span`, or else `parent_span`."""
        children = self._child_spans[parent_span]
        return children.popleft() if children else parent_span

    def pop_event(self, span: int, event: BaseEvent) -> BaseEvent:
        """Return the span's next recorded event of the same class, or else `event`."""
        recorded = self._other_events[span, type(event)]
        return recorded.popleft() if recorded else event


class BranchCursor:
    """Gives each command of one branch its place: during a replay, that of the matching event."""

    def __init__(self, replay: Replay, path: str, recorded: dict[int, PlacedEvent | None]) -> None:
        self._replay, self._path, self._recorded = replay, path, recorded
        self._index = 0
        self._unnumbered_count = count(1)

    def advance(self, command: Request | Gather | EditPoint) -> str:
        """Return the place of `command`."""
        if isinstance(command, MediaRequest):
            index = None  # It leaves no event of its own, so it takes no index.
        elif self._replay.is_active:
            index = self._find_match(command)
        else:
            index = max(self._index, max(self._recorded, default=-1) + 1)
        if index is None:
            return f"{self._path}{self._index}+{next(self._unnumbered_count)}"
        self._index = index + 1
        return f"{self._path}{index}"

    def _find_match(self, command: ModelRequest | ToolRequest | Gather | EditPoint) -> int | None:
        remaining = [(i, event) for i, event in self._recorded.items() if i >= self._index]
        if isinstance(command, EditPoint):
            return next((i for i, event in remaining if type(event) is type(command.event)), None)
        # A call belongs to the step that it precedes, so the search ends at that step.
        nearby = list(takewhile(lambda item: not isinstance(item[1], EditableEvent), remaining))
        if isinstance(command, Gather):
            if self._index not in self._recorded:  # A Gather without calls leaves no event.
                return self._index
            return next((i for i, event in nearby if event is None), None)
        if isinstance(command, ToolRequest):
            tool_calls = ((i, event) for i, event in nearby if isinstance(event, ToolCallEvent))
            request_hash = command.compute_hash()
            return next(
                (i for i, e in tool_calls if e.request.compute_hash() == request_hash), None
            )
        # A call with the same text comes before one that only has the same purpose.
        model_calls = [
            (command.text not in event.request.text, i)
            for i, event in nearby
            if isinstance(event, ModelCallEvent) and event.request.purpose == command.purpose
        ]
        return min(model_calls)[1] if model_calls else None
