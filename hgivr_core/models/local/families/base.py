"""The generic adapter, which suits any image-text model of transformers."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from hgivr_core.media import Detail, EncodedImage
from hgivr_core.models.local.pixel_budget import compute_pixel_limit, resize_image
from hgivr_core.models.profile import PixelBudget


class ModelFamily:
    """How an architecture takes images. A subclass overrides what differs.

    Attributes:
        supports_caching: Whether tests show that the token tree reproduces the family's
            positions and masks. If not, the model runs through `generate`, and only
            `compute_pixel_limit` and `prepare_images` are used.
        vision_input_names: The processor outputs that the vision encoder reads.
    """

    supports_caching = False
    vision_input_names: tuple[str, ...] = ("pixel_values",)

    def compute_pixel_limit(
        self, images: Sequence[EncodedImage], detail: Detail, budget: PixelBudget
    ) -> int:
        """Return the maximum pixel count of each of a request's `images` at `detail`."""
        return compute_pixel_limit(images, detail, budget)

    def prepare_images(
        self, images: Sequence[EncodedImage], detail: Detail, pixel_limit: int
    ) -> tuple[list[Any], dict[str, Any]]:
        """Return the decoded `images`, and any processor arguments that apply `detail`."""
        return [resize_image(image, detail, pixel_limit) for image in images], {}

    def split_vision_inputs(self, inputs: dict[str, Tensor]) -> list[dict[str, Tensor]]:
        """Return the arguments of each `get_image_features` call for one image's `inputs`."""
        return [{name: inputs[name] for name in self.vision_input_names if name in inputs}]

    def merge_features(self, outputs: Sequence[Any]) -> dict[str, Any]:
        """Return the fields of one encoder output that holds all `outputs`, in order."""
        features = [tensor for output in outputs for tensor in output.pooler_output]
        is_stacked = isinstance(outputs[0].pooler_output, Tensor)
        return {"pooler_output": torch.stack(features) if is_stacked else features}

    def prefill(self, base_model: Any, inputs: dict[str, Any]) -> int:
        """Run `base_model` on `inputs`, and return the next position minus the token count."""
        base_model(**inputs)
        return 0
