"""Requests and their hashes."""

import pytest

from hgivr_core.messages import ImageReference, ModelRequest

REQUEST = ModelRequest.from_prompt(
    "step", "Why?", views=[ImageReference(picture="a")], prefill="Step 1:", lead="I see"
)


def test_from_prompt_makes_prefill_last_assistant_message():
    assert [message.role for message in REQUEST.messages] == ["user", "assistant"]
    assert (REQUEST.text, REQUEST.prefill, REQUEST.lead) == ("Why?", "Step 1:", "I see")
    assert REQUEST.assistant_prefix == "Step 1: I see"
    assert REQUEST.conversation == REQUEST.messages[:1]


def test_compute_hash_is_stable():
    # A change of this value needs a new HASH_VERSION.
    assert REQUEST.compute_hash() == "3563a06a9aafb8c1"
    assert REQUEST.replace(purpose="other", seed=7).compute_hash() == REQUEST.compute_hash()


@pytest.mark.parametrize(
    "changes",
    [
        {"messages": REQUEST.conversation},
        {"detail": "high"},
        {"options": ("A",)},
        {"json_schema": {"type": "object"}},
        {"max_tokens": 1},
        {"stop": (".",)},
        {"temperature": 1.0},
    ],
)
def test_compute_hash_covers_field(changes):
    assert REQUEST.replace(**changes).compute_hash() != REQUEST.compute_hash()


def test_replace_refuses_unknown_field():
    with pytest.raises(TypeError, match="no field 'text'"):
        REQUEST.replace(text="How?")
