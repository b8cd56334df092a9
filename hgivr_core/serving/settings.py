"""The operator's settings of a server."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from hgivr_core.engine import CommaSeparated
from hgivr_core.errors import InputError, format_validation_error
from hgivr_core.models.names import Bits
from hgivr_core.serving.host_guard import parse_allowed_host

LOOPBACK_HOSTS = {"127.0.0.1", "localhost", "::1"}

_NameList = Annotated[tuple[str, ...], NoDecode, CommaSeparated]


class _Environment(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, hide_input_in_errors=True)

    gradio_server_name: str = ""
    gradio_server_port: int = Field(default=0, ge=0, le=65535)
    gradio_root_path: str = ""
    space_id: str = ""
    hgivr_models: _NameList = ()
    hgivr_reports: _NameList = ()
    hgivr_allow_hosts: _NameList = ()
    hgivr_base_url: str = ""
    hgivr_bits: int = 0
    hgivr_login: str = Field(default="", repr=False)


@dataclass(frozen=True)
class ServerSettings:
    """The settings of a server.

    Attributes:
        host: The address to listen on.
        port: The port; by default the first free one from 7860.
        models: The names of the models to offer. The first is loaded at start-up. If there are
            none, the default models for this hardware are offered.
        reports: The evaluation directories that visitors may open.
        base_url: The server of the remote models.
        bits: The width that local models are quantized to.
        detail: The page's default detail level.
        seed: The page's default seed.
        behind_proxy: Whether a proxy or a tunnel makes a loopback address public.
        on_spaces: Whether the server is a Hugging Face Space.
        allowed_hosts: Host names, besides loopback, under which a private site accepts requests.
        login: The user name and password that visitors must give.
    """

    host: str = "127.0.0.1"
    port: int | None = None
    models: tuple[str, ...] = ()
    reports: tuple[str, ...] = ()
    base_url: str | None = None
    bits: Bits | None = None
    detail: str = "auto"
    seed: int = 0
    behind_proxy: bool = False
    on_spaces: bool = False
    allowed_hosts: tuple[str, ...] = ()
    login: tuple[str, str] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        names = tuple(map(parse_allowed_host, self.allowed_hosts))
        object.__setattr__(self, "allowed_hosts", names)

    @classmethod
    def from_environment(cls, **overrides: Any) -> Self:
        """Read the settings from environment variables.

        Args:
            **overrides: Fields that override the environment, unless they are empty.

        Raises:
            InputError: A variable or an allowed host has an invalid value.
        """
        try:
            environment = _Environment()
        except ValidationError as error:
            name, _, problem = format_validation_error(error).partition(": ")
            raise InputError(f"Invalid {name.upper()} ({problem}); correct or unset it.") from None
        user, _, password = environment.hgivr_login.partition(":")
        if environment.hgivr_login and not (user and password):
            raise InputError("HGIVR_LOGIN is incomplete; write it as user:password.")
        on_spaces = bool(environment.space_id)
        environment_values: dict[str, Any] = {
            "host": environment.gradio_server_name or ("0.0.0.0" if on_spaces else None),
            "port": environment.gradio_server_port,
            "models": environment.hgivr_models,
            "reports": environment.hgivr_reports,
            "base_url": environment.hgivr_base_url,
            "bits": environment.hgivr_bits,
            "behind_proxy": on_spaces or bool(environment.gradio_root_path),
            "on_spaces": on_spaces,
            "allowed_hosts": environment.hgivr_allow_hosts,
            "login": (user, password) if user else None,
        }
        items = [*environment_values.items(), *overrides.items()]
        return cls(**{name: value for name, value in items if value})

    @property
    def public(self) -> bool:
        """Whether other people can reach the server, so that the public limits apply."""
        return self.behind_proxy or self.host not in LOOPBACK_HOSTS
