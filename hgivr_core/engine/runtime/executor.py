"""Executes batches of calls. It is the only module that calls models, tools and decoders."""

import hashlib
import json
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from hgivr_core.engine.middleware import CallResult, PendingCall
from hgivr_core.engine.run import Run
from hgivr_core.engine.runtime.budget import Budget, BudgetExhaustedError
from hgivr_core.engine.runtime.request_adapter import FallbackPrompts, adapt_request, shrink_request
from hgivr_core.engine.task import Task
from hgivr_core.errors import ContextLengthError, InputError
from hgivr_core.messages import (
    ImageReference,
    MediaRequest,
    ModelRequest,
    ModelResponse,
    ModelRole,
    ToolRequest,
)
from hgivr_core.models.base import CompletedResponse, Model, ModelSession, TextDelta
from hgivr_core.tools import TOOLS
from hgivr_core.trace.codes import NoticeCode
from hgivr_core.trace.events import (
    BaseEvent,
    ModelCallEvent,
    NoticeEvent,
    ProgressEvent,
    TokenEvent,
    ToolCallEvent,
)
from hgivr_core.utils.concurrency import DaemonThreadExecutor, get_compute_executor, stream_updates

type Events[T] = Generator[BaseEvent, None, T]

_TRUNCATION_NOTICES: dict[str, tuple[NoticeCode, str]] = {
    "length": ("length_limit", "The reply reached its length limit."),
    "loop": ("repetition", "The reply began to repeat itself and was stopped."),
}


@dataclass
class _ModelCall:
    pending: PendingCall
    request: ModelRequest
    """The request as it is sent, after fallbacks and with its seed and token limit."""
    request_hash: str
    started_at: float
    event: ModelCallEvent | None = None

    def create_token_event(self, text: str) -> TokenEvent:
        pending, purpose = self.pending, self.request.purpose
        return TokenEvent(span=pending.span, place=pending.place, purpose=purpose, text=text)


@dataclass
class CallExecutor:
    """Executes the calls of one run. `clock` returns the seconds since its start."""

    task: Task
    run: Run
    models: Mapping[ModelRole, Model]
    budget: Budget
    fallback_prompts: FallbackPrompts
    clock: Callable[[], float]

    def __post_init__(self) -> None:
        self._session = ModelSession(self.run.media_context.pictures)
        self._tools = {**TOOLS, **{tool.name: tool for tool in self.task.tools}}

    def execute_batch(
        self, batch: Sequence[PendingCall]
    ) -> Events[list[CallResult | BudgetExhaustedError]]:
        """Return a result for each call in `batch`, or an error if the budget does not cover it."""
        results: dict[int, CallResult | None] = {}
        model_calls: dict[int, _ModelCall] = {}
        for index, pending in enumerate(batch):
            if isinstance(pending.cached_result, ModelCallEvent | ToolCallEvent):
                results[index] = pending.cached_result
            elif isinstance(request := pending.request, ModelRequest):
                model_calls[index] = yield from self._prepare_model_call(pending, request)
            elif isinstance(request, ToolRequest):
                results[index] = yield from self._call_tool(pending, request)
            else:
                results[index] = yield from self._load_images(request)
        yield from self._call_models(list(model_calls.values()))
        results |= {index: call.event for index, call in model_calls.items()}
        return [results[index] or BudgetExhaustedError() for index in range(len(batch))]

    def _prepare_model_call(
        self, pending: PendingCall, request: ModelRequest
    ) -> Events[_ModelCall]:
        request = request.replace(seed=derive_seed(self.task, pending.place))
        abilities = self.models[request.role].abilities
        adapted, notices = adapt_request(request, abilities, self.run, self.fallback_prompts)
        for notice in notices:
            yield notice.replace(span=pending.span)
        return _ModelCall(pending, adapted, request.compute_hash(), self.clock())

    def _call_models(self, calls: Sequence[_ModelCall]) -> Events[None]:
        calls_by_role: dict[ModelRole, list[_ModelCall]] = {}
        allowed = self.budget.limit_requests([call.request for call in calls])
        for call, request in zip(calls, allowed, strict=False):
            call.request = request
            if isinstance(call.pending.cached_result, ModelResponse):
                yield from self._record_response(call, call.pending.cached_result)
            else:
                calls_by_role.setdefault(request.role, []).append(call)
        for role, role_calls in calls_by_role.items():
            for call in role_calls:
                yield call.create_token_event(call.request.lead)
            yield from self._generate_within_context(self.models[role], role_calls)

    def _generate_within_context(self, model: Model, calls: Sequence[_ModelCall]) -> Events[None]:
        """After an overflow, repeat each unfinished call alone, and shrink only one that fails."""
        try:
            yield from self._generate(model, calls)
            return
        except ContextLengthError:
            if len(calls) == 1:
                if (shrunk := shrink_request(calls[0].request)) is None:
                    raise
                calls[0].request, notice = shrunk
                yield notice.replace(span=calls[0].pending.span)
        for call in calls:
            if call.event is None:
                yield from self._generate_within_context(model, [call])

    def _generate(self, model: Model, calls: Sequence[_ModelCall]) -> Events[None]:
        with closing(model.generate([call.request for call in calls], self._session)) as updates:
            for update in updates:
                if isinstance(update, TextDelta):
                    yield calls[update.index].create_token_event(update.text)
                elif isinstance(update, CompletedResponse):
                    yield from self._record_response(calls[update.index], update.response)
                else:
                    yield update or ProgressEvent()

    def _record_response(self, call: _ModelCall, response: ModelResponse) -> Events[None]:
        self.budget.add_usage(response.usage)
        span = call.pending.span
        call.event = ModelCallEvent(
            span=span,
            place=call.pending.place,
            started_at=call.started_at,
            model=self.models[call.request.role].name,
            request_hash=call.request_hash,
            request=call.request,
            reply=response,
        )
        yield call.event
        if response.fallback:
            yield NoticeEvent(
                span=span, topic="fallback", code="backend_change", text=response.fallback
            )
        if response.finish in _TRUNCATION_NOTICES:
            code, text = _TRUNCATION_NOTICES[response.finish]
            yield NoticeEvent(span=span, topic="cut off", code=code, text=text)

    def _call_tool(self, pending: PendingCall, request: ToolRequest) -> Events[ToolCallEvent]:
        started_at, findings = self.clock(), pending.cached_result
        if not isinstance(findings, tuple):
            if (tool := self._tools.get(request.tool)) is None:
                raise InputError(
                    f"Unknown tool {request.tool!r}; choose from {', '.join(self._tools)}."
                )
            image = self.run.media_context.pictures.get(request.picture or "")
            findings = yield from _compute_in_background(
                lambda report: tuple(tool.call(request.arguments, image, report)),
                get_compute_executor(),
            )
        event = ToolCallEvent(
            span=pending.span,
            place=pending.place,
            started_at=started_at,
            request=request,
            findings=findings,
            seconds=round(self.clock() - started_at, 3),
        )
        yield event
        return event

    def _load_images(self, request: MediaRequest) -> Events[tuple[ImageReference, ...]]:
        load_images = self.run.media_context.load_images
        return _compute_in_background(lambda _: load_images(request), DaemonThreadExecutor(1))


def _compute_in_background[T](
    compute: Callable[[Callable[[Any], None]], tuple[T, ...]], executor: Executor
) -> Events[tuple[T, ...]]:
    """Run `compute` on `executor`, and yield its progress and heartbeats until it returns."""
    result: tuple[T, ...] = ()
    with closing(stream_updates([lambda report: report(compute(report))], executor)) as updates:
        for update in updates:
            if isinstance(update, tuple):
                result = update
            else:
                yield update or ProgressEvent()
    return result


def derive_seed(task: Task, place: str) -> int:
    """Return a 31-bit seed, which every server accepts, for the call at `place`.

    The question and the media are included, so that the questions of an evaluation draw
    independent numbers. The strategy is not, so that strategies compare on the same numbers.
    """
    question, media = task.question, task.media
    media_ids = [media.digest, *(image.id for image in media.images)]
    inputs = [task.seed, place, question.text, question.choices, question.context, media_ids]
    return int.from_bytes(hashlib.sha256(json.dumps(inputs).encode()).digest()[:4]) >> 1
