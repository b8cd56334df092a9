"""The rows of text that the terminal shows for each kind of event."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pydantic import JsonValue

from hgivr_core.trace import events

MAX_PREVIEW_LENGTH = 300
_VERDICT_TEXTS = {True: "passes", False: "fails", None: "abstains"}
_CHECK_RESULT_TEXTS = {True: "holds", False: "does not hold", None: "is undecided"}
_INJECTED_FAULT_CODES = ("region_fault", "tool_fault")


class Row(NamedTuple):
    """A label and its text. `style` is the label's; with `dim`, the text is dimmed too."""

    label: str
    text: str
    style: str = "dim"


def format_event(event: events.Event) -> Iterator[Row]:  # noqa: C901 - one case per kind of event
    """Yield the rows for `event`: none if it is a model call, an image or a span's boundary."""
    match event:
        case events.RunStartEvent(question=question):
            yield Row("Question", question.text, "bold")
            for letter, choice in zip(question.letters, question.choices, strict=True):
                yield Row("", f"{letter}. {choice}")
            yield Row("", f"{event.strategy} on {event.model}, {event.detail} detail")
        case events.QuestionAnalysisEvent():
            suffix = " (guessed)" if event.is_guessed else ""
            yield Row("", f"answer type: {event.answer_type}{suffix}")
        case events.DescriptionEvent():
            yield Row("Sees", event.text, "cyan")
        case events.ReasoningEvent():
            yield Row(event.label, event.text, "cyan")
        case events.AnswerEvent():
            suffix = "" if event.confidence is None else f" ({event.confidence:.0%})"
            label = "Planted" if event.planted else "Answers"
            yield Row(label, f"{event.text or '(none)'}{suffix}", "blue")
        case events.ConfirmationEvent():
            yield Row("Confirmed", "It repeats an earlier answer.", "green")
        case events.VoteEvent():
            tally = ", ".join(f"{answer}: {votes:g}" for answer, votes in event.tally.items())
            yield Row("Votes", tally, "blue")
        case events.ScoreEvent():
            for candidate in event.candidates:
                text = f"{_format_score(candidate.score)}  {candidate.answer or candidate.text}"
                yield Row("Kept", text, "green") if candidate.kept else Row("Dropped", text)
        case events.PlanEvent():
            for number, subgoal in enumerate(event.subgoals, start=1):
                yield Row(f"Plan {number}", subgoal.goal, "cyan")
        case events.ToolCallEvent():
            yield _format_tool_call(event)
        case events.ZoomEvent():
            yield Row("Zoom", event.reason, "magenta")
        case events.DecisionEvent():
            yield Row("Decides", f"{event.action}. {event.reason}", "yellow")
        case events.VerificationEvent():
            yield _format_verification(event)
        case events.RevisionEvent():
            yield Row("Revised" if event.accepted else "Rejected", event.after, "yellow")
        case events.CheckEvent():
            yield _format_check(event)
        case events.FoldEvent():
            yield Row("Folded", event.summary, "yellow")
        case events.NoticeEvent():
            style = "red" if event.code in _INJECTED_FAULT_CODES else "dim"
            yield Row(event.topic.capitalize(), event.text, style)
        case events.CustomEvent():
            lines = filter(None, (event.text, _format_fields(event.data)))
            yield Row(event.name, "\n".join(lines), "cyan")


def _format_score(score: float | None) -> str:
    return "n/a" if score is None else f"{score:.2f}"


def _truncate_text(text: str) -> str:
    return text if len(text) <= MAX_PREVIEW_LENGTH else f"{text[: MAX_PREVIEW_LENGTH - 1]}…"


def _format_fields(fields: Mapping[str, JsonValue]) -> str:
    return ", ".join(
        f"{name}={_truncate_text(json.dumps(value, ensure_ascii=False))}"
        for name, value in fields.items()
    )


def _format_tool_call(event: events.ToolCallEvent) -> Row:
    # OCR's scores are omitted, because they are all near 1.
    is_ocr = event.request.tool == "ocr"
    results = "; ".join(
        item.text if is_ocr or item.score is None else f"{item.text} ({item.score:.2f})"
        for item in event.findings
    )
    parts = (_format_fields(event.request.arguments), _truncate_text(results) or "no results")
    label = "OCR" if is_ocr else event.request.tool.capitalize()
    return Row(label, " → ".join(filter(None, parts)), "magenta")


def _format_verification(event: events.VerificationEvent) -> Row:
    verdicts = ", ".join(
        f"{verdict.source} {_VERDICT_TEXTS[verdict.passed]}" for verdict in event.verdicts
    )
    text = f"{_format_score(event.score)} against {event.threshold:g}: {verdicts}"
    return Row("Verified", text, "red" if event.failed else "green")


def _format_check(event: events.CheckEvent) -> Row:
    scope = "{:.1f} to {:.1f} s".format(*event.window) if event.window else "the image"
    result = f"{_CHECK_RESULT_TEXTS[event.holds]} ({_format_score(event.support)})"
    style = "red" if event.holds is False else "green"
    return Row("Checked", f"In {scope}, it {result}. {event.seen}", style)
