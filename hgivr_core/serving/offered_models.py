"""The models that a site offers, and which of them a visitor's input selects."""

import os

from hgivr_core.errors import InputError
from hgivr_core.models import ModelSpec
from hgivr_core.models.names import DEFAULT_CPU_MODEL, SMALLEST_CPU_MODEL
from hgivr_core.models.urls import UntrustedUrl
from hgivr_core.serving.settings import ServerSettings


class OfferedModels:
    """The models in `settings`, or else the default models for this hardware.

    Attributes:
        specs: The models by label, the default first. Visitors see a label, so it holds no path.
    """

    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        specs = map(self._create_spec, settings.models or self._list_default_names())
        self.specs = {spec.public_name: spec for spec in specs}

    @property
    def default(self) -> ModelSpec:
        """The model that a request without a label selects."""
        return next(iter(self.specs.values()))

    def resolve_spec(self, label: str | None, base_url: str | None = None) -> ModelSpec:
        """Return the model that a visitor selected.

        Args:
            label: A key of `specs`, or blank for the default. A private site takes any model name.
            base_url: The server of a remote model, which only a private site takes.

        Raises:
            InputError: The site is public, and `label` is not offered or `base_url` is given.
        """
        label = (label or "").strip() or self.default.public_name
        if self._settings.public and (base_url or label not in self.specs):
            raise InputError(f"This site offers only {', '.join(self.specs)}; choose one of those.")
        return self._create_spec(self.specs[label].name if label in self.specs else label, base_url)

    def _create_spec(self, name: str | None, typed_url: str | None = None) -> ModelSpec:
        base_url = self._resolve_url(typed_url) if ModelSpec(name).is_remote else None
        return ModelSpec(name, base_url=base_url, bits=self._settings.bits)

    def _resolve_url(self, typed_url: str | None) -> str | None:
        """Return the operator's URL, or mark a different one so that it gets no API key."""
        if not (url := (typed_url or "").strip()):
            return self._settings.base_url
        environment_urls = map(os.getenv, ("OPENAI_BASE_URL", "OLLAMA_HOST"))
        for configured_url in (self._settings.base_url, *environment_urls):
            if configured_url and configured_url.rstrip("/") == url.rstrip("/"):
                return configured_url
        return UntrustedUrl(url)

    def _list_default_names(self) -> list[str]:
        from hgivr_core.models.remote.ollama import list_vision_models

        default_name = ModelSpec().resolved_name
        if self._settings.public:
            return [default_name]
        ollama_names = list_vision_models(self._settings.base_url)
        return [default_name, DEFAULT_CPU_MODEL, SMALLEST_CPU_MODEL, *ollama_names]
