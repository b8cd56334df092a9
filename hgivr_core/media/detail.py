"""Detail levels: the image resolution and the frame count that a model receives."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from hgivr_core.media.image import EncodedImage

Detail = Literal["low", "medium", "high"]
DetailChoice = Literal["auto", "low", "medium", "high"]

LONGEST_SIDE: dict[Detail, int | None] = {"low": 512, "medium": 1024, "high": None}
FRAME_COUNT: dict[Detail, int] = {"low": 4, "medium": 8, "high": 16}

MAX_ICON_SIDE = 256
# In text and line art most neighboring pixels are equal, and some differ sharply.
MAX_FLAT_GRADIENT = 3
MIN_EDGE_GRADIENT = 40
GRAPHIC_FLAT_FRACTION = 0.6
GRAPHIC_EDGE_FRACTION = 0.004
DENSE_EDGE_FRACTION = 0.012
# A mostly blank page has too few edges to count as a graphic.
SPARSE_FLAT_FRACTION = 0.97


class _Texture(NamedTuple):
    flat_fraction: float
    edge_fraction: float


def estimate_required_detail(image: EncodedImage) -> Detail:
    """Return the lowest detail level at which `image` is likely to be legible."""
    side = max(image.width, image.height)
    if side <= MAX_ICON_SIDE:
        return "low"
    texture = _measure_texture(image)
    if is_graphic(image):
        is_dense = texture.edge_fraction >= DENSE_EDGE_FRACTION
        return "high" if side > 1024 or (side > 512 and is_dense) else "medium"
    if side <= 1024:
        return "low"
    is_sparse_page = texture.flat_fraction >= SPARSE_FLAT_FRACTION and texture.edge_fraction > 0
    return "high" if is_sparse_page else "medium"


def is_graphic(image: EncodedImage) -> bool:
    """Return whether `image` is a chart, a diagram or a page, rather than a photograph."""
    flat_fraction, edge_fraction = _measure_texture(image)
    return flat_fraction >= GRAPHIC_FLAT_FRACTION and edge_fraction >= GRAPHIC_EDGE_FRACTION


@lru_cache(maxsize=4)
def _measure_texture(image: EncodedImage) -> _Texture:
    grayscale = image.decode().convert("L")
    grayscale.thumbnail((1024, 1024))
    pixels = np.asarray(grayscale, dtype=np.int16)
    gradients = np.maximum(abs(np.diff(pixels, axis=0))[:, 1:], abs(np.diff(pixels, axis=1))[1:])
    return _Texture(
        flat_fraction=float((gradients <= MAX_FLAT_GRADIENT).mean()),
        edge_fraction=float((gradients >= MIN_EDGE_GRADIENT).mean()),
    )
