"""Converts events to the states that the viewer in the browser receives.

Gradio sends each state as a difference from the last, and a log only grows at its end, so an
update carries only what is new.
"""

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

import gradio as gr

from hgivr_core.errors import HgivrError, redact_message
from hgivr_core.serving.fair_queue import Client
from hgivr_core.serving.run_jobs import IndexedEvents, RunJob
from hgivr_core.serving.run_service import QueuePositionEvent, RunService
from hgivr_core.serving.zerogpu import translate_error
from hgivr_core.trace import Trace
from hgivr_core.trace.events import Event, ModelCallEvent, ProgressEvent, RunEndEvent, TokenEvent
from hgivr_core.trace.serialization import DEFAULT_HEADER, serialize_line

# Each update costs both the server and the browser, which share their cores with the model.
UPDATE_INTERVAL_SECONDS = 0.15
INTERNAL_ERROR_MESSAGE = "H-GIVR had an internal error; the server's log has the details."
QUEUED_STATUS = {"state": "queued", "label": "Waiting to start"}
RUNNING_STATUS = {"state": "running", "label": "Working"}

ViewerState = dict[str, Any]


class _RunState:
    """One run's part of a viewer state. Its `status` is None once the run has ended."""

    def __init__(self) -> None:
        self.log = ""
        self.has_reported_error = False
        self.status: dict[str, Any] | None = QUEUED_STATUS
        self._partial_responses: dict[str, dict[str, Any]] = {}

    def add_event(self, event: Event) -> None:
        if isinstance(event, QueuePositionEvent):
            self.status = QUEUED_STATUS | {"label": event.label}
        elif isinstance(event, ProgressEvent):
            if event.label:
                self.status = RUNNING_STATUS | {"label": event.label, "share": event.share}
        elif isinstance(event, TokenEvent):
            text = self._partial_responses.get(event.place, {}).get("text", "") + event.text
            response = {"span": event.span, "purpose": event.purpose, "text": text}
            self._partial_responses[event.place] = response
            self.status = RUNNING_STATUS
        else:
            self.log = (self.log or serialize_line(DEFAULT_HEADER)) + serialize_line(event)
            self.status = RUNNING_STATUS
            if isinstance(event, ModelCallEvent):
                self._partial_responses.pop(event.place, None)
            elif isinstance(event, RunEndEvent):
                self._partial_responses.clear()
                self.status = None
                self.has_reported_error = bool(event.error)

    def set_error(self, message: str) -> None:
        self._partial_responses.clear()
        self.status = {"state": "failed", "label": message}

    def to_dict(self) -> dict[str, Any]:
        return {"log": self.log, "live": dict(self._partial_responses), "status": self.status}


def stream_viewer_states(
    service: RunService,
    client: Client,
    create_jobs: Callable[[], Sequence[RunJob]],
    *,
    beside: bool = False,
    stream_events: Callable[[Client, Sequence[RunJob]], IndexedEvents] | None = None,
) -> Iterator[ViewerState]:
    """Create and run jobs, and yield the viewer's states. An error becomes the last state.

    Args:
        service: Runs the jobs.
        client: The sender of the request.
        create_jobs: Validates the input and returns the jobs. It is called in an input slot.
        beside: Whether the viewer keeps its earlier runs, as it does for a fork.
        stream_events: Replaces `service.stream_runs`.
    """
    # Gradio can close a generator only after its first value, so nothing is acquired before it.
    yield gr.skip()
    state_id = uuid.uuid4().hex
    runs: list[_RunState] = []

    def create_state() -> ViewerState:
        return {"id": state_id, "beside": beside, "runs": [run.to_dict() for run in runs]}

    try:
        with service.acquire_input_slot(client):
            jobs = create_jobs()
        runs += [_RunState() for _ in jobs]
        next_update_time = 0.0
        with closing((stream_events or service.stream_runs)(client, jobs)) as events:
            for index, event in events:
                runs[index].add_event(event)
                if time.monotonic() >= next_update_time:
                    yield create_state()
                    next_update_time = time.monotonic() + UPDATE_INTERVAL_SECONDS
    except Exception as error:
        message = format_error(error, public=service.settings.public)
        if not any(run.log for run in runs):
            yield create_error_state(message)
            return
        # Work that follows the last run can fail too, as in the Inertia tab.
        for run in [run for run in runs if run.status] or runs[-1:]:
            if not run.has_reported_error:
                run.set_error(message)
    else:
        for run in runs:
            run.status = None
    yield create_state()


def format_error(error: Exception, *, public: bool) -> str:
    """Return the message to show for `error`, without paths and addresses if `public` is true."""
    error = translate_error(error)
    if isinstance(error, HgivrError):
        return redact_message(str(error)) if public else str(error)
    logging.getLogger(__name__).error("A request failed", exc_info=error)
    return INTERNAL_ERROR_MESSAGE


def create_error_state(message: str) -> ViewerState:
    """Return the state that shows the error `message` and keeps the viewer's runs."""
    return {"id": uuid.uuid4().hex, "error": message}


def create_recorded_state(traces: Sequence[Trace]) -> ViewerState:
    """Return the state that shows the recorded `traces`."""
    return {"id": uuid.uuid4().hex, "runs": [{"log": trace.to_jsonl()} for trace in traces]}
