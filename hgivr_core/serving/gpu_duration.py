"""Estimates the duration to request from ZeroGPU, and keeps a run within it.

ZeroGPU refuses a request for more than the visitor's remaining quota, and aborts a run that
exceeds its request. `spaces` multiplies the request by up to 1.5.
"""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from hgivr_core.answers import Question
from hgivr_core.engine import MiddlewareSteps, Options, PendingCall, Strategy
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.engine.middleware import CallResult
from hgivr_core.messages import ModelRequest
from hgivr_core.models.profile import ModelProfile

STARTUP_SECONDS = 5
FINAL_ANSWER_SECONDS = 5
MAX_SLOT_SECONDS = 60
# The time to encode the images and to give a short answer.
BASE_CALL_SECONDS = 3
TOKENS_PER_SECOND = 25
DEFAULT_RESPONSE_COUNT = 2
MIN_RESPONSE_TOKENS = 64


def estimate_run_seconds(
    strategy: Strategy, options: Options, question: Question, profile: ModelProfile
) -> float:
    """Return the GPU time of one run, without the worker's start-up.

    Args:
        strategy: Any strategy. One that is not known to be cheap gets the default estimate.
        options: Its options, including the budget.
        question: The question, whose answer type can call for a long response.
        profile: The main model's profile, which limits the length of a response.
    """
    limits = profile.token_limits
    response_count = min(_estimate_response_count(strategy, options), options.max_calls)
    token_count = response_count * limits.reasoning
    if question.answer_type == "long":
        token_count += limits.long_answer
    generation_seconds = min(token_count, options.max_tokens) / TOKENS_PER_SECOND
    return max(response_count, 1) * BASE_CALL_SECONDS + generation_seconds


def compute_slot_seconds(run_seconds: Iterable[float]) -> int:
    """Return the duration of one slot that holds runs with the estimates `run_seconds`."""
    total_seconds = STARTUP_SECONDS + math.ceil(sum(run_seconds)) + FINAL_ANSWER_SECONDS
    return min(total_seconds, MAX_SLOT_SECONDS)


def _estimate_response_count(strategy: Strategy, options: Options) -> float:
    """Return the run's output as a number of full-length reasoning responses."""
    # A strategy's own integer options count samples, rounds or steps.
    factors = [
        max(getattr(options, name) / field.default, 1)
        for name, field in type(options).model_fields.items()
        if field.annotation is int and field.default and name not in Options.model_fields
    ]
    if strategy.name == "direct":
        return 0 if options.style == "standard" else 1
    is_single_chain = strategy.continues and not factors
    return 1 if is_single_chain else DEFAULT_RESPONSE_COUNT * float(math.prod(factors))


@dataclass(frozen=True)
class DeadlineTokenLimit:
    """Middleware that lowers a call's `max_tokens` to what can be generated before `deadline`.

    The engine checks its deadline only between calls, and one long response can outlast the slot.
    """

    deadline: float

    def intercept(self, call: PendingCall, media_context: MediaContext) -> MiddlewareSteps:
        remaining_tokens = int((self.deadline - time.monotonic()) * TOKENS_PER_SECOND)
        max_tokens = max(remaining_tokens, MIN_RESPONSE_TOKENS)
        if isinstance(call.request, ModelRequest) and call.request.max_tokens > max_tokens:
            call = replace(call, request=call.request.replace(max_tokens=max_tokens))
        result: CallResult = yield call
        return result
