"""The adapters for SmolVLM2, and for Idefics3, whose architecture the first SmolVLM uses."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from hgivr_core.media import LONGEST_SIDE, Detail, EncodedImage
from hgivr_core.models.local.families.base import ModelFamily
from hgivr_core.models.profile import PixelBudget


class Idefics3Family(ModelFamily):
    """The processor scales any image to whole tiles, so its arguments set the detail level."""

    vision_input_names = ("pixel_values", "pixel_attention_mask")

    def compute_pixel_limit(
        self, images: Sequence[EncodedImage], detail: Detail, budget: PixelBudget
    ) -> int:
        return budget.max_image_pixels

    def prepare_images(
        self, images: Sequence[EncodedImage], detail: Detail, pixel_limit: int
    ) -> tuple[list[Any], dict[str, Any]]:
        decoded_images = [image.decode() for image in images]
        if detail == "high":
            return decoded_images, {}
        return decoded_images, {
            "size": {"longest_edge": LONGEST_SIDE["medium"]},
            "do_image_splitting": detail != "low",
        }


class SmolVLMFamily(Idefics3Family):
    """Tiles are encoded one at a time, which fits the CPU cache and allows cancellation."""

    supports_caching = True

    def split_vision_inputs(self, inputs: dict[str, Tensor]) -> list[dict[str, Tensor]]:
        [vision_inputs] = super().split_vision_inputs(inputs)
        tile_count = vision_inputs["pixel_values"].shape[1]  # [batch, tiles, channels, y, x]
        return [
            {name: tensor[:, index : index + 1] for name, tensor in vision_inputs.items()}
            for index in range(tile_count)
        ]
