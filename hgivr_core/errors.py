"""Exception classes whose messages are shown to the user, and message formatting."""

import re

from pydantic import ValidationError


class HgivrError(Exception):
    """Base class of expected errors. The CLI prints the message and exits with `exit_status`."""

    exit_status = 1


class InputError(HgivrError, ValueError):
    """A file, question, name or option from the user is invalid."""

    exit_status = 2


class ContextLengthError(InputError):
    """A request exceeds the model's context length."""


class ModelError(HgivrError, RuntimeError):
    """A model, a tool or a server failed."""


def format_validation_error(error: ValidationError) -> str:
    """Return the first failure in `error`, such as "samples: input should be at least 1"."""
    failure = error.errors()[0]
    message = failure["msg"].removeprefix("Value error, ")
    field = ".".join(map(str, failure["loc"]))
    message = message[:1].lower() + message[1:]
    return f"{field}: {message}" if field else message


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in its singular or regular plural, such as "1,200 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def summarize_error(error: BaseException) -> str:
    """Return the first line of `error`, truncated to 200 characters, or else its class name."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(".") if lines else type(error).__name__


def redact_message(message: str) -> str:
    """Replace the URLs, server addresses and absolute paths in `message` with placeholders."""
    message = re.sub(r"(?<=server at )\S+|\bhttps?://\S+", "[address]", message)
    return re.sub(r"(?<![\w.])(?:[A-Za-z]:\\|~?/)[^\s/\\]+[/\\][^\s'\");]*", "[path]", message)
