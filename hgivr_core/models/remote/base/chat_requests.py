"""Writes messages and tools in the format of OpenAI's chat completions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hgivr_core.media import EncodedImage
from hgivr_core.messages import (
    ImagePart,
    Message,
    ModelRequest,
    TextPart,
    ToolCallPart,
    ToolDefinition,
    ToolResultPart,
)
from hgivr_core.models.conversation import merge_text_parts, normalize_conversation


def format_messages(
    request: ModelRequest,
    images: Sequence[EncodedImage],
    tool_call_fields: Mapping[str, Any] | None = None,
) -> list[dict[str, Any]]:
    """Return the `messages` field for `request`.

    Args:
        request: The request. Its prefill becomes a last assistant message.
        images: The image for each of `request.views`.
        tool_call_fields: Extra fields that the provider requires in each earlier tool call.
    """
    remaining_images = iter(images)
    messages: list[dict[str, Any]] = []
    for message in normalize_conversation(request):
        messages += [
            {"role": "tool", "tool_call_id": part.call_id, "content": part.text}
            for part in message.parts
            if isinstance(part, ToolResultPart)
        ]
        tool_calls = [
            {**_format_tool_call(part), **(tool_call_fields or {})}
            for part in message.parts
            if isinstance(part, ToolCallPart)
        ]
        if message.role == "user":
            content = _format_user_content(message, remaining_images)
            messages.append({"role": "user", "content": content or ""})
        elif tool_calls:
            messages.append(
                {"role": "assistant", "content": message.text or None, "tool_calls": tool_calls}
            )
        elif message.role != "tool":
            messages.append({"role": message.role, "content": message.text})
    if request.assistant_prefix:
        messages.append({"role": "assistant", "content": request.assistant_prefix})
    return messages


def format_tools(tools: Sequence[ToolDefinition]) -> list[dict[str, Any]]:
    """Return the `tools` field for `tools`. Ollama uses the same format."""
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
            },
        }
        for tool in tools
    ]


def _format_user_content(message: Message, images: Iterator[EncodedImage]) -> list[dict[str, Any]]:
    content: list[dict[str, Any]] = []
    for part in merge_text_parts(message.parts):
        if isinstance(part, ImagePart):
            if part.image.caption:
                content.append({"type": "text", "text": part.image.caption})
            content.append({"type": "image_url", "image_url": {"url": next(images).to_data_url()}})
        elif isinstance(part, TextPart) and part.text:
            content.append({"type": "text", "text": part.text})
    return content


def _format_tool_call(call: ToolCallPart) -> dict[str, Any]:
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }
