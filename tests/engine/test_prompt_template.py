"""Prompts are overridden by name."""

import pytest

from hgivr_core import InputError, fork, run
from hgivr_core.trace.events import AnswerEvent
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel

OVERRIDES = {"describe": "List the {noun}'s {{colours}}."}


def test_prompt_override_applies_to_run_and_its_fork():
    model = ScriptedModel(default="B")
    trace = run(IMAGE, "Which?", choices=CHOICES, model=model, prompts=OVERRIDES).trace
    fork(trace, trace.get_events(AnswerEvent)[0].place, "A", model=model)
    assert trace.started.prompts == OVERRIDES
    assert [r.text for r in model.asked("describe")] == ["List the image's {colours}."] * 2


@pytest.mark.parametrize(
    ("prompts", "message"),
    [
        ({"greeting": "Hello."}, "Unknown prompt 'greeting'"),
        ({"describe": "{question}"}, "unknown placeholder {question}; it takes {noun}"),
        ({"describe": "{noun.__class__}"}, "unknown placeholder"),
        ({"describe": "{noun:>999999999}"}, "unknown placeholder"),
        ({"describe": "{noun"}, "unmatched brace"),
    ],
)
def test_prompt_override_is_validated(prompts, message):
    with pytest.raises(InputError, match=message):
        run(IMAGE, "Which?", model=ScriptedModel(), prompts=prompts)
