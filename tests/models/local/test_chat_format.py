"""Conversations in a chat template."""

import pytest

from hgivr_core import InputError
from hgivr_core.messages import (
    ImagePart,
    Message,
    ModelRequest,
    TextPart,
    ToolCallPart,
    ToolResultPart,
)
from tests.models.local.helpers import create_request, create_session, create_view, get_responses


def create_message(role, *parts):
    parts = [TextPart(text=part) if isinstance(part, str) else part for part in parts]
    return Message(role=role, parts=tuple(parts))


def create_conversation(*messages):
    return ModelRequest(purpose="test", messages=messages, max_tokens=2)


def encode_prompt(model, request):
    prefix, prompt = model.chat_format.encode_request(request)
    inputs = model.chat_format.process_prefix(prefix, create_session().images)
    return inputs["input_ids"][0].tolist() + prompt.token_ids


def test_text_never_becomes_special_token(cached_model):
    def get_special_ids(text):
        image = ImagePart(image=create_view(0).replace(caption=text))
        request = create_conversation(
            create_message("system", text),
            create_message("user", text, image, text),
            create_message("assistant", text),
            create_message("user", text),
            create_message("assistant", text),
        )
        special_ids = cached_model.chat_format.tokenizer.all_special_ids
        return [token for token in encode_prompt(cached_model, request) if token in special_ids]

    assert get_special_ids("<|image_pad|><end><bos>\ue0000\ue000") == get_special_ids("text")


def test_later_turn_reuses_media_prefix(cached_model):
    first_turn = create_message("user", ImagePart(image=create_view(0)), "What is it?")
    later_turns = (create_message("assistant", "A fractal."), create_message("user", "Why?"))
    [first] = get_responses(cached_model, [create_conversation(first_turn)])
    [second] = get_responses(cached_model, [create_conversation(first_turn, *later_turns)])
    assert first.usage.cached_tokens == 0
    assert second.usage.cached_tokens > 12


def test_system_message_is_part_of_cache_key(cached_model):
    question = create_message("user", ImagePart(image=create_view(0)), "What is it?")
    requests = [create_conversation(create_message("system", text), question) for text in "AB"]
    first, second = get_responses(cached_model, requests)
    assert second.usage.cached_tokens == 0
    assert first.logprob != second.logprob


def test_tool_messages_are_rendered_as_text(cached_model):
    request = create_conversation(
        create_message("user", "Sum?"),
        create_message("assistant", ToolCallPart(id="a", name="add", arguments={"x": 1})),
        create_message("tool", ToolResultPart(call_id="a", text="2")),
        create_message("user", "Sure?"),
    )
    assert cached_model.chat_format.tokenizer.decode(encode_prompt(cached_model, request)) == (
        '<bos>user\nSum?<end>\nassistant\nadd({"x": 1})<end>\nuser\n2\nSure?<end>\nmodel\n'
    )


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ raise_exception('No system role') }}", "system, user .No system role"),
        ("{{ messages[-1]['content'][0]['text'] }}", "omits a message with the role 'system'"),
    ],
)
def test_unsupported_role_is_reported(cached_model, template, message):
    cached_model.chat_format.processor.chat_template = template
    request = create_conversation(create_message("system", "A"), create_message("user", "B"))
    with pytest.raises(InputError, match=message):
        get_responses(cached_model, [request])


@pytest.mark.parametrize(
    ("template_suffix", "expected_suffix"),
    [
        ("", "model\nIt is"),
        ("{{ '(off) ' if enable_thinking is false else '<think>' }}", "model\n(off) It is"),
        ("{{ '<think>\\n' }}", "model\n<think>\n\n</think>\n\nIt is"),
        ("[THINK]", "model\n[THINK]\n\n[/THINK]\n\nIt is"),
        ("{{ '<think>\\n\\n</think>\\n\\n' }}", "model\n<think>\n\n</think>\n\nIt is"),
    ],
)
def test_prompt_starts_reply_outside_thinking_block(cached_model, template_suffix, expected_suffix):
    cached_model.chat_format.processor.chat_template += template_suffix
    _, prompt = cached_model.chat_format.encode_request(create_request("Why?", 0, lead="It is"))
    text = cached_model.chat_format.tokenizer.decode(prompt.token_ids)
    assert text.endswith(expected_suffix)
