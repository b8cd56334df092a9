"""Limits the pixels of a request, since a dynamic-resolution model's memory grows with them."""

import math
from collections.abc import Sequence

from PIL import Image

from hgivr_core.media import LONGEST_SIDE, Detail, EncodedImage
from hgivr_core.models.profile import PixelBudget


def compute_pixel_limit(images: Sequence[EncodedImage], detail: Detail, budget: PixelBudget) -> int:
    """Find the limit for each image that keeps a request within its pixel budget.

    Args:
        images: All images of the request.
        detail: The request's detail level, whose longest side applies first.
        budget: The model's limits for one image and for one request.

    Returns:
        The largest such limit, at most `budget.max_image_pixels`. Smaller images keep their size.
    """
    pixel_counts = sorted(
        math.prod(_compute_size(image, detail, budget.max_image_pixels)) for image in images
    )
    remaining_pixels = budget.max_request_pixels
    for index, pixel_count in enumerate(pixel_counts):
        pixel_limit = remaining_pixels // (len(pixel_counts) - index)
        if pixel_count > pixel_limit:
            return pixel_limit
        remaining_pixels -= pixel_count
    return budget.max_image_pixels


def resize_image(image: EncodedImage, detail: Detail, pixel_limit: int) -> Image.Image:
    """Decode an image at the size that a model receives.

    Args:
        image: The image to decode.
        detail: The detail level, which may limit the longest side.
        pixel_limit: The maximum of width times height.

    Returns:
        The image within both limits, with its aspect ratio kept. It is never enlarged.
    """
    size = _compute_size(image, detail, pixel_limit)
    return image.decode().resize(size, Image.Resampling.BICUBIC, reducing_gap=2.0)


def _compute_size(image: EncodedImage, detail: Detail, pixel_limit: int) -> tuple[int, int]:
    width, height = image.width, image.height
    side_scale = (LONGEST_SIDE[detail] or math.inf) / max(width, height)
    scale = min(side_scale, math.sqrt(pixel_limit / (width * height)), 1)
    # The epsilon keeps a side of exactly the limit from rounding down.
    return max(int(width * scale + 1e-6), 1), max(int(height * scale + 1e-6), 1)
