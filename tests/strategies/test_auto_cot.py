from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
)


def test_auto_cot_uses_generated_reasoning_as_examples():
    model = ScriptedModel(
        example=lambda request: (
            (request.options or ["7"])[0] if "so far" in request.text else "My own thought."
        ),
        reason="Answer: B",
    )
    run_strategy(model, "auto-cot")
    assert model.asked("reason")[0].text.count("My own thought.") == 3
