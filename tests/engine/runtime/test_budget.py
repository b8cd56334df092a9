"""A run stays within its budget of calls, tokens and time."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hgivr_core.engine import execute
from hgivr_core.run_parameters import create_task
from hgivr_core.strategies import list_strategies
from hgivr_core.trace import parse_trace
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel, run_strategy
from tests.scripted_tools import register_scripted_tools

REPLIES = [
    "",
    "A",
    "Yes",
    "No",
    "good",
    "None",
    "Answer: C",
    "There is a cat. 1 + 1 = 3.",
    "<check>0-1",
    "[1, 0]",
]


@pytest.mark.parametrize("strategy", list_strategies())
@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    replies=st.lists(st.sampled_from(REPLIES) | st.text(max_size=30), min_size=1, max_size=6),
    max_calls=st.integers(1, 60),
    max_tokens=st.integers(1, 300),
    choices=st.sampled_from([CHOICES, None]),
    prefill=st.booleans(),
)
def test_budget_bounds_every_strategy_for_any_reply(
    strategy, replies, max_calls, max_tokens, choices, prefill
):
    model = ScriptedModel(prefill=prefill, default=lambda r: random.Random(r.seed).choice(replies))
    with register_scripted_tools(ocr=(), detect=()):
        budget = {"max_calls": max_calls, "max_tokens": max_tokens}
        result = run_strategy(model, strategy, "What is the ratio of the cats?", choices, **budget)
    assert result.calls == len(model.requests) <= max_calls
    assert result.output_tokens <= max_tokens
    assert not choices or result.answer in {*choices, None}
    assert parse_trace(result.trace.to_jsonl()) == result.trace


def test_budget_exhaustion_returns_most_frequent_answer():
    result = run_strategy(ScriptedModel(describe="Fur.", answer=["A", "B", "C"]), max_calls=3)
    assert (result.answer, result.stop_reason, result.calls) == ("dog", "budget", 3)
    chains = ScriptedModel(reason=["Answer: B", "Answer: B", "Answer: A"])
    assert run_strategy(chains, "self-consistency", max_calls=4).answer == "dog"


def test_budget_reserves_last_call_for_answer():
    result = run_strategy(
        ScriptedModel(step=["One thing.", "Other thing."], grade="good", answer="C"),
        "beam-search",
        max_calls=3,
    )
    assert (result.answer, result.stop_reason, result.calls) == ("bird", "budget", 3)


def test_execute_treats_deadline_as_exhausted_budget():
    *_, end = execute(
        create_task(IMAGE, "Which?", choices=CHOICES), ScriptedModel(answer="A"), deadline=1e-9
    )
    assert (end.answer, end.stop_reason, end.calls) == ("cat", "budget", 1)
