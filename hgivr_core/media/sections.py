"""Splits a long page into sections, because scaling it to a model's input size loses the text."""

import math
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np
from PIL import Image

# Phone screenshots and ultrawide monitors are below this aspect ratio, and are not split.
MAX_UNSPLIT_ASPECT = 2.5
# Servers receive at most this many pixels a side.
MAX_UNSPLIT_SIDE = 2000
# The longest side at medium detail: a shorter section would gain nothing.
MIN_SECTION_LENGTH = 1024
# How far a boundary can move to reach a gap, as a fraction of the distance between boundaries.
BOUNDARY_TOLERANCE = 0.05
MIN_GAP_PIXELS = 6
# Gray levels that differ by no more than this count as equal, which allows for JPEG noise.
LEVEL_TOLERANCE = 12
MIN_BACKGROUND_FRACTION = 0.5


def is_elongated(size: tuple[float, float]) -> bool:
    """Return whether the aspect ratio of `size` exceeds that of an ordinary page or screen."""
    return max(size) > MAX_UNSPLIT_ASPECT * min(size)


def count_sections(image: Image.Image) -> int:
    """Return the number of roughly square sections that `image` needs; 1 if it is not split."""
    if not is_elongated(image.size) or max(image.size) <= MAX_UNSPLIT_SIDE or _is_panorama(image):
        return 1
    max_length = max(min(image.size), MIN_SECTION_LENGTH)
    return math.ceil(max(image.size) * (1 + 2 * BOUNDARY_TOLERANCE) / max_length)


def split_image(image: Image.Image, section_count: int) -> Iterator[Image.Image]:
    """Split an image along its longer side.

    Args:
        image: An upright RGB image.
        section_count: The number of sections, at least 1.

    Yields:
        The sections, from top to bottom or from left to right. Two sections meet in a gap
        between lines if one is near, and overlap otherwise.
    """
    if section_count == 1:
        yield image
        return
    length = max(image.size)
    stride = length / section_count
    radius = int(stride * BOUNDARY_TOLERANCE)
    positions = [round(index * stride) for index in range(1, section_count)]
    boundaries = [_find_boundary(image, middle - radius, middle + radius) for middle in positions]
    for (start, _), (_, end) in pairwise([(0, 0), *boundaries, (length, length)]):
        yield _crop_lengthwise(image, start, end)


def _crop_lengthwise(image: Image.Image, start: int, end: int) -> Image.Image:
    if image.height > image.width:
        return image.crop((0, start, image.width, end))
    return image.crop((start, 0, end, image.height))


def _find_boundary(image: Image.Image, start: int, end: int) -> tuple[int, int]:
    """Return where the next section starts and where the previous one ends, within the range."""
    lines = np.asarray(_crop_lengthwise(image, start, end).convert("L"), dtype=np.int16)
    if image.width > image.height:
        lines = lines.T
    # Comparing neighboring lines finds gaps also beside borders and colored sidebars.
    is_unchanged = np.abs(np.diff(lines, axis=0)).max(axis=1) <= LEVEL_TOLERANCE
    runs = groupby(range(len(is_unchanged)), key=is_unchanged.__getitem__)
    gap = max((list(indices) for is_gap, indices in runs if is_gap), key=len, default=[])
    if len(gap) < MIN_GAP_PIXELS:
        return start, end
    middle = start + gap[len(gap) // 2]
    return middle, middle


def _is_panorama(image: Image.Image) -> bool:
    """A wide image is a photograph if no single gray level is its background."""
    if image.height > image.width:
        return False
    histogram = image.resize((512, 128), Image.Resampling.NEAREST).convert("L").histogram()
    background_count = np.convolve(histogram, np.ones(2 * LEVEL_TOLERANCE + 1)).max()
    return bool(background_count < MIN_BACKGROUND_FRACTION * sum(histogram))
