"""Counts a run's calls and tokens against its options."""

from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.engine.strategy import Options
from hgivr_core.messages import ModelRequest, TokenUsage

# Until the run has an answer, this much of the budget is reserved for requesting one.
RESERVED_CALLS, RESERVED_TOKENS = 1, 16


class BudgetExhaustedError(Exception):
    """The run has no calls, tokens or time left for a call."""


@dataclass
class Budget:
    """What a run has used. `output_tokens` includes thinking, which has its own limit."""

    options: Options
    has_answer: bool = False
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0

    def add_usage(self, usage: TokenUsage) -> None:
        """Count one model call."""
        self.calls += 1
        self.input_tokens += usage.input_tokens
        self.output_tokens += usage.output_tokens
        self.thinking_tokens += usage.thinking_tokens

    def limit_requests(self, requests: Sequence[ModelRequest]) -> list[ModelRequest]:
        """Return as many of the first `requests` as the budget allows, with their token limits."""
        call_count = self.options.max_calls - self.calls
        token_count = self.options.max_tokens - (self.output_tokens - self.thinking_tokens)
        if not self.has_answer and all(request.purpose != "answer" for request in requests):
            call_count, token_count = call_count - RESERVED_CALLS, token_count - RESERVED_TOKENS
        allowed = requests[: max(min(call_count, token_count), 0)]
        return [
            request.replace(
                max_tokens=min(request.max_tokens, token_count // len(allowed)),
                max_thinking_tokens=self.options.max_thinking_tokens,
            )
            for request in allowed
        ]
