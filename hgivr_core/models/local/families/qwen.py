"""The adapter for Qwen2.5-VL and Qwen3-VL."""

from collections.abc import Sequence
from typing import Any

from hgivr_core.models.local.families.base import ModelFamily


class QwenVLFamily(ModelFamily):
    """Images have a dynamic resolution, and take fewer rotary positions than tokens."""

    supports_caching = True
    vision_input_names = ("pixel_values", "image_grid_thw")

    def merge_features(self, outputs: Sequence[Any]) -> dict[str, Any]:
        fields = super().merge_features(outputs)
        # Qwen3-VL also adds intermediate encoder features to its first decoder layers.
        if "deepstack_features" in outputs[0]:
            levels = zip(*(output.deepstack_features for output in outputs), strict=True)
            fields["deepstack_features"] = [
                [tensor for tensors in level for tensor in tensors] for level in levels
            ]
        return fields

    def prefill(self, base_model: Any, inputs: dict[str, Any]) -> int:
        # The forward pass stores its position offset here, and would reuse an earlier one.
        base_model.rope_deltas = None
        base_model(**inputs)
        return 0 if base_model.rope_deltas is None else int(base_model.rope_deltas)
