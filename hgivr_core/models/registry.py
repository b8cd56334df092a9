"""The registry of remote backends. A model named `BACKEND:NAME` is created by that backend."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pkgutil import iter_modules

from hgivr_core.models import remote
from hgivr_core.models.base import Model
from hgivr_core.utils.registry import Registry

type Backend = Callable[[str, str | None], Model]
"""Creates a model from the server's name for it and a base URL. A model class is one."""

_SUPPORT_MODULES = {"base", "providers"}


def _create_model(module_name: str, served_name: str, base_url: str | None) -> Model:
    backend: Backend = import_module(f"{remote.__name__}.{module_name}").MODEL
    return backend(served_name, base_url)


def _discover_backends() -> dict[str, Backend]:
    """Return a backend for each module in `remote/`, which is imported on its first use."""
    return {
        module.name: partial(_create_model, module.name)
        for module in iter_modules(remote.__path__)
        if module.name not in _SUPPORT_MODULES
    }


BACKENDS: Registry[Backend] = Registry("backend", _discover_backends)
