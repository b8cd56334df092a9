"""Translates the errors of the OpenAI client into messages for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx2
import openai

from hgivr_core.errors import InputError, ModelError
from hgivr_core.models.remote.base import settings
from hgivr_core.models.remote.base.parsing import (
    StreamError,
    classify_error,
    get_error_message,
    shorten_message,
)


@dataclass(frozen=True)
class ErrorTranslator:
    """The facts about a connection that its error messages need.

    Attributes:
        host: The server's host and port.
        served_name: The server's name for the model.
        key: The API key, which is redacted from every message.
        key_variable: The environment variable that the key is read from.
        is_untrusted: Whether the URL came from a form, so that no key was sent.
    """

    host: str
    served_name: str
    key: str = field(repr=False)
    key_variable: str
    is_untrusted: bool

    def _redact_key(self, message: str) -> str:
        return message.replace(self.key, "[key]") if self.key else message

    def _describe_denial(self, error: openai.APIStatusError) -> str:
        if self.is_untrusted:
            return (
                "requires a key, and none is sent to an address typed in the form; "
                "restart with `hgivr serve --base-url URL`."
            )
        if isinstance(error, openai.AuthenticationError):
            return f"refused the key; set {self.key_variable} to a valid one."
        reason = shorten_message(self._redact_key(get_error_message(error.body)))
        return f"denied access ({reason}); check the permissions of the key in {self.key_variable}."

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Raise an InputError or a ModelError in place of a client or stream error."""
        server = f"The server at {self.host}"
        try:
            yield
        except TimeoutError as error:
            raise ModelError(
                f"{server} stopped answering (no model list in "
                f"{settings.get_metadata_timeout_seconds():g} s); check its load and retry."
            ) from error
        except (openai.APIConnectionError, httpx2.HTTPError, OSError) as error:
            raise ModelError(
                f"{server} cannot be reached or dropped the connection; "
                "start it or check the base URL."
            ) from error
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise ModelError(f"{server} {self._describe_denial(error)}") from error
        except openai.NotFoundError as error:
            raise InputError(
                f"{server} has no model {self.served_name}; "
                "check the name, and that the base URL ends in /v1."
            ) from error
        except openai.RateLimitError as error:
            raise ModelError(f"{server} is limiting requests; wait, or check the quota.") from error
        except openai.APIError as error:
            message = get_error_message(error.body) or error.message
            raise classify_error(server, self._redact_key(message)) from error
        except StreamError as error:
            raise classify_error(server, self._redact_key(str(error))) from error
        except ValueError as error:
            reason = shorten_message(self._redact_key(str(error)))
            raise ModelError(
                f"{server} sent no chat completion ({reason}); check the base URL."
            ) from error
