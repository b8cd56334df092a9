"""The base class of server backends: concurrency, timeouts, thinking and failed responses."""

import time
from abc import abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from typing import Any, Self
from weakref import WeakKeyDictionary

from hgivr_core.errors import ModelError
from hgivr_core.media import LONGEST_SIDE, EncodedImage
from hgivr_core.messages import ModelRequest
from hgivr_core.models.base import (
    CompletedResponse,
    Model,
    ModelSession,
    ModelUpdate,
    ModelUpdates,
    TextDelta,
)
from hgivr_core.models.remote.base.parsing import shorten_message
from hgivr_core.models.remote.base.partial_response import PartialResponse
from hgivr_core.models.remote.base.placeholders import escape_request
from hgivr_core.models.remote.base.responses import (
    FINISH_REASONS,
    build_response,
    is_truncated_by_reasoning,
    remove_path,
)
from hgivr_core.models.remote.base.settings import get_max_requests
from hgivr_core.models.remote.base.transport import ProcessLocal
from hgivr_core.models.remote.base.watchdog import Watchdog
from hgivr_core.utils.concurrency import DaemonThreadExecutor, stream_updates

# Within every provider's limit, also for many images in one request.
MAX_IMAGE_SIDE = 2000
# Bounds the response of a server that ignores the token limit.
MAX_CHARACTERS_PER_TOKEN = 32

UpdateReporter = Callable[[ModelUpdate | None], None]


class RemoteModel(Model):
    """A model on a server. A subclass sets `name` and `abilities`, and implements `_stream`."""

    _host = ""
    """Identifies the server, whose queue all of its models share."""
    _is_thinking_model: bool | None = None
    """None until a response has shown whether the model reasons before it responds."""
    _executor: ProcessLocal[DaemonThreadExecutor]
    _served_models: WeakKeyDictionary[ModelSession, str]

    def __new__(cls, *_args: Any, **_kwargs: Any) -> Self:
        # Not in `__init__`, which a backend overrides without calling it.
        model = super().__new__(cls)
        model._executor = ProcessLocal(lambda: DaemonThreadExecutor(get_max_requests()))
        model._served_models = WeakKeyDictionary()
        return model

    @abstractmethod
    def _stream(
        self, request: ModelRequest, images: list[EncodedImage], draft: PartialResponse
    ) -> Generator[str, None, None]:
        """Send one request to the server.

        Args:
            request: The request. The caller applies `request.stop`.
            images: The image for each of `request.views`, resized for `request.detail`.
            draft: Receives everything but the text. `draft.finish` must be set at the end.

        Yields:
            The text as it arrives. The timeout and cancellation take effect at a yield, so
            yield "" while waiting.
        """

    def check_name(self) -> None:
        """Raise an InputError if the server is known not to serve this model. Sends no request."""

    def generate(self, requests: Sequence[ModelRequest], session: ModelSession) -> ModelUpdates:
        calls = [
            partial(
                self._execute_request, index, request, session, Watchdog(self._host or self.name)
            )
            for index, request in enumerate(requests)
        ]
        return stream_updates(calls, self._executor.get())

    def _execute_request(
        self,
        index: int,
        request: ModelRequest,
        session: ModelSession,
        watchdog: Watchdog,
        report: UpdateReporter,
    ) -> None:
        start_time = time.perf_counter()
        max_side = LONGEST_SIDE[request.detail] or MAX_IMAGE_SIDE
        images = [
            _downscale_image(session.images[view.picture], max_side) for view in request.views
        ]

        def report_text(text: str) -> None:
            report(TextDelta(index, text) if text else None)

        receive_draft = partial(self._receive_draft, escape_request(request), images)
        thinking_budget = request.max_thinking_tokens if self._is_thinking_model else 0
        draft = receive_draft(thinking_budget, watchdog, report_text)
        if not thinking_budget and self._needs_thinking_budget(request, draft):
            retry = receive_draft(
                request.max_thinking_tokens,
                Watchdog(self._host or self.name),
                report_text
                if is_truncated_by_reasoning(request, draft)
                else lambda _: report(None),
            )
            draft = self._select_draft(request, draft, retry)
        if draft.has_reasoning:
            self._is_thinking_model = True
        elif (
            self._is_thinking_model is None
            and draft.finish == "stop"
            and not request.assistant_prefix
        ):
            self._is_thinking_model = False
        self._check_draft(request, draft, session)
        response = build_response(request, draft, time.perf_counter() - start_time)
        report(CompletedResponse(index, response))

    def _receive_draft(
        self,
        request: ModelRequest,
        images: list[EncodedImage],
        thinking_budget: int,
        watchdog: Watchdog,
        report_text: Callable[[str], None],
    ) -> PartialResponse:
        draft = PartialResponse(thinking_budget=thinking_budget)
        extended_request = request.replace(max_tokens=request.max_tokens + thinking_budget)
        max_length = (request.max_tokens + request.max_thinking_tokens) * MAX_CHARACTERS_PER_TOKEN
        reasoning_length = 0
        tool_call_length = 0
        reached_stop = False
        report_text("")  # The run may have been stopped while this call was queued.
        watchdog.check_deadline(self.name)
        with closing(self._stream(extended_request, images, draft)) as text_deltas:
            for text_delta in text_deltas:
                draft.text += text_delta
                report_text("" if reached_stop else text_delta)
                new_text = text_delta + draft.reasoning[reasoning_length:]
                if new_text.strip() or draft.tool_call_length > tool_call_length:
                    watchdog.record_progress()
                reasoning_length = len(draft.reasoning)
                tool_call_length = draft.tool_call_length
                watchdog.check_deadline(self.name)
                self._normalize_finish(draft)
                if text_delta and request.stop:
                    reached_stop = draft.get_visible_text(request.stop).reached_stop
                if reached_stop and self._can_disconnect(request, draft):
                    draft.finish = "stop"
                    break
                if len(draft.text) + reasoning_length + tool_call_length > max_length:
                    draft.finish = "length"
                    break
        if draft.finish is None:
            raise ModelError(
                f"The response of {self.name} ended without a finish reason; "
                "check the server and retry."
            )
        self._normalize_finish(draft)
        watchdog.record_progress()
        return draft

    def _normalize_finish(self, draft: PartialResponse) -> None:
        if draft.finish is None:
            return
        if draft.finish.lower() not in FINISH_REASONS:
            raise ModelError(
                f"The response of {self.name} ended with the finish reason "
                f"'{shorten_message(draft.finish)}'; check the server's log and retry."
            )
        draft.finish = FINISH_REASONS[draft.finish.lower()]

    def _can_disconnect(self, request: ModelRequest, draft: PartialResponse) -> bool:
        """Return whether the token counts have arrived, and no reasoning block is open."""
        is_outside_reasoning = bool(request.assistant_prefix) or self._is_thinking_model is False
        return is_outside_reasoning and draft.input_tokens > 0

    def _needs_thinking_budget(self, request: ModelRequest, draft: PartialResponse) -> bool:
        if not request.max_thinking_tokens:
            return False
        if is_truncated_by_reasoning(request, draft):
            return True
        if draft.finish != "length":
            return False
        if draft.has_reasoning:
            return not draft.get_visible_text(request.stop).reached_stop
        # A chat template can open a reasoning block, which looks like content until it closes.
        expects_short_text = bool(request.options or request.stop) and not request.assistant_prefix
        return expects_short_text and self._is_thinking_model is None

    def _select_draft(
        self, request: ModelRequest, first: PartialResponse, retry: PartialResponse
    ) -> PartialResponse:
        """Return `retry`, unless it shows that `first` was content that reached its limit."""
        if not (
            is_truncated_by_reasoning(request, first) or first.has_reasoning or retry.has_reasoning
        ):
            self._is_thinking_model = self._is_thinking_model or False
            first.discarded_tokens = retry.output_tokens
            return first
        self._is_thinking_model = True
        retry.discarded_tokens = first.output_tokens
        notice = f"The model thinks first, so calls get {retry.thinking_budget} more tokens."
        retry.fallback = f"{notice} {retry.fallback}".strip()
        return retry

    def _check_draft(
        self, request: ModelRequest, draft: PartialResponse, session: ModelSession
    ) -> None:
        if is_truncated_by_reasoning(request, draft):
            raise ModelError(
                f"{self.name} did not respond within its thinking budget "
                f"(max_thinking_tokens={request.max_thinking_tokens}); raise that option."
            )
        visible = draft.get_visible_text(request.stop)
        # A model may have nothing to add to a prefill, unless the call requests an answer.
        is_continuation = (
            request.assistant_prefix and not request.options and request.purpose != "answer"
        )
        if not (
            visible.text.strip() or visible.reached_stop or draft.tool_calls or is_continuation
        ):
            raise ModelError(
                f"{self.name} sent an empty response; check the server's log and context length."
            )
        if name := remove_path(draft.served_model):
            first_name = self._served_models.setdefault(session, name)
            if name != first_name:
                raise ModelError(
                    f"The server behind {self.name} changed its model from {first_name} to {name} "
                    "during the run; serve one model and retry."
                )


@lru_cache(maxsize=32)
def _downscale_image(image: EncodedImage, max_side: int) -> EncodedImage:
    return image.downscale(max_side)
