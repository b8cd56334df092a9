"""The specification of a model: everything that is needed to load it."""

from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from hgivr_core.errors import InputError
from hgivr_core.models.names import Bits
from hgivr_core.models.registry import BACKENDS
from hgivr_core.models.urls import UntrustedUrl
from hgivr_core.utils.filesystem import expand_path


@dataclass(frozen=True)
class ModelSpec:
    """Identifies a model without loading it. Equal specifications share one loaded model.

    Attributes:
        name: A Hub id, a directory or `BACKEND:NAME`. None or a blank string selects the
            default model for this machine.
        base_url: The server of a remote model. A local model takes none.
        bits: The quantization of a local model's weights. It is set to None for a remote model.
    """

    name: str | None = None
    base_url: str | None = None
    bits: Bits | None = None
    # An UntrustedUrl equals the same plain string, and must not share the model that has a key.
    _has_untrusted_url: bool = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", (self.name or "").strip() or None)
        object.__setattr__(self, "base_url", self.base_url or None)
        object.__setattr__(self, "_has_untrusted_url", isinstance(self.base_url, UntrustedUrl))
        if self.is_remote:
            object.__setattr__(self, "bits", None)

    @property
    def backend(self) -> str | None:
        """The name of the remote backend, such as `ollama`, or None for a local model."""
        prefix, separator, _ = (self.name or "").partition(":")
        return prefix if separator and prefix in BACKENDS else None

    @property
    def is_remote(self) -> bool:
        """Whether a server runs the model."""
        return self.backend is not None

    @property
    def resolved_name(self) -> str:
        """`name`, or the default model's Hub id. Finding the default model imports torch."""
        if self.name is not None:
            return self.name
        from hgivr_core.models.local.hardware import get_default_model

        return get_default_model()

    @property
    def public_name(self) -> str:
        """The name for traces and pages, in which a directory or a served file has no path."""
        prefix = f"{self.backend}:" if self.is_remote else ""
        path = expand_path(self.resolved_name.removeprefix(prefix))
        if path.is_absolute() or (not prefix and path.is_dir()):
            return prefix + path.resolve().name
        if PureWindowsPath(path).is_absolute() or path.suffix == ".gguf":
            return prefix + PureWindowsPath(path).name
        return self.resolved_name

    def validate(self) -> None:
        """Raise an InputError if the fields contradict each other or `bits` is unsupported."""
        if self.is_remote and self.name == f"{self.backend}:":
            raise InputError(
                f"{self.name} names no model; put the server's name for it after the colon."
            )
        if self.base_url and not self.is_remote:
            raise InputError("A base URL needs a remote model; name it openai:NAME or ollama:NAME.")
        if self.bits not in {None, 4, 8}:
            raise InputError(f"Weights cannot be loaded in {self.bits} bits; choose 4 or 8.")
