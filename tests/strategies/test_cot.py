import pytest

from tests.scripted_model import (
    ScriptedModel,
    likely,
    run_strategy,
    scored,
)
from tests.strategies.helpers import create_chain_model

FALSE_STEP = "The video shows a cat."


def test_cot_uses_stated_answer_or_requests_one():
    assert run_strategy(create_chain_model("B"), "cot").calls == 1
    model = ScriptedModel(
        prefill=True, reason=" fur. It purrs. So the", answer=scored(0.8, 0.1, 0.1)
    )
    result = run_strategy(model, "cot")
    assert (result.answer, result.confidence) == ("cat", 0.8)
    assert "It purrs.\n" in model.asked("answer")[0].text


@pytest.mark.parametrize("strategy", ["cot", "visual-focus", "textual-check", "beam-search"])
def test_baseline_continues_from_given_steps(strategy):
    model = ScriptedModel(prefill=True, default=likely(" fur.", -1), answer="A")
    run_strategy(model, strategy, start=[FALSE_STEP])
    assert model.requests[0].prefill == f"Step 1: {FALSE_STEP}\nStep 2:"
    assert FALSE_STEP in model.asked("answer")[-1].text
