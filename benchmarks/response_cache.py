"""Caches model responses and tool results, so that a rerun with other parameters is cheap."""

from collections.abc import MutableMapping
from dataclasses import dataclass, replace
from typing import Any

from hgivr_core.engine import MiddlewareSteps, PendingCall
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.engine.middleware import CallResult
from hgivr_core.messages import ModelRequest, ToolRequest
from hgivr_core.trace.events import ModelCallEvent, ToolCallEvent


@dataclass
class ResponseCache:
    """Middleware that answers a repeated greedy model call or tool call without executing it.

    Attributes:
        store: The results by key, such as a `shelve` file.
        model_name: A part of each key, so that models do not share responses.
    """

    store: MutableMapping[str, Any]
    model_name: str

    def intercept(self, call: PendingCall, media_context: MediaContext) -> MiddlewareSteps:
        """Attach the stored result to `call` if there is one, and store the call's result."""
        if (key := self._get_key(call)) is None:
            uncached_result: CallResult = yield call
            return uncached_result
        result: CallResult = yield replace(call, cached_result=self.store.get(key))
        if isinstance(result, ModelCallEvent):
            self.store[key] = result.reply
        elif isinstance(result, ToolCallEvent):
            self.store[key] = result.findings
        return result

    def _get_key(self, call: PendingCall) -> str | None:
        """Return None for a call that is not cached: a sampled one, or a media operation."""
        match call.request:
            case ToolRequest() | ModelRequest(temperature=0):
                return f"{self.model_name}/{call.request.compute_hash()}"
        return None
