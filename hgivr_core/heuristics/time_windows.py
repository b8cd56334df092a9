"""Parses a time window that a model wrote, such as "1.5 s to 3 s"."""

import re
from itertools import pairwise

from hgivr_core.answers.numbers import find_numbers

_RANGE_SEPARATOR = re.compile(r"-|–|to|,")


def parse_time_window(text: str, duration: float) -> tuple[float, float] | None:
    """Parse the first range of seconds in a text.

    Args:
        text: The content of a `<check>` tag.
        duration: The video's length in seconds, to which the end is clamped.

    Returns:
        The start and end, or None if `text` has no range or the range holds none of the video.
    """
    for left, right in pairwise(map(find_numbers, _RANGE_SEPARATOR.split(text))):
        if left and right:
            start, end = float(left[-1].value), min(float(right[0].value), duration)
            return (start, end) if 0 <= start < end else None
    return None
