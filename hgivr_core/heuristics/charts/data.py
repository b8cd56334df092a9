"""The labeled values of a chart."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from hgivr_core.answers.numbers import format_number

YEAR_LABEL = re.compile(r"(1[89]|20)\d\d\W*")
SCALE_NAMES = {10**3: "thousand", 10**6: "million", 10**9: "billion", 10**12: "trillion"}

Layout = Literal["slices", "rows", "columns"]


@dataclass(frozen=True)
class DataPoint:
    """A labeled value. `value` includes `scale`, the factor of a word such as "million"."""

    label: str
    value: Decimal
    scale: int = 1
    unit: str = ""

    def format_value(self) -> str:
        """Return `value` with the word for `scale`, and without `unit`."""
        return format_scaled_value(self.value / self.scale, self.scale)


@dataclass(frozen=True)
class Chart:
    """The labeled values of one image.

    Attributes:
        points: The values, in the order in which they are drawn.
        layout: Whether they are pie slices, horizontal bars or vertical bars.
        captions: The title, notes and other text that is neither a label nor a value.
        is_complete: Whether every label has a value and every value has a label.
    """

    points: tuple[DataPoint, ...]
    layout: Layout
    captions: tuple[str, ...]
    is_complete: bool


def format_scaled_value(multiple: Decimal, scale: int) -> str:
    """Format `multiple` times `scale` as a chart prints it, such as "1.2 million"."""
    if scale in SCALE_NAMES:
        return f"{format_number(multiple)} {SCALE_NAMES[scale]}"
    return format_number(multiple * scale)
