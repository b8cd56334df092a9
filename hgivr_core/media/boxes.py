"""Geometry of boxes, whose coordinates are fractions of an image's width and height."""

from collections.abc import Sequence

from hgivr_core.media.image import Box

FULL_BOX: Box = (0.0, 0.0, 1.0, 1.0)
# The margin around a box as a fraction of the box's side, and its minimum in image coordinates.
MARGIN_FRACTION = 0.5
MIN_MARGIN = 0.05
# Tiles overlap, so that a small object on a boundary is entirely inside one of them.
TILE_FRACTION = 0.55


def compute_area(box: Box) -> float:
    """Return the fraction of the image that `box` covers."""
    left, top, right, bottom = box
    return (right - left) * (bottom - top)


def expand_box(box: Box) -> Box:
    """Return `box` with a margin on each side, clipped to the image."""
    left, top, right, bottom = box
    margin_x = max((right - left) * MARGIN_FRACTION, MIN_MARGIN)
    margin_y = max((bottom - top) * MARGIN_FRACTION, MIN_MARGIN)
    return (
        max(left - margin_x, 0),
        max(top - margin_y, 0),
        min(right + margin_x, 1),
        min(bottom + margin_y, 1),
    )


def merge_boxes(boxes: Sequence[Box]) -> Box:
    """Return the smallest box that contains all `boxes`."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def split_box(box: Box, aspect: float) -> list[Box]:
    """Split a box into overlapping tiles.

    Args:
        box: The box.
        aspect: The image's width divided by its height.

    Returns:
        Four tiles in reading order, or two if one side is at least twice the other in pixels.
    """
    left, top, right, bottom = box
    box_aspect = aspect * (right - left) / (bottom - top)
    rows = _split_interval(top, bottom) if box_aspect < 2 else [(top, bottom)]
    columns = _split_interval(left, right) if box_aspect > 1 / 2 else [(left, right)]
    return [
        (round(tile_left, 4), round(tile_top, 4), round(tile_right, 4), round(tile_bottom, 4))
        for tile_top, tile_bottom in rows
        for tile_left, tile_right in columns
    ]


def _split_interval(start: float, end: float) -> list[tuple[float, float]]:
    length = (end - start) * TILE_FRACTION
    return [(start, start + length), (end - length, end)]
