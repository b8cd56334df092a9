import pytest

from hgivr_core.engine.moves.examples import BUILT_IN_EXAMPLES
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
)


@pytest.mark.parametrize("strategy", ["few-shot-cot", "auto-cot", "active-prompt"])
def test_example_pool_excludes_current_question(strategy):
    example = BUILT_IN_EXAMPLES[0]
    model = ScriptedModel(default="Answer: A")
    run_strategy(
        model, strategy, example.question.text.upper(), list(example.question.choices), shots=8
    )
    assert "Worked examples" in model.asked("reason")[0].text
    assert not any(example.scene in request.text for request in model.requests)


def test_few_shot_cot_scores_choices_without_examples():
    model = ScriptedModel(prefill=True, reason=" fur.", answer="A")
    run_strategy(model, "few-shot-cot")
    assert ["Worked examples" in request.text for request in model.requests] == [True, False]
