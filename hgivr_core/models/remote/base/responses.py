"""Converts a complete draft to a response: finish reason, reasoning, tool calls and usage."""

from pathlib import PureWindowsPath
from typing import Literal

from pydantic import JsonValue, TypeAdapter, ValidationError

from hgivr_core.errors import ModelError
from hgivr_core.messages import ModelRequest, ModelResponse, TokenUsage, ToolCallPart
from hgivr_core.models.remote.base.parsing import shorten_message
from hgivr_core.models.remote.base.partial_response import (
    PartialResponse,
    clamp_logprob,
    score_options,
)
from hgivr_core.models.remote.base.placeholders import unescape_text

# For estimating how many of a response's tokens were reasoning.
MEAN_CHARACTERS_PER_TOKEN = 4

FinishReason = Literal["stop", "length", "loop", "tool_calls"]
# Any other finish reason, such as `abort`, `error` or `content_filter`, is a failure.
FINISH_REASONS: dict[str, FinishReason] = {
    **dict.fromkeys(
        ("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"), "stop"
    ),
    # Many servers report "stop" after a tool call, so the calls themselves decide.
    **dict.fromkeys(("tool_calls", "tool_use", "function_call"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "length"),
    "repetition": "loop",
}
_TOOL_ARGUMENTS = TypeAdapter(dict[str, JsonValue])


def is_truncated_by_reasoning(request: ModelRequest, draft: PartialResponse) -> bool:
    """Return whether reasoning, sent or hidden, left no content or only its first few tokens."""
    visible = draft.get_visible_text(request.stop)
    if visible.reached_stop or draft.tool_calls:
        return False
    if draft.finish == "length":
        # A token has at least one byte, so a shorter text did not reach `max_tokens` by itself.
        return len(visible.text.strip().encode()) < request.max_tokens
    return draft.has_reasoning and not visible.text.strip()


def build_response(request: ModelRequest, draft: PartialResponse, seconds: float) -> ModelResponse:
    """Return the response to `request` that `draft` holds.

    Args:
        request: The request, whose stop strings and options are applied.
        draft: A complete draft.
        seconds: The duration of the call.

    Raises:
        ModelError: A tool call has no name, or its arguments are not a JSON object.
    """
    visible = draft.get_visible_text(request.stop)
    tokens = draft.get_tokens(visible.text)
    thinking_tokens = min(_count_thinking_tokens(draft), draft.output_tokens)
    # A tool call follows the content, and therefore any stop string in it.
    tool_calls = () if visible.reached_stop else _parse_tool_calls(request, draft)
    finish = "stop" if visible.reached_stop else FINISH_REASONS[str(draft.finish)]
    return ModelResponse(
        content=unescape_text(visible.text),
        reasoning=unescape_text(draft.get_reasoning()),
        tool_calls=tool_calls,
        finish="tool_calls" if tool_calls and finish == "stop" else finish,
        tokens=tuple((entry.token, clamp_logprob(entry.logprob)) for entry in tokens),
        scores=score_options(request.options, tokens),
        usage=TokenUsage(
            input_tokens=draft.input_tokens,
            output_tokens=(draft.output_tokens or len(tokens)) + draft.discarded_tokens,
            thinking_tokens=thinking_tokens + draft.discarded_tokens,
        ),
        seconds=round(seconds, 3),
        fallback=draft.fallback,
        served_model=remove_path(draft.served_model),
    )


def _count_thinking_tokens(draft: PartialResponse) -> int:
    """Return the server's count or, if it sent none, an estimate from the content's length."""
    if draft.thinking_tokens or not (draft.has_reasoning or draft.thinking_budget):
        return draft.thinking_tokens
    visible_length = len(draft.get_visible_text(()).text) + draft.tool_call_length
    return max(draft.output_tokens - visible_length // MEAN_CHARACTERS_PER_TOKEN - 1, 0)


def _parse_tool_calls(request: ModelRequest, draft: PartialResponse) -> tuple[ToolCallPart, ...]:
    """Return the calls in `draft`, without a last one that the token limit truncated."""
    earlier_call_count = sum(
        isinstance(part, ToolCallPart) for message in request.messages for part in message.parts
    )
    tool_calls = []
    for number, call in enumerate(draft.tool_calls, start=earlier_call_count + 1):
        may_be_truncated = draft.finish == "length" and call is draft.tool_calls[-1]
        serialized_arguments = call.arguments.strip() or ("" if may_be_truncated else "{}")
        try:
            arguments = _TOOL_ARGUMENTS.validate_json(unescape_text(serialized_arguments))
        except ValidationError as error:
            if may_be_truncated:
                break
            raise ModelError(
                f"The model called the tool '{shorten_message(call.name)}' with arguments that "
                f"are not a JSON object ({shorten_message(call.arguments)}); retry."
            ) from error
        if not call.name:
            raise ModelError("The model sent a tool call without a name; check the server's log.")
        tool_calls.append(
            ToolCallPart(id=call.id or f"call_{number}", name=call.name, arguments=arguments)
        )
    return tuple(tool_calls)


def remove_path(model_name: str) -> str:
    """Return the last component of `model_name` if it is a path, and a Hub id unchanged."""
    name = model_name.strip()
    path = PureWindowsPath(name)  # Accepts both separators.
    is_path = path.anchor or name.startswith((".", "~")) or "\\" in name or path.suffix == ".gguf"
    return path.name if is_path else name
