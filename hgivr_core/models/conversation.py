"""Rewrites a conversation into the forms that servers and chat templates accept."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby

from hgivr_core.messages import (
    ImagePart,
    Message,
    ModelRequest,
    Part,
    TextPart,
    ToolCallPart,
    ToolResultPart,
)


def normalize_conversation(request: ModelRequest) -> list[Message]:
    """Return the messages before the prefill, with every image in a user message.

    Providers accept images only from the user, and only results in a tool message. Any other
    part moves to the start of the next user message, which is inserted if necessary. The order
    of the images does not change.
    """
    messages: list[Message] = []
    moved_parts: list[Part] = []
    for message in request.conversation:
        if message.role == "user":
            messages.append(Message(role="user", parts=(*moved_parts, *message.parts)))
            moved_parts = []
            continue
        # Tool results must directly follow their calls, so nothing is inserted before them.
        if message.role == "assistant" and moved_parts:
            messages.append(Message(role="user", parts=tuple(moved_parts)))
            moved_parts = []
        moved_parts += [part for part in message.parts if _needs_user_role(part, message)]
        if parts := [part for part in message.parts if not _needs_user_role(part, message)]:
            messages.append(Message(role=message.role, parts=tuple(parts)))
    if request.messages[-1].role == "assistant":
        moved_parts += [ImagePart(image=image) for image in request.messages[-1].images]
    if moved_parts:
        messages.append(Message(role="user", parts=tuple(moved_parts)))
    return messages


def _needs_user_role(part: Part, message: Message) -> bool:
    if message.role == "tool":
        return not isinstance(part, ToolResultPart)
    return isinstance(part, ImagePart)


def merge_text_parts(parts: Iterable[Part]) -> list[Part]:
    """Return `parts` with each run of adjacent text parts concatenated into one."""
    merged_parts: list[Part] = []
    for part in parts:
        if isinstance(part, TextPart) and merged_parts and isinstance(merged_parts[-1], TextPart):
            merged_parts[-1] = TextPart(text=merged_parts[-1].text + part.text)
        else:
            merged_parts.append(part)
    return merged_parts


def flatten_tool_messages(messages: Sequence[Message]) -> list[Message]:
    """Return `messages` with tool calls and results as text, for a model without tool support.

    Tool messages become user messages. Adjacent messages of one role are merged, because many
    chat templates require alternating roles.
    """
    flattened_messages = []
    relabeled_messages = (
        message.replace(role="user") if message.role == "tool" else message for message in messages
    )
    for role, group in groupby(relabeled_messages, lambda message: message.role):
        parts: list[Part] = []
        for message in group:
            for index, part in enumerate(message.parts):
                is_tool_part = isinstance(part, ToolCallPart | ToolResultPart)
                if parts and (index == 0 or is_tool_part):
                    parts.append(TextPart(text="\n"))
                parts.append(_convert_tool_part(part))
        flattened_messages.append(Message(role=role, parts=tuple(parts)))
    return flattened_messages


def _convert_tool_part(part: Part) -> Part:
    match part:
        case ToolCallPart():
            return TextPart(text=f"{part.name}({json.dumps(part.arguments, ensure_ascii=False)})")
        case ToolResultPart():
            return TextPart(text=part.text)
        case _:
            return part
