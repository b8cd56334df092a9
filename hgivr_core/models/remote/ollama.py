"""The backend for Ollama's native API. Its OpenAI API drops images when the context is full."""

import asyncio
import json
import os
from collections.abc import AsyncGenerator, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel

from hgivr_core.errors import InputError, ModelError, summarize_error
from hgivr_core.media import EncodedImage
from hgivr_core.messages import ModelRequest
from hgivr_core.models.base import Abilities
from hgivr_core.models.remote.base import PartialResponse, RemoteModel, settings
from hgivr_core.models.remote.base.chat_requests import format_tools
from hgivr_core.models.remote.base.ollama_chat import ChatChunk, apply_chunk, format_messages
from hgivr_core.models.remote.base.parsing import (
    Lenient,
    StreamError,
    classify_error,
    decode_chunks,
    get_error_message,
)
from hgivr_core.models.remote.base.transport import (
    ProcessLocal,
    get_host,
    poll_items,
    run_coroutine,
    split_lines,
)

CLOUD_URL = "https://ollama.com"
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 11434
DISCOVERY_TIMEOUT_SECONDS = 3.0
SINGLE_IMAGE_FAMILIES = {"mllama"}
MAX_TOP_LOGPROBS = 20
MIN_CONTEXT_LENGTH = 8192
# Upper estimates: tiling models use about 1,100 tokens an image, and Qwen one per 28x28 pixels.
MIN_IMAGE_TOKENS = 1200
PIXELS_PER_TOKEN = 28 * 28
BYTES_PER_TOKEN = 2


class _ModelDescription(BaseModel):
    capabilities: list[str] | None = None
    model_info: Lenient[dict[str, Any]] = None


class _ListedModel(BaseModel):
    model: str


class _ModelList(BaseModel):
    models: list[_ListedModel]


class OllamaModel(RemoteModel):
    """A model on an Ollama server.

    Args:
        served_name: The model's name in Ollama.
        base_url: The server's URL. The default is `OLLAMA_HOST`, or else the local server.
    """

    def __init__(self, served_name: str, base_url: str | None) -> None:
        self.name = f"ollama:{served_name}"
        self._served_name = served_name
        self._host = get_host(_resolve_url(base_url))
        self._client = ProcessLocal(partial(_create_client, base_url))
        timeout_seconds = settings.get_metadata_timeout_seconds()
        with _translate_errors(served_name):
            description = run_coroutine(
                _describe_model(self._client.get(), served_name), timeout_seconds
            )
        capabilities = description.capabilities or ()
        if "vision" not in capabilities:
            raise InputError(
                f"{served_name} does not accept images; choose one of Ollama's vision models."
            )
        model_info = description.model_info or {}
        family = str(model_info.get("general.architecture"))
        max_length = model_info.get(f"{family}.context_length")
        self._max_context_length = max_length if isinstance(max_length, int) else None
        self._context_length = MIN_CONTEXT_LENGTH
        self._supports_thinking = "thinking" in capabilities
        self._is_thinking_model = None if self._supports_thinking else False
        self.abilities = Abilities(
            logprobs=True,
            tools="tools" in capabilities,
            json_schema=True,
            max_images=1 if family in SINGLE_IMAGE_FAMILIES else None,
            concurrent=True,
        )

    def _stream(
        self, request: ModelRequest, images: list[EncodedImage], draft: PartialResponse
    ) -> Generator[str, None, None]:
        body = self._build_body(request, images)
        with (
            _translate_errors(self._served_name),
            closing(poll_items(_read_lines(self._client.get(), body))) as lines,
        ):
            for chunk in decode_chunks(lines, ChatChunk):
                yield apply_chunk(chunk, draft) if isinstance(chunk, ChatChunk) else ""

    def _build_body(self, request: ModelRequest, images: list[EncodedImage]) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._served_name,
            "messages": format_messages(request, images),
            "logprobs": True,
            "top_logprobs": MAX_TOP_LOGPROBS if request.options else 0,
            "truncate": False,
            "shift": False,
        }
        if request.tools:
            body["tools"] = format_tools(request.tools)
        if request.json_schema is not None:
            body["format"] = request.json_schema
        if self._supports_thinking:
            body["think"] = self.profile.chat_template_arguments.get("enable_thinking", False)
        body["options"] = {
            "num_ctx": self._grow_context(_estimate_token_count(body, images) + request.max_tokens),
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "repeat_penalty": 1.0,
            **settings.get_sampling_parameters(self.profile),
        }
        return body

    def _grow_context(self, token_count: int) -> int:
        """Return a context length for `token_count`.

        It only grows, in powers of two, because each new length makes Ollama reload the model.
        """
        self._context_length = max(self._context_length, 1 << token_count.bit_length())
        return min(self._context_length, self._max_context_length or self._context_length)


def _estimate_token_count(body: dict[str, Any], images: list[EncodedImage]) -> int:
    """Return an upper estimate of the prompt's length: all messages, tools and images."""
    messages = [{**message, "images": None} for message in body["messages"]]
    text = json.dumps([messages, body.get("tools")], ensure_ascii=False)
    image_tokens = sum(
        max(image.width * image.height // PIXELS_PER_TOKEN, MIN_IMAGE_TOKENS) for image in images
    )
    return len(text.encode()) // BYTES_PER_TOKEN + image_tokens


def list_vision_models(base_url: str | None = None) -> list[str]:
    """Return the vision models at `base_url` as `ollama:NAME`, or [] if no server responds."""

    async def list_models() -> list[str]:
        async with _create_client(base_url) as client:
            response = (await client.get("/api/tags")).raise_for_status()
            names = [entry.model for entry in _ModelList.model_validate_json(response.text).models]
            descriptions = await asyncio.gather(*(_describe_model(client, name) for name in names))
        return [
            f"ollama:{name}"
            for name, description in zip(names, descriptions, strict=True)
            if "vision" in (description.capabilities or ())
        ]

    try:
        with _translate_errors(""):
            return run_coroutine(list_models(), DISCOVERY_TIMEOUT_SECONDS)
    except (ModelError, InputError):
        return []


async def _describe_model(client: httpx2.AsyncClient, name: str) -> _ModelDescription:
    response = await client.post("/api/show", json={"model": name})
    return _ModelDescription.model_validate_json(response.raise_for_status().text)


async def _read_lines(
    client: httpx2.AsyncClient, body: dict[str, Any]
) -> AsyncGenerator[bytes, None]:
    async with client.stream("POST", "/api/chat", json=body) as response:
        if not response.is_success:
            await response.aread()
            response.raise_for_status()
        async for line in split_lines(response.aiter_bytes()):
            yield line


def _resolve_url(base_url: str | None) -> str:
    """Complete `base_url` as Ollama does: without a scheme, the host and port are optional."""
    address = (base_url or os.environ.get("OLLAMA_HOST", "")).strip()
    address = address.rstrip("/").removesuffix("/v1")
    if "://" in address:
        return address
    if not address or address.startswith(":"):
        address = DEFAULT_HOST + address
    get_host(f"http://{address}")  # Raises InputError for an invalid host or port.
    parts = urlsplit(f"http://{address}")
    location = parts.netloc if parts.port else f"{parts.netloc}:{DEFAULT_PORT}"
    return parts._replace(netloc=location).geturl()


def _create_client(base_url: str | None) -> httpx2.AsyncClient:
    url = _resolve_url(base_url)
    key = os.environ.get("OLLAMA_API_KEY")
    # The key is sent only to the configured server and to Ollama's cloud.
    is_trusted = base_url in {None, "", os.environ.get("OLLAMA_HOST")} or url == CLOUD_URL
    token = key if is_trusted else "none"
    return httpx2.AsyncClient(
        base_url=url,
        headers={"Authorization": f"Bearer {token}"} if token else {},
        # The watchdog bounds reads.
        timeout=httpx2.Timeout(None, connect=settings.CONNECT_TIMEOUT_SECONDS),
        limits=httpx2.Limits(max_connections=None),
        follow_redirects=True,
    )


@contextmanager
def _translate_errors(served_name: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise ModelError(
            "Ollama stopped answering (no model description in "
            f"{settings.get_metadata_timeout_seconds():g} s); check its load and retry."
        ) from error
    except httpx2.HTTPStatusError as error:
        response = error.response
        if response.status_code == httpx2.codes.NOT_FOUND:
            raise InputError(
                f"Ollama has no {served_name}; run `ollama pull {served_name}`."
            ) from error
        try:
            message = get_error_message(response.json())
        except ValueError:
            message = response.text
        raise classify_error("Ollama", message or f"status {response.status_code}") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise ModelError(
            "Ollama cannot be reached; start it with `ollama serve`, or give its address "
            "with --base-url."
        ) from error
    except StreamError as error:
        raise classify_error("Ollama", str(error)) from error
    except ValueError as error:
        raise ModelError(
            f"Ollama sent an invalid response ({summarize_error(error)}); check the base URL."
        ) from error


MODEL = OllamaModel
