"""The hook around every model, tool and media call of a run."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Protocol

from hgivr_core.engine.commands import Request
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.messages import ImageReference, ModelResponse, ToolResultItem
from hgivr_core.trace.events import BaseEvent, ModelCallEvent, ToolCallEvent

type CachedResult = ModelResponse | tuple[ToolResultItem, ...] | ModelCallEvent | ToolCallEvent


@dataclass(frozen=True)
class PendingCall:
    """A call that has not been executed yet.

    Attributes:
        place: Its position in the strategy, such as `3.1.0`, which is the same in every rerun.
        span: The id of the enclosing span.
        request: What the strategy asked for.
        cached_result: If middleware sets it, the call is recorded with it and not executed. An
            event is returned as it is, without being recorded again.
    """

    place: str
    span: int
    request: Request
    cached_result: CachedResult | None = None


type CallResult = ModelCallEvent | ToolCallEvent | tuple[ImageReference, ...]
type MiddlewareSteps = Generator[PendingCall | BaseEvent, Any, CallResult]


class CallMiddleware(Protocol):
    """Intercepts calls. Each run gets a shallow copy, so an instance can keep state for one run."""

    def intercept(self, call: PendingCall, media_context: MediaContext) -> MiddlewareSteps:
        """Handle one call, and return the result that the strategy receives.

        `result = yield call` passes the call, or a changed copy, to the next middleware and then
        to the executor. Yielding an event records it. Calls are batched across branches as usual.
        """
        ...
