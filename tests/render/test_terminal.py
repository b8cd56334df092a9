import io

import pytest
from rich.console import Console

from hgivr_core.messages import ToolRequest, ToolResultItem
from hgivr_core.render.terminal import format_result, render_events
from hgivr_core.trace.events import (
    CustomEvent,
    DescriptionEvent,
    QuestionAnalysisEvent,
    RunEndEvent,
    SpanEndEvent,
    SpanStartEvent,
    TokenEvent,
    ToolCallEvent,
)


def render_lines(*events):
    console = Console(file=io.StringIO(), width=200)
    render_events(events, console)
    return [" ".join(line.split()) for line in console.file.getvalue().splitlines() if line.strip()]


@pytest.mark.parametrize(
    ("event", "expected_lines"),
    [
        (
            CustomEvent(name="Debate", text="[b]Tie\x1b[2J", data={"votes": [1, 1]}),
            ["Debate [b]Tie[2J", "votes=[1, 1]"],
        ),
        (
            QuestionAnalysisEvent(answer_type="number", is_guessed=True),
            ["answer type: number (guessed)"],
        ),
        (
            ToolCallEvent(
                place="0",
                request=ToolRequest(tool="segment", arguments={"name": "猫"}),
                findings=(ToolResultItem(text="head", score=0.5), ToolResultItem(text="tail")),
            ),
            ['Segment name="猫" → head (0.50); tail'],
        ),
        (
            ToolCallEvent(
                place="0",
                request=ToolRequest(tool="detect"),
                findings=(ToolResultItem(text="cat"),),
            ),
            ["Detect cat"],
        ),
    ],
    ids=["custom", "analysis", "unknown_tool", "unscored_detection"],
)
def test_render_events_prints_event(event, expected_lines):
    assert render_lines(event) == expected_lines


def test_render_events_prints_duration_only_under_own_span_title():
    lines = render_lines(
        SpanStartEvent(id=1, title="Chain 1", at=1),
        SpanStartEvent(id=2, title="Chain 2", at=1),
        DescriptionEvent(span=1, text="A cat."),
        DescriptionEvent(span=2, text="A dog."),
        SpanEndEvent(id=1, at=2),
        SpanEndEvent(id=2, at=3.5),
    )
    assert lines == ["Chain 1", "Sees A cat.", "Chain 2", "Sees A dog.", "2.5 s"]


def test_render_events_shows_partial_response():
    console = Console(file=io.StringIO(), force_terminal=True, force_interactive=True)
    tokens = [TokenEvent(place="0", purpose="describe", text=text) for text in ("A sm", "all cat")]
    render_events(tokens, console)
    assert "A small cat" in console.file.getvalue()


def test_format_result_reads_budget_from_status():
    end_event = RunEndEvent(
        status="budget_exhausted",
        answer="cat",
        stop_reason="any text",
        calls=1,
        input_tokens=1200,
        output_tokens=3,
        seconds=2,
    )
    assert format_result(end_event).plain.splitlines()[1:] == [
        "Answer: cat",
        "Stopped: budget exhausted · 1 call · 1,200 tokens in, 3 out · 2.0 s",
    ]
