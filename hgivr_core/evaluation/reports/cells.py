"""The cells of a report's tables. The page receives them as JSON, and the terminal as text.

Numbers are rounded here, so that both show the same digits.
"""

from typing import Literal

from hgivr_core.evaluation.statistics import Interval
from hgivr_core.utils.frozen_model import FrozenModel

MISSING_VALUE = "–"


class NumberCell(FrozenModel):
    """A number with `decimals` decimal places, and optionally its confidence interval."""

    type: Literal["number"] = "number"
    value: float
    decimals: int
    interval: tuple[int, int] | None = None
    is_signed: bool = False


class RatioCell(FrozenModel):
    """A count out of a total."""

    type: Literal["ratio"] = "ratio"
    count: int
    total: int


class VerdictCell(FrozenModel):
    """How a strategy compares with the baseline."""

    type: Literal["verdict"] = "verdict"
    code: Literal["better", "worse", "inconclusive"]
    label: str


Cell = NumberCell | RatioCell | VerdictCell | str | None
"""None is a missing value."""


def create_number_cell(value: float | None, decimals: int = 0) -> Cell:
    """Return a cell for `value`, rounded to `decimals` decimal places."""
    return None if value is None else NumberCell(value=round(value, decimals), decimals=decimals)


def create_percent_cell(
    fraction: float | None, interval: Interval | None = None, *, is_signed: bool = False
) -> Cell:
    """Return a cell for `fraction` and its `interval` in percent. `is_signed` adds plus signs."""
    if fraction is None:
        return None
    return NumberCell(
        value=round(fraction * 100, 1),
        decimals=1,
        interval=(round(interval[0] * 100), round(interval[1] * 100)) if interval else None,
        is_signed=is_signed,
    )


def create_ratio_cell(count: int, total: int) -> Cell:
    """Return a cell for `count` out of `total`, which is missing if `total` is 0."""
    return RatioCell(count=count, total=total) if total else None


def create_verdict_cell(difference_interval: Interval | None) -> Cell:
    """Return a verdict, which is inconclusive if `difference_interval` contains 0."""
    if difference_interval is None:
        return None
    low, high = difference_interval
    if low > 0:
        return VerdictCell(code="better", label="better")
    if high < 0:
        return VerdictCell(code="worse", label="worse")
    return VerdictCell(code="inconclusive", label="cannot tell")


def format_cell(cell: Cell) -> str:
    """Return `cell` as plain text, such as `12.5 (3 to 20)`."""
    match cell:
        case NumberCell():
            sign = "+" if cell.is_signed else ""
            text = f"{cell.value:{sign},.{cell.decimals}f}"
            if cell.interval is None:
                return text
            low, high = cell.interval
            return f"{text} ({low:{sign}} to {high:{sign}})"
        case RatioCell():
            return f"{cell.count} of {cell.total}"
        case VerdictCell():
            return cell.label
        case _:
            return MISSING_VALUE if cell is None else cell
