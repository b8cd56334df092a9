"""Writes the messages and reads the chunks of Ollama's `/api/chat`."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from hgivr_core.media import EncodedImage
from hgivr_core.messages import ModelRequest, ToolCallPart, ToolResultPart
from hgivr_core.models.conversation import normalize_conversation
from hgivr_core.models.remote.base.parsing import Lenient, TokenLogprob
from hgivr_core.models.remote.base.partial_response import PartialResponse, PartialToolCall


class _Function(BaseModel):
    name: str
    arguments: dict[str, Any] | None = None


class _ToolCall(BaseModel):
    id: Lenient[str] = None
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    thinking: Lenient[str] = None
    tool_calls: list[_ToolCall] | None = None


class ChatChunk(BaseModel):
    """One line of a streamed response."""

    model: Lenient[str] = None
    message: _Message | None = None
    logprobs: Lenient[list[TokenLogprob]] = None
    done: bool | None = None
    done_reason: str | None = None
    prompt_eval_count: Lenient[int] = None
    eval_count: Lenient[int] = None


def format_messages(request: ModelRequest, images: Sequence[EncodedImage]) -> list[dict[str, Any]]:
    """Return the `messages` field for `request`, given the image for each of `request.views`."""
    messages: list[dict[str, Any]] = []
    tool_names_by_id: dict[str, str] = {}
    image_count = 0
    for message in normalize_conversation(request):
        messages += [
            {"role": "tool", "tool_name": tool_names_by_id.get(part.call_id), "content": part.text}
            for part in message.parts
            if isinstance(part, ToolResultPart)
        ]
        if message.role == "tool":
            continue
        # Ollama puts a message's images before its text, so their captions are listed in order.
        captions = "".join(
            f"Image {number}: {image.caption.rstrip(':')}.\n"
            for number, image in enumerate(message.images, start=image_count + 1)
            if image.caption
        )
        fields: dict[str, Any] = {"role": message.role, "content": captions + message.text}
        if message_images := images[image_count : image_count + len(message.images)]:
            fields["images"] = [image.to_base64() for image in message_images]
            image_count += len(message_images)
        if calls := [part for part in message.parts if isinstance(part, ToolCallPart)]:
            tool_names_by_id |= {call.id: call.name for call in calls}
            fields["tool_calls"] = [
                {"function": {"name": call.name, "arguments": call.arguments}} for call in calls
            ]
        messages.append(fields)
    if request.assistant_prefix:
        messages.append({"role": "assistant", "content": request.assistant_prefix})
    return messages


def apply_chunk(chunk: ChatChunk, draft: PartialResponse) -> str:
    """Copy everything but the text of `chunk` into `draft`, and return the text."""
    message = chunk.message or _Message()
    draft.served_model = chunk.model or draft.served_model
    draft.reasoning += message.thinking or ""
    draft.tool_calls += [
        PartialToolCall(
            id=call.id or "",
            name=call.function.name,
            arguments=json.dumps(call.function.arguments or {}, ensure_ascii=False),
        )
        for call in message.tool_calls or ()
    ]
    draft.add_logprobs(message.content or "", chunk.logprobs)
    if chunk.done:
        draft.finish = chunk.done_reason or "stop"
        draft.input_tokens = chunk.prompt_eval_count or 0
        draft.output_tokens = chunk.eval_count or 0
    return message.content or ""
