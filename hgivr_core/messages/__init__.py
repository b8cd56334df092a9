"""Provider-neutral requests and responses for models, tools and media."""

from hgivr_core.messages.media_calls import CropRequest, FramesRequest, MediaRequest, ResizeRequest
from hgivr_core.messages.model_calls import (
    DEFAULT_THINKING_TOKENS,
    ModelRequest,
    ModelResponse,
    ModelRole,
    TokenUsage,
)
from hgivr_core.messages.parts import (
    ImagePart,
    ImageReference,
    Message,
    Part,
    TextPart,
    ToolCallPart,
    ToolResultPart,
)
from hgivr_core.messages.tool_calls import ToolDefinition, ToolRequest, ToolResultItem

__all__ = [
    "DEFAULT_THINKING_TOKENS",
    "CropRequest",
    "FramesRequest",
    "ImagePart",
    "ImageReference",
    "MediaRequest",
    "Message",
    "ModelRequest",
    "ModelResponse",
    "ModelRole",
    "Part",
    "ResizeRequest",
    "TextPart",
    "TokenUsage",
    "ToolCallPart",
    "ToolDefinition",
    "ToolRequest",
    "ToolResultItem",
    "ToolResultPart",
]
