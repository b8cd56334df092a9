"""The backend for servers that implement OpenAI's chat completions API."""

import os
import re
from collections.abc import AsyncGenerator, Generator
from contextlib import AsyncExitStack, closing
from functools import partial
from http import HTTPStatus
from typing import Any

import openai

from hgivr_core.errors import InputError
from hgivr_core.media import EncodedImage
from hgivr_core.messages import ModelRequest
from hgivr_core.models.base import Abilities
from hgivr_core.models.remote.base import PartialResponse, RemoteModel, settings
from hgivr_core.models.remote.base.chat_chunks import CompletionChunk, apply_chunk
from hgivr_core.models.remote.base.chat_requests import format_messages, format_tools
from hgivr_core.models.remote.base.openai_errors import ErrorTranslator
from hgivr_core.models.remote.base.parsing import (
    CONTEXT_OVERFLOW,
    END_OF_STREAM,
    StreamError,
    decode_chunks,
    get_error_message,
    shorten_message,
)
from hgivr_core.models.remote.base.transport import (
    ProcessLocal,
    get_host,
    poll_items,
    run_coroutine,
    split_lines,
)
from hgivr_core.models.remote.providers import BY_HOST, BY_OWNER, Provider
from hgivr_core.models.spec import ModelSpec
from hgivr_core.models.urls import UntrustedUrl

OPENAI_URL = "https://api.openai.com/v1"
# Individual models reject some of these fields, although their provider accepts them.
OPTIONAL_FIELDS = ("temperature", "logprobs", "seed", "stream_options")
LENGTH_FIELDS = {"max_tokens", "max_completion_tokens"}
UNAVAILABLE_STATUSES = {
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
}
# OpenAI's error for a reasoning model that has spent all of `max_completion_tokens`.
_TOKEN_LIMIT_REACHED = re.compile(r"(max_\w*tokens|output limit) (was |is )?reached", re.IGNORECASE)
_TOKEN_LIMIT_TOO_LARGE = re.compile(r"max_\w*tokens\W+is too large", re.IGNORECASE)


def _build_isolated_headers(key: str) -> dict[str, Any]:
    """Return headers with `key` that omit everything the client reads from `OPENAI_*`."""
    custom_lines = os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n")
    custom_names = (line.partition(":")[0].strip() for line in custom_lines)
    names = ["OpenAI-Organization", "OpenAI-Project", *filter(None, custom_names)]
    omitted_headers = {name: openai.omit for name in names if name.lower() != "authorization"}
    return {**omitted_headers, "Authorization": f"Bearer {key}"}


class OpenAIModel(RemoteModel):
    """A model on an OpenAI-compatible server.

    Args:
        served_name: The server's name for the model.
        base_url: The API's URL. The default is `OPENAI_BASE_URL`, or else OpenAI's own.
    """

    def __init__(self, served_name: str, base_url: str | None) -> None:
        self.name = ModelSpec(f"openai:{served_name}").public_name
        self._served_name = served_name
        default_url = os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
        url = base_url or default_url
        self._host = get_host(url)
        hosted_provider = BY_HOST.get(self._host)
        is_untrusted = isinstance(base_url, UntrustedUrl) and not (
            hosted_provider and url.lower().startswith("https://")
        )
        is_default_host = self._host == get_host(default_url) and not is_untrusted
        self._provider = hosted_provider or Provider()
        # A service's key is sent only to that service, never to a URL from a form.
        key = "" if is_untrusted else os.environ.get(self._provider.key_variable, "")
        if not key and is_default_host:
            key = os.environ.get("OPENAI_API_KEY", "")
        if hosted_provider and not key and not is_untrusted:
            raise InputError(
                f"{self._host} needs a key; set {hosted_provider.key_variable}, "
                "or give your own server's address with --base-url."
            )
        self._errors = ErrorTranslator(
            host=self._host,
            served_name=served_name,
            key=key,
            key_variable=(hosted_provider or Provider()).key_variable,
            is_untrusted=is_untrusted,
        )
        self._client = ProcessLocal(
            partial(
                openai.AsyncOpenAI,
                base_url=url,
                api_key=key or "none",
                default_headers={} if is_default_host else _build_isolated_headers(key or "none"),
                # The watchdog bounds reads and retries together.
                timeout=openai.Timeout(None, connect=settings.CONNECT_TIMEOUT_SECONDS),
            )
        )
        self._owners_by_name = {} if hosted_provider else self._list_models()
        owners = [owner for owner in self._owners_by_name.values() if owner in BY_OWNER]
        self._provider = hosted_provider or (BY_OWNER[owners[0]] if owners else Provider())
        if self._provider.parses_reasoning:
            self._is_thinking_model = False  # Until a response contains reasoning.
        self._rejected_fields: set[str] = set()
        self.abilities = Abilities(
            prefill=self._provider.prefill is not None,
            logprobs=self._provider.top_logprobs > 0,
            tools=self._provider.tools,
            json_schema=self._provider.json_schema,
            max_images=self._provider.max_images,
            concurrent=True,
        )

    def check_name(self) -> None:
        if self._provider.enforces_names and self._served_name not in self._owners_by_name:
            raise InputError(
                f"The server at {self._host} has no model {self._served_name}; "
                f"choose from {shorten_message(', '.join(self._owners_by_name))}."
            )

    def _list_models(self) -> dict[str, str]:
        """Return each listed model's `owned_by`, or {} if the server has no model list."""
        timeout_seconds = settings.get_metadata_timeout_seconds()
        with self._errors.translate_errors():
            client = self._client.get().with_options(max_retries=0)
            try:
                model_list: Any = run_coroutine(
                    client.get("/models", cast_to=object), timeout_seconds
                )
                return {
                    str(entry.get("id")): str(entry.get("owned_by")) for entry in model_list["data"]
                }
            except openai.APIStatusError as error:
                # A server that is still starting must not be taken for one without a model list.
                if error.status_code in UNAVAILABLE_STATUSES:
                    raise
                return {}
            except (AttributeError, KeyError, TypeError, ValueError):
                return {}

    def _stream(
        self, request: ModelRequest, images: list[EncodedImage], draft: PartialResponse
    ) -> Generator[str, None, None]:
        lines = self._read_lines(self._client.get(), self._build_body(request, images), draft)
        with self._errors.translate_errors(), closing(poll_items(lines)) as polled_lines:
            try:
                for chunk in decode_chunks(polled_lines, CompletionChunk):
                    if chunk == END_OF_STREAM:
                        is_at_limit = draft.output_tokens >= request.max_tokens
                        draft.finish = draft.finish or ("length" if is_at_limit else "stop")
                    yield apply_chunk(chunk, draft) if isinstance(chunk, CompletionChunk) else ""
            except (openai.BadRequestError, StreamError) as error:
                if not _TOKEN_LIMIT_REACHED.search(str(error)):
                    raise
                draft.finish = "length"

    async def _read_lines(
        self, client: openai.AsyncOpenAI, body: dict[str, Any], draft: PartialResponse
    ) -> AsyncGenerator[bytes, None]:
        """Send `body`, and retry without each optional field that the model rejects."""
        rejected_fields = set(self._rejected_fields)
        messages = body.pop("messages")
        async with AsyncExitStack() as stack:
            while True:
                sent_body = _remove_fields(body, rejected_fields)
                response_context = client.chat.completions.with_streaming_response.create(
                    model=self._served_name, messages=messages, stream=True, extra_body=sent_body
                )
                try:
                    response = await stack.enter_async_context(response_context)
                    break
                except openai.APIStatusError as error:
                    if draft.thinking_budget and _exceeds_limit(error, sent_body):
                        # The thinking budget does not fit, so the server's lower limit applies.
                        body = {key: body[key] for key in body if key not in LENGTH_FIELDS}
                    elif fields := self._find_rejected_fields(error, sent_body):
                        rejected_fields |= fields
                    else:
                        raise
            self._rejected_fields |= rejected_fields
            if omitted_fields := sorted(rejected_fields - LENGTH_FIELDS):
                draft.fallback = f"The model refuses {', '.join(omitted_fields)}; sent without."
            async for line in split_lines(response.iter_bytes()):
                yield line

    def _find_rejected_fields(
        self, error: openai.APIStatusError, sent_body: dict[str, Any]
    ) -> set[str]:
        if isinstance(error, openai.PermissionDeniedError):
            # OpenAI's reasoning models answer a request for `logprobs` with status 403.
            return {"logprobs"} & sent_body.keys()
        message = get_error_message(error.body)
        if (
            not isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError)
            or _TOKEN_LIMIT_REACHED.search(message)
            or _exceeds_limit(error, sent_body)
        ):
            return set()
        parameters = {
            *self._provider.get_parameters(self.profile),
            *self._provider.usage_parameters,
        }
        # An error can name a conflict, such as `temperature` with `top_p`: keep `temperature`.
        for candidates in (parameters, {*OPTIONAL_FIELDS, "max_tokens"}):
            if named_fields := {
                name
                for name in candidates & sent_body.keys()
                if re.search(rf"(\b|_){name}\b", message)
            }:
                return named_fields
        return set()

    def _build_body(self, request: ModelRequest, images: list[EncodedImage]) -> dict[str, Any]:
        """Return the request body. It omits `stop`, which vLLM also applies to reasoning."""
        provider = self._provider
        body: dict[str, Any] = {
            "messages": format_messages(request, images, provider.tool_call_fields),
            provider.length_field: request.max_tokens,
            "temperature": min(request.temperature, provider.max_temperature),
            "stream_options": {"include_usage": True},
            **provider.get_parameters(self.profile),
        }
        if request.assistant_prefix:
            body |= provider.prefill or {}
        if request.tools:
            body["tools"] = format_tools(request.tools)
        if request.json_schema is not None:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "response", "schema": request.json_schema},
            }
        if provider.seed:
            body["seed"] = request.seed
        if provider.top_logprobs:
            body |= {
                "logprobs": True,
                "top_logprobs": provider.top_logprobs if request.options else 1,
            }
        if request.stop:
            body |= provider.usage_parameters
        return body


def _remove_fields(body: dict[str, Any], rejected_fields: set[str]) -> dict[str, Any]:
    """Return `body` without `rejected_fields`. A rejected `max_tokens` is renamed instead."""
    names = rejected_fields | ({"top_logprobs"} if "logprobs" in rejected_fields else set())
    remaining_fields = {name: value for name, value in body.items() if name not in names}
    if "max_tokens" in rejected_fields & body.keys():
        remaining_fields["max_completion_tokens"] = body["max_tokens"]
    return remaining_fields


def _exceeds_limit(error: openai.APIStatusError, sent_body: dict[str, Any]) -> bool:
    """Return whether `error` suggests that the token limit in `sent_body` is too large."""
    message = get_error_message(error.body)
    is_too_large = CONTEXT_OVERFLOW.search(message) or _TOKEN_LIMIT_TOO_LARGE.search(message)
    return bool(is_too_large and LENGTH_FIELDS & sent_body.keys())


MODEL = OpenAIModel
