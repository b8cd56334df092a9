"""The operations that generate text."""

import pytest

from hgivr_core.trace.events import DescriptionEvent
from tests.scripted_model import ScriptedModel, run_strategy


@pytest.mark.parametrize(
    "description",
    [
        "A terminal shows `echo $HOME` and __init__.py. Prices are $5 and $6.",
        "The room is 12 m². The display reads:\n- 5 degrees\n2024.",
        "The manual says Step 1: unplug. It beeps. It beeps.",
    ],
)
def test_observe_keeps_description_content(description):
    result = run_strategy(ScriptedModel(describe=f"<think>Hm.</think>{description}", answer="B"))
    assert result.trace.get_events(DescriptionEvent)[0].text == description


def test_long_answer_is_requested_and_kept_whole():
    reply = "It is wet because it has rained.\nPuddles cover the road."
    model = ScriptedModel(default=reply)
    assert run_strategy(model, "direct", "Why is the road wet?", None).answer == reply
    assert model.requests[0].stop == ()
