"""Reads the chunks of OpenAI's chat completions, as different servers write them."""

import json
from typing import Any

from pydantic import BaseModel

from hgivr_core.models.remote.base.parsing import Lenient, StreamError, TokenLogprob
from hgivr_core.models.remote.base.partial_response import PartialResponse, PartialToolCall


class _ContentPart(BaseModel):
    type: Lenient[str] = None
    text: str | None = None
    thinking: Lenient["str | list[_ContentPart]"] = None

    def get_reasoning(self) -> str:
        if isinstance(self.thinking, list):
            return "".join(part.text or "" for part in self.thinking)
        return self.thinking or self.text or ""


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _ToolCallDelta(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Message(BaseModel):
    content: str | _ContentPart | list[str | _ContentPart | None] | None = None
    tool_calls: list[_ToolCallDelta] | None = None
    refusal: Lenient[str] = None
    reasoning: Lenient[str] = None
    reasoning_content: Lenient[str] = None


class _Logprobs(BaseModel):
    content: list[TokenLogprob] | None = None


class _Choice(BaseModel):
    delta: _Message | None = None
    message: _Message | None = None
    """Replaces `delta` on a server that does not stream."""
    logprobs: Lenient[_Logprobs] = None
    finish_reason: str | None = None


class _TokenDetails(BaseModel):
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: Lenient[int] = None
    completion_tokens: Lenient[int] = None
    total_tokens: Lenient[int] = None
    completion_tokens_details: Lenient[_TokenDetails] = None


class _Timings(BaseModel):
    """llama.cpp's token counts."""

    cache_n: int = 0
    prompt_n: int
    predicted_n: int


class CompletionChunk(BaseModel):
    """One chunk of a streamed chat completion, or a whole completion."""

    model: Lenient[str] = None
    choices: list[_Choice | None] | None = None
    usage: Lenient[_Usage] = None
    timings: Lenient[_Timings] = None


def apply_chunk(chunk: CompletionChunk, draft: PartialResponse) -> str:
    """Copy the metadata of `chunk` into `draft`, and return the chunk's text.

    Raises:
        StreamError: The chunk holds the model's refusal to respond.
    """
    draft.served_model = chunk.model or draft.served_model
    _apply_usage(chunk, draft)
    choice = chunk.choices[0] if chunk.choices else None
    if choice is None:
        return ""
    draft.finish = choice.finish_reason or draft.finish
    # Some servers repeat the whole response in the last chunk's `message`.
    has_deltas = bool(draft.text or draft.tool_calls)
    message = choice.delta or (None if has_deltas else choice.message) or _Message()
    if message.refusal:
        raise StreamError("the model refused to respond")
    draft.reasoning += message.reasoning or message.reasoning_content or ""
    for tool_call_delta in message.tool_calls or ():
        _apply_tool_call_delta(tool_call_delta, draft.tool_calls)
    text = ""
    for part in message.content if isinstance(message.content, list) else [message.content]:
        if not isinstance(part, _ContentPart):
            text += part or ""
        elif part.type in {"thinking", "reasoning"}:
            draft.reasoning += part.get_reasoning()
        else:
            text += part.text or ""
    draft.add_logprobs(text, choice.logprobs.content if choice.logprobs else None)
    return text


def _apply_tool_call_delta(delta: _ToolCallDelta, calls: list[PartialToolCall]) -> None:
    """Append `delta` to the call that it continues, or add a new call.

    Gemini omits `index`, and some servers use one index for all calls, so a new `id` also
    starts a new call.
    """
    function = delta.function or _Function()
    call = next((call for call in reversed(calls) if delta.index in {None, call.index}), None)
    has_new_id = call is not None and bool(delta.id) and delta.id != call.id
    is_unidentified = delta.index is None and not delta.id
    if call is None or (function.name and (has_new_id or is_unidentified)):
        call = PartialToolCall(id=delta.id or "", index=delta.index)
        calls.append(call)
    call.name = call.name or function.name or ""
    arguments = function.arguments
    call.arguments += json.dumps(arguments) if isinstance(arguments, dict) else arguments or ""


def _apply_usage(chunk: CompletionChunk, draft: PartialResponse) -> None:
    """Copy the token counts, which are cumulative, from `chunk` into `draft`."""
    if usage := chunk.usage:
        draft.input_tokens = usage.prompt_tokens or draft.input_tokens
        completion_tokens = usage.completion_tokens or 0
        # Gemini counts hidden reasoning only in `total_tokens`.
        total_output_tokens = (usage.total_tokens or 0) - draft.input_tokens
        hidden_tokens = max(total_output_tokens - completion_tokens, 0) if draft.input_tokens else 0
        draft.output_tokens = completion_tokens + hidden_tokens or draft.output_tokens
        details = usage.completion_tokens_details or _TokenDetails()
        draft.thinking_tokens = details.reasoning_tokens or hidden_tokens
    elif timings := chunk.timings:
        draft.input_tokens = timings.cache_n + timings.prompt_n
        draft.output_tokens = timings.predicted_n
