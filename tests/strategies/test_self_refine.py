from hgivr_core.trace.events import (
    RevisionEvent,
)
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
    yes,
)


def test_self_refine_stops_when_critique_finds_no_error():
    model = ScriptedModel(
        reason=["There is a cat here. Answer: A", "There is a dog here. Answer: B"],
        probe=lambda request: yes(0.05 if "cat" in request.text else 0.9),
        look="The image shows a dog.",
        critic=yes(0.5),
    )
    result = run_strategy(model, "self-refine")
    assert (result.answer, result.stop_reason) == ("dog", "critique found nothing")
    assert "shows a dog" in model.asked("reason")[1].text
    assert len(result.trace.get_events(RevisionEvent)) == 1


def test_self_refine_rewrites_at_most_three_times():
    drafts = [f"There are {count} cats. Answer: A" for count in range(9)]
    model = ScriptedModel(reason=drafts, probe=yes(0.01), look="Fur.")
    assert run_strategy(model, "self-refine").stop_reason == "round limit"
    assert len(model.asked("reason")) == 4
