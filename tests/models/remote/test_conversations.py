"""Multi-turn requests, tools and JSON schemas."""

import json

import pytest
from PIL import Image

from hgivr_core import ModelError, load_model
from hgivr_core.media import EncodedImage
from hgivr_core.messages import (
    ImagePart,
    ImageReference,
    Message,
    ModelRequest,
    TextPart,
    ToolCallPart,
    ToolDefinition,
    ToolResultPart,
)
from hgivr_core.models.base import ModelSession
from tests.fake_server import get_images, make_openai_chunk
from tests.models.remote.conftest import BACKENDS, get_response, get_responses, make_chunk

PHOTO = EncodedImage.from_pil(Image.new("RGB", (40, 30)))
CROP = EncodedImage.from_pil(Image.new("RGB", (20, 10)))
SESSION = ModelSession({PHOTO.id: PHOTO, CROP.id: CROP})
SCHEMA = {"type": "object", "properties": {"x": {"type": "number"}}}
TOOL = ToolDefinition(name="crop", description="Crop the image.", parameters=SCHEMA)
MESSAGES = (
    Message(role="system", parts=(TextPart(text="Be brief."),)),
    Message(
        role="user",
        parts=(
            ImagePart(image=ImageReference(picture=PHOTO.id)),
            TextPart(text="What "),
            TextPart(text="is it?"),
        ),
    ),
    Message(
        role="assistant",
        parts=(
            ToolCallPart(id="a", name="crop", arguments={"x": 1}),
            ToolCallPart(id="b", name="ocr"),
        ),
    ),
    Message(
        role="tool",
        parts=(
            ToolResultPart(call_id="a", text="Cropped."),
            ImagePart(image=ImageReference(picture=CROP.id, caption="Crop:")),
        ),
    ),
    Message(role="tool", parts=(ToolResultPart(call_id="b", text="STOP"),)),
    Message(role="assistant", parts=(TextPart(text="A sign."),)),
    Message(role="user", parts=(TextPart(text="Which color?"),)),
)


def send_messages(model, messages=MESSAGES, **fields):
    request = ModelRequest(purpose="answer", messages=messages, **fields)
    [response] = get_responses(model, [request], SESSION)
    return response


def make_tool_chunk(name=None, arguments=None, **fields):
    call = {"function": {"name": name, "arguments": arguments}, **fields}
    return {"choices": [{"delta": {"tool_calls": [call]}}]}


def make_text_part(text):
    return {"type": "text", "text": text}


def make_image_part(image):
    return {"type": "image_url", "image_url": {"url": image.to_data_url()}}


def test_openai_sends_all_messages_tools_and_schema(server, connect):
    send_messages(connect("vllm"), tools=(TOOL,), json_schema=SCHEMA)
    [body] = server.bodies
    tool_calls = [
        {"id": "a", "type": "function", "function": {"name": "crop", "arguments": '{"x": 1}'}},
        {"id": "b", "type": "function", "function": {"name": "ocr", "arguments": "{}"}},
    ]
    assert body["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [make_image_part(PHOTO), make_text_part("What is it?")]},
        {"role": "assistant", "content": None, "tool_calls": tool_calls},
        {"role": "tool", "tool_call_id": "a", "content": "Cropped."},
        {"role": "tool", "tool_call_id": "b", "content": "STOP"},
        {"role": "user", "content": [make_text_part("Crop:"), make_image_part(CROP)]},
        {"role": "assistant", "content": "A sign."},
        {"role": "user", "content": [make_text_part("Which color?")]},
    ]
    assert body["tools"] == [{"type": "function", "function": TOOL.model_dump()}]
    assert body["response_format"] == {
        "type": "json_schema",
        "json_schema": {"name": "response", "schema": SCHEMA},
    }


def test_ollama_sends_all_messages_tools_and_schema(server, connect):
    send_messages(connect("ollama"), tools=(TOOL,), json_schema=SCHEMA)
    [body] = server.bodies
    tool_calls = [
        {"function": {"name": "crop", "arguments": {"x": 1}}},
        {"function": {"name": "ocr", "arguments": {}}},
    ]
    assert body["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "What is it?", "images": [PHOTO.to_base64()]},
        {"role": "assistant", "content": "", "tool_calls": tool_calls},
        {"role": "tool", "tool_name": "crop", "content": "Cropped."},
        {"role": "tool", "tool_name": "ocr", "content": "STOP"},
        {"role": "user", "content": "Image 2: Crop.\n", "images": [CROP.to_base64()]},
        {"role": "assistant", "content": "A sign."},
        {"role": "user", "content": "Which color?"},
    ]
    assert body["tools"] == [{"type": "function", "function": TOOL.model_dump()}]
    assert body["format"] == SCHEMA


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("role", ["system", "assistant"])
def test_image_of_other_role_moves_to_user_message(server, connect, backend, role):
    parts = (ImagePart(image=ImageReference(picture=CROP.id)), TextPart(text="Note this."))
    send_messages(connect(backend), (Message(role=role, parts=parts), MESSAGES[1]))
    [body] = server.bodies
    assert body["messages"][0] == {"role": role, "content": "Note this."}
    assert [image.width for image in get_images(body)] == [CROP.width, PHOTO.width]


def test_ollama_context_covers_earlier_messages(server, connect):
    long_message = Message(role="system", parts=(TextPart(text="word " * 8000),))
    send_messages(connect("ollama"), (long_message, MESSAGES[-1]))
    assert server.bodies[0]["options"]["num_ctx"] > 20_000


@pytest.mark.parametrize(("owner", "expected"), [("vllm", True), ("llamacpp", True), ("x", False)])
def test_openai_abilities_depend_on_server(connect, owner, expected):
    abilities = connect(owner).abilities
    assert (abilities.tools, abilities.json_schema) == (expected, expected)


@pytest.mark.parametrize("capabilities", [["vision"], ["vision", "tools"]])
def test_ollama_abilities_depend_on_capabilities(server, capabilities):
    server.ollama_models["qwen"] = {"capabilities": capabilities}
    abilities = load_model("ollama:qwen", base_url=server.root).abilities
    assert (abilities.tools, abilities.json_schema) == ("tools" in capabilities, True)


def test_gemini_gets_signature_on_earlier_tool_calls(server, connect_as_provider):
    send_messages(connect_as_provider("generativelanguage.googleapis.com"))
    [first_call, _] = server.bodies[0]["messages"][2]["tool_calls"]
    assert first_call["extra_content"]["google"]["thought_signature"]


TOOL_STREAMS = {
    "interleaved fragments": [
        make_tool_chunk("crop", '{"x"', index=0, id="a"),
        make_tool_chunk("ocr", "", index=1, id="b"),
        make_tool_chunk(arguments=": 1}", index=0),
        make_openai_chunk(finish="tool_calls"),
    ],
    "no index": [
        make_tool_chunk("crop", '{"x"', id="a"),
        make_tool_chunk(arguments=": 1}"),
        make_tool_chunk("ocr", "{}", id="b"),
        make_openai_chunk(finish="stop"),
    ],
    "one index, object arguments": [
        make_tool_chunk("crop", {"x": 1}, index=0, id="a"),
        make_tool_chunk("ocr", {}, index=0, id="b"),
        make_openai_chunk(finish="tool_calls"),
    ],
}


@pytest.mark.parametrize("chunks", TOOL_STREAMS.values(), ids=TOOL_STREAMS)
def test_openai_assembles_tool_calls(server, connect, chunks):
    server.set_responses(chunks)
    response = get_response(connect("vllm"), tools=(TOOL,))
    assert (response.tool_calls, response.finish) == (MESSAGES[2].parts, "tool_calls")


def test_ollama_tool_calls_get_ids_that_continue_the_conversation(server, connect):
    calls = [{"function": {"name": "crop", "arguments": {"x": x}}} for x in (2, 3)]
    server.set_responses(
        [{"message": {"thinking": "Zoom in.", "tool_calls": calls}}, {"done": True}]
    )
    response = send_messages(connect("ollama"), tools=(TOOL,))
    assert response.tool_calls == (
        ToolCallPart(id="call_3", name="crop", arguments={"x": 2}),
        ToolCallPart(id="call_4", name="crop", arguments={"x": 3}),
    )
    assert (response.finish, response.reasoning) == ("tool_calls", "Zoom in.")
    assert len(server.bodies) == 1


@pytest.mark.parametrize("arguments", ['{"x": ', ""])
def test_truncated_tool_call_is_dropped(server, connect, arguments):
    server.set_responses(
        [make_tool_chunk("crop", arguments, index=0, id="a"), make_openai_chunk(finish="length")]
    )
    response = get_response(connect("vllm"), tools=(TOOL,))
    assert (response.tool_calls, response.finish) == ((), "length")


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [("crop", '{"x": ', "not a JSON object"), ("crop", "[1]", "not a JSON"), (None, "{}", "name")],
)
def test_invalid_tool_call_fails(server, connect, name, arguments, message):
    server.set_responses(
        [make_tool_chunk(name, arguments, index=0, id="a"), make_openai_chunk(finish="tool_calls")]
    )
    with pytest.raises(ModelError, match=message):
        get_response(connect("vllm"), tools=(TOOL,))


def test_placeholder_in_tool_arguments_stays_text(server, connect):
    def echo_arguments(body):
        function = body["messages"][1]["tool_calls"][0]["function"]
        return [make_tool_chunk(**function, id="a"), make_openai_chunk(finish="tool_calls")]

    server.respond = echo_arguments
    call = ToolCallPart(id="a", name="search", arguments={"query": "<image>"})
    messages = (MESSAGES[-1], Message(role="assistant", parts=(call,)), MESSAGES[3])
    assert send_messages(connect("vllm"), messages).tool_calls == (call,)
    assert "<image>" not in json.dumps(server.bodies[0])


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("text", "reasoning"), [("", "It barks."), ("<think>It barks.</think>", None)]
)
def test_response_keeps_reasoning(server, connect, backend, text, reasoning):
    server.set_responses(
        [make_chunk(backend, text, reasoning=reasoning), make_chunk(backend, "B", "stop")]
    )
    response = get_response(connect(backend))
    assert (response.content, response.reasoning) == ("B", "It barks.")


def test_openai_reads_reasoning_from_content_parts(server, connect):
    part = {"type": "thinking", "thinking": [make_text_part("It "), make_text_part("barks.")]}
    server.set_responses([make_openai_chunk([part]), make_openai_chunk("B", "stop")])
    assert get_response(connect()).reasoning == "It barks."
