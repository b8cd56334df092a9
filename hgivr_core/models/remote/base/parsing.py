"""Decodes the chunks and error bodies that servers send."""

import re
from collections.abc import Generator, Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import from_json

from hgivr_core.errors import ContextLengthError, InputError, ModelError, format_validation_error
from hgivr_core.models.remote.base.transport import MAX_LINE_BYTES

END_OF_STREAM = b"[DONE]"
MAX_MESSAGE_CHARACTERS = 240
# Servers have no common error code for a prompt that is too long.
CONTEXT_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum (model|allowed) length|max_model_len"
    r"|(prompt|input) is too long|input token count|input tokens exceed",
    re.IGNORECASE,
)
_SSE_METADATA_PREFIXES = (b":", b"event:", b"id:", b"retry:")


class StreamError(Exception):
    """An error that a server sent under HTTP status 200."""


def _discard_invalid(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    try:
        return handler(value)
    except ValidationError:
        return None


type Lenient[T] = Annotated[T | None, WrapValidator(_discard_invalid)]
"""A field that a response is complete without: an invalid value is read as None."""


class TokenLogprob(BaseModel):
    """A generated token, in the form that OpenAI and Ollama share."""

    token: str
    logprob: float | None = None
    top_logprobs: Lenient[list["TokenLogprob"]] = None


def decode_chunks[T: BaseModel](
    lines: Iterable[bytes | None], schema: type[T]
) -> Generator[T | bytes | None, None, None]:
    """Decode server-sent events, JSON Lines, or a body that is one JSON document.

    Args:
        lines: The lines of a response, with None as a heartbeat.
        schema: The type of a chunk.

    Yields:
        Each chunk, None for each line or heartbeat that completes none, and END_OF_STREAM if the
        server sends it.

    Raises:
        StreamError: A chunk reports an error.
        ValueError: The body is not JSON, or a chunk does not match `schema`.
    """
    buffer = b""
    for raw_line in lines:
        line = (raw_line or b"").strip().removeprefix(b"\xef\xbb\xbf")
        payload = line.removeprefix(b"data:").strip()
        if line.startswith(b"error:"):
            raise StreamError(line.removeprefix(b"error:").decode(errors="replace").strip())
        if payload == END_OF_STREAM:
            yield END_OF_STREAM
            break
        if not payload or line.startswith(_SSE_METADATA_PREFIXES):
            yield None
            continue
        buffer += payload
        try:
            document = from_json(buffer)
        except ValueError as error:
            # A document may continue on the next line.
            if not str(error).startswith("EOF") or len(buffer) > MAX_LINE_BYTES:
                raise ValueError("the body is not JSON") from error
            yield None
            continue
        buffer = b""
        for value in (document or [None]) if isinstance(document, list) else [document]:
            yield _validate_chunk(value, schema)
    if buffer:
        raise ValueError("the body ends inside a chunk")


def _validate_chunk[T: BaseModel](value: Any, schema: type[T]) -> T | None:
    if value is None:
        return None
    if not isinstance(value, dict):
        raise ValueError("a chunk is not a JSON object")
    if value.get("error") or "error" in (value.get("object"), value.get("type")):
        raise StreamError(get_error_message(value))
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        raise ValueError(format_validation_error(error)) from error


def get_error_message(body: Any) -> str:
    """Return the text in an error `body`, which can be a string, an object or an array."""
    if isinstance(body, list):
        return " ".join(map(get_error_message, body))
    if isinstance(body, dict):
        keys = ("message", "error", "detail", "loc", "msg")
        message = " ".join(get_error_message(body[key]) for key in keys if body.get(key))
        return message or get_error_message(body.get("code") or body.get("type"))
    return " ".join(str(body or "").split())


def shorten_message(message: str) -> str:
    """Return a server's `message` as a clause that fits inside a sentence."""
    return " ".join(message.split())[:MAX_MESSAGE_CHARACTERS].rstrip(".") or "no details"


def classify_error(server: str, message: str) -> InputError | ModelError:
    """Return the exception for an error `message` that was sent by `server`."""
    if CONTEXT_OVERFLOW.search(message):
        return ContextLengthError(
            f"{server} finds the prompt too long ({shorten_message(message)}); "
            "shorten the text or give fewer images."
        )
    return ModelError(f"{server} failed ({shorten_message(message)}); check its log and retry.")
