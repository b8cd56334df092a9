"""A response while it is streamed, and the part of it that the engine receives."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hgivr_core.answers.markup import split_reasoning
from hgivr_core.models.remote.base.parsing import TokenLogprob

# For an option that is not among the most likely tokens; JSON has no minus infinity.
MIN_LOGPROB = -30.0
_CONTROL_TOKEN = re.compile(r"<\|\w+\|>")


class VisibleText(NamedTuple):
    """The text outside any reasoning block, up to the first stop string."""

    text: str
    reached_stop: bool


@dataclass
class PartialToolCall:
    """A tool call while it is streamed.

    Attributes:
        id: The server's id for the call, if it sent one.
        name: The tool's name.
        arguments: The JSON text received so far.
        index: The index by which later fragments refer to the call, if the server sent one.
    """

    id: str = ""
    name: str = ""
    arguments: str = ""
    index: int | None = None


@dataclass
class PartialResponse:
    """What a backend has received for one request.

    Attributes:
        thinking_budget: The part of the request's `max_tokens` that is meant for reasoning.
        text: The content so far, with any inline reasoning. `RemoteModel` appends to it.
        reasoning: Reasoning that the server sent in a separate field.
        tool_calls: The tool calls so far.
        finish: The server's finish reason; None until the response is complete.
        output_tokens: All generated tokens, `thinking_tokens` included.
        discarded_tokens: The output tokens of another attempt at the same call.
        fallback: A notice of any change that the backend made to the request.
    """

    thinking_budget: int = 0
    text: str = ""
    reasoning: str = ""
    tool_calls: list[PartialToolCall] = field(default_factory=list)
    finish: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0
    discarded_tokens: int = 0
    served_model: str = ""
    fallback: str = ""
    _tokens_by_offset: list[tuple[int, TokenLogprob]] = field(default_factory=list)

    def add_logprobs(self, text_delta: str, entries: Sequence[TokenLogprob] | None) -> None:
        """Record the `entries` of a chunk whose content, `text_delta`, is about to be yielded."""
        if not text_delta or not entries:
            return
        # A chunk's entries can begin with the last reasoning tokens, which are not in `text_delta`.
        start = len(self.text)
        offset = start - max("".join(entry.token for entry in entries).rfind(text_delta), 0)
        for entry in entries:
            if offset + len(entry.token) > start:
                self._tokens_by_offset.append((min(offset, start + len(text_delta) - 1), entry))
            offset += len(entry.token)

    @property
    def has_reasoning(self) -> bool:
        """Whether the model reasoned, even if the server sent only a token count."""
        return bool(self.thinking_tokens or self.get_reasoning())

    @property
    def tool_call_length(self) -> int:
        """The number of characters in all tool calls."""
        return sum(len(call.name) + len(call.arguments) for call in self.tool_calls)

    def get_reasoning(self) -> str:
        """Return the reasoning from the separate field and from inline blocks."""
        inline_reasoning, _ = split_reasoning(self.text)
        return f"{self.reasoning}\n{inline_reasoning}".strip()

    def get_visible_text(self, stop_strings: Sequence[str]) -> VisibleText:
        """Remove the reasoning from `text`, then cut it at the first of `stop_strings`."""
        reasoning, text = split_reasoning(self.text)
        if reasoning or self.reasoning:
            text = text.lstrip()
        elif text.strip() == self.text.strip():
            text = self.text  # Leading whitespace separates a continuation from its prefill.
        # As in the local sampler, a stop string cannot match at index 0.
        indent = len(text) - len(text.lstrip())
        stop_indexes = [
            index for stop in stop_strings if (index := text.find(stop, max(indent, 1))) > 0
        ]
        return VisibleText(text[: min(stop_indexes, default=None)], bool(stop_indexes))

    def get_tokens(self, visible_text: str) -> list[TokenLogprob]:
        """Return the tokens that `visible_text` consists of; none if they cannot be located."""
        stripped_text = visible_text.strip()
        start = self._find_visible_start(stripped_text) if stripped_text else None
        if start is None:
            return []
        return [
            entry
            for offset, entry in self._tokens_by_offset
            if start < offset + len(entry.token)
            and offset < start + len(stripped_text)
            and not _CONTROL_TOKEN.fullmatch(entry.token)
        ]

    def _find_visible_start(self, visible_text: str) -> int | None:
        """Return the last occurrence's offset that only reasoning and whitespace precede."""
        for match in reversed(list(re.finditer(re.escape(visible_text), self.text))):
            _, preceding_text = split_reasoning(self.text[: match.start()])
            if not preceding_text.strip():
                return match.start()
        return None


def clamp_logprob(logprob: float | None) -> float:
    """Return `logprob` rounded, and within MIN_LOGPROB to 0."""
    if logprob is None or math.isnan(logprob):
        return MIN_LOGPROB
    return round(min(max(logprob, MIN_LOGPROB), 0.0), 4)


def score_options(
    options: Sequence[str], tokens: Sequence[TokenLogprob]
) -> tuple[tuple[float, ...], ...]:
    """Return each option's log-probability as the first of `tokens`.

    The result is empty unless the most likely first token is one of `options`.
    """
    alternatives = (tokens[0].top_logprobs or []) if tokens else []
    logprobs: dict[str, float] = {}
    for entry in sorted(alternatives, key=lambda entry: -clamp_logprob(entry.logprob)):
        logprobs.setdefault(entry.token.strip().casefold(), clamp_logprob(entry.logprob))
    if next(iter(logprobs), None) not in {option.casefold() for option in options}:
        return ()
    return tuple((logprobs.get(option.casefold(), MIN_LOGPROB),) for option in options)
