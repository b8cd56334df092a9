"""The model interface, the backends that implement it, and the cache of loaded models."""

from hgivr_core.models.base import Abilities, Model
from hgivr_core.models.loading import load_model
from hgivr_core.models.model_cache import MODEL_CACHE, ModelCache
from hgivr_core.models.names import Bits
from hgivr_core.models.registry import BACKENDS
from hgivr_core.models.spec import ModelSpec

__all__ = [
    "BACKENDS",
    "MODEL_CACHE",
    "Abilities",
    "Model",
    "ModelCache",
    "ModelSpec",
    "get_model_name",
    "load_model",
    "resolve_model",
]


def get_model_name(model: Model | str | None) -> str:
    """Return the name that `model` has in traces, without loading it."""
    return model.name if isinstance(model, Model) else ModelSpec(model).public_name


def resolve_model(model: Model | ModelSpec | str | None, bits: Bits | None = None) -> Model:
    """Return `model` if it is loaded, or else get it from the shared cache.

    Args:
        model: A model, a specification, a name, or None for the default model.
        bits: The quantization for a model that is given by name.
    """
    if isinstance(model, Model):
        return model
    return MODEL_CACHE.load(model if isinstance(model, ModelSpec) else ModelSpec(model, bits=bits))
