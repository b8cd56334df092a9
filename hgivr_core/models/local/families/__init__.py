"""One adapter for each model architecture that needs special handling."""

from hgivr_core.models.local.families.base import ModelFamily
from hgivr_core.models.local.families.gemma import Gemma3Family
from hgivr_core.models.local.families.qwen import QwenVLFamily
from hgivr_core.models.local.families.smolvlm import Idefics3Family, SmolVLMFamily

__all__ = ["ModelFamily", "get_family"]

_FAMILIES_BY_MODEL_TYPE: dict[str, type[ModelFamily]] = {
    "gemma3": Gemma3Family,
    "idefics3": Idefics3Family,
    "qwen2_5_vl": QwenVLFamily,
    "qwen3_vl": QwenVLFamily,
    "smolvlm": SmolVLMFamily,
}


def get_family(model_type: str) -> ModelFamily:
    """Return the adapter for a config's `model_type`, or the generic one if it has none."""
    return _FAMILIES_BY_MODEL_TYPE.get(model_type, ModelFamily)()
