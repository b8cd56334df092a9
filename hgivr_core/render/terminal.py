"""Renders a run in the terminal, live or from a trace."""

import re
import time
from collections.abc import Iterable

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from hgivr_core.errors import format_count
from hgivr_core.render.terminal_rows import Row, format_event
from hgivr_core.trace.events import (
    Event,
    ModelCallEvent,
    ProgressEvent,
    RunEndEvent,
    SpanEndEvent,
    SpanStartEvent,
    TokenEvent,
)

LABEL_WIDTH = 11
# Text from a model or a trace must not be able to move the cursor or set the window's title.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def create_text(text: str, style: str = "") -> Text:
    """Return `text` in the Rich `style`, with no control characters and no markup parsing."""
    return Text(_CONTROL_CHARACTERS.sub("", text), style)


class _LiveStatus:
    """The partial responses, and a spinner whose elapsed time advances on each refresh."""

    def __init__(self) -> None:
        self._label = ""
        self._partial_texts: dict[str, str] = {}
        self._spinner = Spinner("dots")
        self._start_time = time.monotonic()

    def update(self, event: Event) -> None:
        if isinstance(event, ProgressEvent) and event.label:
            self._label = format_progress(event)
        elif isinstance(event, TokenEvent):
            self._partial_texts[event.place] = self._partial_texts.get(event.place, "") + event.text
            self._label = ""
        elif isinstance(event, ModelCallEvent):
            self._partial_texts.pop(event.place, None)

    def __rich__(self) -> Group:
        elapsed_seconds = int(time.monotonic() - self._start_time)
        self._spinner.text = create_text(f"{self._label or 'Working'}, {elapsed_seconds} s", "dim")
        # Rich calls this from its refresh thread, so the dictionary is copied before the loop.
        partial_texts = self._partial_texts.copy().values()
        return Group(*(_render_row(Row("", text)) for text in partial_texts), self._spinner)


class _EventPrinter:
    """Prints each event's rows under the title of its span."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._spans_by_id: dict[int, SpanStartEvent] = {}
        self._current_span_id = 0

    def print_event(self, event: Event) -> None:
        if isinstance(event, SpanStartEvent):
            self._spans_by_id[event.id] = event
        elif isinstance(event, SpanEndEvent):
            self._print_duration(event)
        for row in format_event(event):
            if event.span != self._current_span_id and event.span in self._spans_by_id:
                title = self._spans_by_id[event.span].title
                self._console.print(create_text(f"\n{title}", "bold"))
            self._current_span_id = event.span
            self._console.print(_render_row(row))

    def _print_duration(self, end_event: SpanEndEvent) -> None:
        # Under the title of another span, the duration would be attributed to that one.
        start_event = self._spans_by_id.get(end_event.id)
        if start_event and end_event.id == self._current_span_id:
            self._console.print(_render_row(Row("", f"{end_event.at - start_event.at:.1f} s")))


def render_events(events: Iterable[Event], console: Console) -> RunEndEvent | None:
    """Print each of `events` on `console` as it arrives, with the partial responses below.

    Returns:
        The run's end event, or None if the trace is truncated.
    """
    status, printer = _LiveStatus(), _EventPrinter(console)
    end_event = None
    with Live(status, console=console, transient=True, refresh_per_second=8):
        for event in events:
            status.update(event)
            printer.print_event(event)
            if isinstance(event, RunEndEvent):
                end_event = event
    return end_event


def format_progress(event: ProgressEvent) -> str:
    """Return the label of `event`, with its percentage if that is known."""
    return event.label if event.share is None else f"{event.label} ({event.share:.0%})"


def format_result(end_event: RunEndEvent) -> Text:
    """Return the answer, stop reason, cost, concerns and error of `end_event`."""
    answer = "none" if end_event.answer is None else end_event.answer
    is_over_budget = end_event.status == "budget_exhausted"
    statistics = [f"Stopped: {'budget exhausted' if is_over_budget else end_event.stop_reason}"]
    if end_event.confidence is not None:
        statistics.append(f"confidence {end_event.confidence:.0%} ({end_event.confidence_source})")
    statistics += [
        format_count(end_event.calls, "call"),
        f"{end_event.input_tokens:,} tokens in, {end_event.output_tokens:,} out",
        f"{end_event.seconds:.1f} s",
    ]
    concerns = (f"Concern: {concern}" for concern in end_event.concerns)
    lines = filter(None, (" · ".join(statistics), *concerns, end_event.error))
    return Text.assemble(
        create_text(f"\nAnswer: {answer}\n", "bold"), create_text("\n".join(lines))
    )


def _render_row(row: Row) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=LABEL_WIDTH, overflow="fold")
    grid.add_column(overflow="fold")
    text_style = "dim" if row.style == "dim" else ""
    grid.add_row(create_text(row.label, row.style), create_text(row.text.strip(), text_style))
    return Padding(grid, (0, 0, 0, 2), expand=False)
