"""Keeps a placeholder in user text, such as `<image>`, from becoming a special token."""

import json
import re

from hgivr_core.messages import ImagePart, ModelRequest, Part, ToolCallPart

ZERO_WIDTH_SPACE = "\u200b"
# Matches only the opening bracket of a media placeholder or a chat template's control token.
_SPECIAL_TOKEN_START = re.compile(
    r"<(?=[|｜][^<>\s]+>|[^<>\s]+[|｜]>"
    r"|[\w/:]*(?:image|img|video|audio|media|vision|start_of_|end_of_)\w*>)"
    r"|\[(?=img(?:-\d+|_\w+)?\])",
    re.IGNORECASE,
)
_ESCAPED_BRACKET = re.compile(rf"([<\[]){ZERO_WIDTH_SPACE}")


def escape_request(request: ModelRequest) -> ModelRequest:
    """Return `request` with a zero-width space inside each special token in its text."""
    return request.map_parts(lambda part: [_escape_part(part)])


def _escape_part(part: Part) -> Part:
    if isinstance(part, ImagePart):
        return ImagePart(image=part.image.replace(caption=_escape_text(part.image.caption)))
    if isinstance(part, ToolCallPart):
        serialized_arguments = json.dumps(part.arguments, ensure_ascii=False)
        return part.replace(arguments=json.loads(_escape_text(serialized_arguments)))
    return part.replace(text=_escape_text(part.text))


def unescape_text(text: str) -> str:
    """Return a response's `text` without the zero-width spaces that it copied from the prompt."""
    return _ESCAPED_BRACKET.sub(r"\1", text)


def _escape_text(text: str) -> str:
    return _SPECIAL_TOKEN_START.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)
