"""Seeded fuzzing of the parsers written here: each gives a result or one clear refusal."""

import io
import json
import math
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rich.console import Console

from hgivr_core import InputError, extract_answer, fork
from hgivr_core.answers import Question, parse_answer
from hgivr_core.messages import ToolResultItem
from hgivr_core.render.terminal import render_events
from hgivr_core.tools.calculator import evaluate_expression
from hgivr_core.trace import parse_trace
from hgivr_core.trace.events import EditableEvent
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.scripted_model import ScriptedModel, run_strategy
from tests.scripted_tools import ScriptedTool
from tests.trace.test_format1 import FIXTURES

SEEDED = settings(
    derandomize=True,
    max_examples=200,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


def concatenations(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=12).map("".join)


@SEEDED
@given(
    concatenations(
        "Answer:", " ", "**", "\\boxed{", "}", "<think>", "-", "1,000", "1e9", ".", "٣", "no", "(A)"
    ),
    st.sampled_from(["Is it?", "How many?", "What?", "这是什么？"]),
)
def test_parse_answer_accepts_any_open_reply(reply, question):
    found = parse_answer(reply, Question(text=question))
    assert (found.text is None) == (found.key is None)


@SEEDED
@given(
    st.sampled_from([["猫", "狗"], ["кошка", "собака"], ["قطة", "كلب"], ["बिल्ली", "कुत्ता"]]),
    st.data(),
)
def test_extract_answer_takes_last_statement_in_any_script(choices, data):
    first, last = (data.draw(st.sampled_from(choices)) for _ in range(2))
    assert extract_answer(f"Answer: {first}\nAnswer: {last}", choices=choices) == last


@SEEDED
@given(concatenations("9", "0", ".", "**", "^", "/", "-", "(", ")", "e", "٣", " ", "99999999"))
def test_calculate_returns_finite_number_or_nothing(expression):
    assert all(math.isfinite(float(found.text)) for found in evaluate_expression(expression))


@pytest.fixture(scope="module", params=["current", "format 1"])
def recorded(request):
    model = ScriptedModel(describe="A pet.", answer=["A", "B", "B"])
    text = run_strategy(model).trace.to_jsonl()
    if request.param == "format 1":
        text = (FIXTURES / "traces" / "auto.jsonl").read_text(encoding="utf-8")
    return list(map(json.loads, text.splitlines()))


def mutate_value(value, data):
    if not isinstance(value, dict | list) or not value or not data.draw(st.integers(0, 5)):
        return data.draw(VALUES)
    copy = value.copy()
    key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = mutate_value(copy[key], data)
    return copy


@settings(SEEDED, max_examples=250)
@given(st.data())
def test_parse_trace_refuses_or_accepts_damaged_trace(recorded, data):
    lines = list(recorded)
    number = data.draw(st.sampled_from([1, 1, *range(len(lines))]))
    lines[number] = mutate_value(lines[number], data)
    try:
        trace = parse_trace("\n".join(map(json.dumps, lines)))
    except InputError:
        return
    assert parse_trace(trace.to_jsonl()).to_jsonl() == trace.to_jsonl()
    render_events(trace.events, Console(file=io.StringIO()))
    with suppress(InputError):
        fork(
            trace,
            trace.get_events(EditableEvent)[-1].place,
            "cat",
            model=ScriptedModel(default="A"),
            tools=[ScriptedTool("ocr", ()), ScriptedTool("detect", ())],
        )


@SEEDED
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["0", "5", "-2.5%", "1 000", "2020", "Peru", "Tea 0%", "3 million"]),
            st.sampled_from([0.1, 0.3, 0.5]),
            st.sampled_from([0.1, 0.3, 0.5]),
        ),
        max_size=9,
    ),
    st.sampled_from(
        [
            "What is the ratio of the highest and lowest?",
            "Is the sum above 3?",
            "Which is third largest?",
        ]
    ),
)
def test_auto_answers_for_any_chart_layout(marks, question):
    found = tuple(
        ToolResultItem(text=t, score=1, box=(x, y, x + 0.05, y + 0.03)) for t, x, y in marks
    )
    result = run_strategy(
        ScriptedModel(default="no 7"),
        "auto",
        question,
        None,
        ASSETS_DIRECTORY / "examples/chart.png",
        tools=[ScriptedTool("ocr", found), ScriptedTool("detect", ())],
    )
    assert result.answer is not None
