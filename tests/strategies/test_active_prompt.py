from hgivr_core.engine.moves.examples import BUILT_IN_EXAMPLES
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
)


def test_active_prompt_selects_example_with_most_disagreement():
    ambiguous_example = BUILT_IN_EXAMPLES[4]
    model = ScriptedModel(
        example=lambda request: (
            f"day {request.seed}" if ambiguous_example.scene in request.text else "A"
        ),
        reason="Answer: B",
    )
    run_strategy(model, "active-prompt", shots=1)
    assert ambiguous_example.reasoning in model.asked("reason")[0].text
