"""A request to a model, and its response."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Self

from pydantic import Field, JsonValue

from hgivr_core.media import Detail
from hgivr_core.messages.hashing import hash_projection
from hgivr_core.messages.parts import (
    ImagePart,
    ImageReference,
    Message,
    Part,
    TextPart,
    ToolCallPart,
    ToolResultPart,
)
from hgivr_core.messages.tool_calls import ToolDefinition
from hgivr_core.utils.frozen_model import FrozenModel

DEFAULT_THINKING_TOKENS = 4096

ModelRole = Literal["main", "verifier"]


class ModelRequest(FrozenModel):
    """A conversation, and the settings for the next response.

    A last message with the role `assistant` is a prefill, which the response continues.
    """

    purpose: str = Field(description="A label for the call, such as `describe` or `answer`.")
    messages: tuple[Message, ...] = Field(min_length=1, description="The conversation.")
    detail: Detail = Field(default="low", description="The resolution at which images are shown.")
    options: tuple[str, ...] = Field(
        default=(), description="The permitted responses. A model that can do so scores them all."
    )
    tools: tuple[ToolDefinition, ...] = Field(default=(), description="The tools on offer.")
    json_schema: dict[str, JsonValue] | None = Field(
        default=None, description="A JSON Schema that the response must satisfy."
    )
    max_tokens: int = Field(default=16, description="With 0, only the options are scored.")
    max_thinking_tokens: int = Field(
        default=DEFAULT_THINKING_TOKENS, description="Added to `max_tokens` for a thinking model."
    )
    temperature: float = Field(default=0.0, description="The sampling temperature; 0 is greedy.")
    stop: tuple[str, ...] = Field(default=(), description="Strings that end the response.")
    seed: int = Field(default=0, description="The call's seed, which the engine sets.")
    role: ModelRole = Field(default="main", description="Which of the run's models responds.")

    @classmethod
    def from_prompt(
        cls,
        purpose: str,
        text: str | Sequence[TextPart],
        *,
        views: Sequence[ImageReference] = (),
        prefill: str = "",
        lead: str = "",
        **fields: Any,
    ) -> Self:
        """Create a request with one user message.

        Args:
            purpose: A label for the call.
            text: The prompt, which follows the images.
            views: The images to show.
            prefill: Earlier reasoning that the response continues.
            lead: The response's first words, which follow `prefill`.
            **fields: Any other fields of the request.
        """
        text_parts = [TextPart(text=text)] if isinstance(text, str) else text
        image_parts = (ImagePart(image=view) for view in views)
        messages = [Message(role="user", parts=(*image_parts, *text_parts))]
        separator = " " if prefill and lead and not prefill.endswith("\n") else ""
        prefix_parts = (TextPart(text=prefill + separator), TextPart(text=lead, is_lead=True))
        if prefill or lead:
            messages.append(
                Message(role="assistant", parts=tuple(p for p in prefix_parts if p.text))
            )
        return cls(purpose=purpose, messages=tuple(messages), **fields)

    @property
    def views(self) -> tuple[ImageReference, ...]:
        """The images of all messages, in order."""
        return tuple(image for message in self.messages for image in message.images)

    @property
    def text(self) -> str:
        """The text of the last user message."""
        return next((m.text for m in reversed(self.messages) if m.role == "user"), "")

    @property
    def conversation(self) -> tuple[Message, ...]:
        """The messages without the prefill."""
        return self.messages[:-1] if self.messages[-1].role == "assistant" else self.messages

    @property
    def assistant_prefix(self) -> str:
        """The whole prefill, with its lead."""
        return self.messages[-1].text if self.messages[-1].role == "assistant" else ""

    @property
    def lead(self) -> str:
        """The end of the prefill that counts as the first words of the response."""
        parts = self.messages[-1].parts
        return "".join(part.text for part in parts if isinstance(part, TextPart) and part.is_lead)

    @property
    def prefill(self) -> str:
        """The prefill without its lead."""
        return self.assistant_prefix.removesuffix(self.lead).rstrip(" ")

    def map_parts(self, transform: Callable[[Part], Iterable[Part]]) -> Self:
        """Return a copy in which each part is replaced by the parts that `transform` returns."""
        messages = tuple(
            Message(
                role=message.role, parts=tuple(new for p in message.parts for new in transform(p))
            )
            for message in self.messages
        )
        return self.replace(messages=messages)

    def compute_hash(self) -> str:
        """Return a hash of what determines the response, apart from the model.

        It does not depend on field names, `purpose`, drop priorities or a greedy call's seed.
        """
        messages: JsonValue = [[m.role, *map(_project_part, m.parts)] for m in self.messages]
        tools: JsonValue = [[tool.name, tool.description, tool.parameters] for tool in self.tools]
        limits: JsonValue = [self.max_tokens, self.max_thinking_tokens, *self.stop]
        sampling: JsonValue = [self.temperature, self.seed] if self.temperature else None
        return hash_projection(
            [messages, self.detail, [*self.options], tools, self.json_schema, limits, sampling]
        )


def _project_part(part: Part) -> JsonValue:
    match part:
        case TextPart():
            return part.text
        case ImagePart():
            return [part.type, part.image.picture, part.image.caption]
        case ToolCallPart():
            return [part.type, part.id, part.name, part.arguments]
        case ToolResultPart():
            return [part.type, part.call_id, part.text]


class TokenUsage(FrozenModel):
    """The token counts of one call."""

    input_tokens: int = Field(
        default=0, description="The prompt's tokens, with those of its images."
    )
    cached_tokens: int = Field(default=0, description="The part of `input_tokens` from a cache.")
    output_tokens: int = Field(default=0, description="The generated tokens.")
    thinking_tokens: int = Field(default=0, description="The part of `output_tokens` that reasons.")


class ModelResponse(FrozenModel):
    """What a model returned for one request."""

    content: str = Field(description="The generated text, without the prefill or any reasoning.")
    reasoning: str = Field(default="", description="A thinking model's reasoning, if it was sent.")
    tool_calls: tuple[ToolCallPart, ...] = Field(
        default=(), description="The tool calls that the model wrote."
    )
    usage: TokenUsage = Field(default=TokenUsage(), description="The token counts.")
    finish: Literal["stop", "length", "loop", "chosen", "tool_calls"] = Field(
        default="stop",
        description="Why generation ended; `chosen` means that an option was scored.",
    )
    tokens: tuple[tuple[str, float], ...] = Field(
        default=(), description="Each token of `content`, with its log-probability."
    )
    scores: tuple[tuple[float, ...], ...] = Field(
        default=(), description="For each option, the log-probabilities of its tokens."
    )
    seconds: float = Field(default=0.0, description="The call's duration.")
    saved_seconds: float = Field(
        default=0.0, description="The time that encoding the images took, if before this run."
    )
    fallback: str = Field(
        default="", description="Any change that the backend made to the request."
    )
    served_model: str = Field(default="", description="The model name that a server reported.")

    @property
    def logprob(self) -> float | None:
        """The sum of the tokens' log-probabilities, or None if the model gives none."""
        return sum(logprob for _, logprob in self.tokens) if self.tokens else None

    @property
    def mean_logprob(self) -> float | None:
        """The mean of the tokens' log-probabilities, or None if the model gives none."""
        return None if self.logprob is None else self.logprob / len(self.tokens)

    @property
    def choice_probabilities(self) -> list[float]:
        """The options' probabilities, normalized to sum to 1. Empty if they were not scored."""
        totals = [sum(score) for score in self.scores]
        weights = [math.exp(total - max(totals)) for total in totals]
        return [weight / sum(weights) for weight in weights]
