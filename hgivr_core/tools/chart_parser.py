"""Converts the OCR lines of a chart to labeled values, using the position of each line."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations
from statistics import linear_regression, median

from hgivr_core.answers.numbers import find_numbers, remove_digit_grouping
from hgivr_core.heuristics.charts.data import SCALE_NAMES, YEAR_LABEL, Chart, DataPoint, Layout
from hgivr_core.messages import ToolResultItem

_UNIT = re.compile(r"([^\d\s(]{1,12}(?: [^\d\s(]{1,6})?)?(?: ?\(\d+\))?")
_LABELED_PERCENTAGE = re.compile(r"\W*(.*[^\d\s.,-]) ?(-?\d+(?:[.,]\d+)? ?%)")
_CAPTION_SCALE = re.compile(
    rf"(?:\bin |\()(?:[^\w\s] ?|(?-i:[A-Z]{{3}}) )?({'|'.join(SCALE_NAMES.values())})s?\b",
    re.IGNORECASE,
)
MIN_TICKS = 3
MIN_POINTS = 2
# The relative deviation from the axis's median slope that two adjacent ticks may have.
TICK_TOLERANCE = 0.12
MIN_REGULAR_TICK_FRACTION = 0.7
# The distance between the end of a bar and its printed value, as a fraction of the image.
AXIS_TOLERANCE = 0.1


@dataclass(frozen=True)
class TextBox:
    """A line of OCR text. Coordinates are fractions of the image's width and height."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        """The horizontal center."""
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        """The vertical center."""
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class _Pairing:
    """The result of assuming one layout. `label_boxes` includes labels that have no value."""

    layout: Layout
    points: list[DataPoint]
    label_boxes: set[TextBox]
    is_complete: bool


def create_text_boxes(lines: Sequence[ToolResultItem]) -> list[TextBox]:
    """Return a TextBox for each of the OCR `lines` that has a box."""
    return [TextBox(line.text.strip(), *line.box) for line in lines if line.box]


def parse_chart(lines: Sequence[ToolResultItem]) -> Chart | None:
    """Pair each printed value with its label. Axis ticks are excluded.

    Args:
        lines: The OCR result of one image.

    Returns:
        The chart, or None if fewer than MIN_POINTS values have a label.
    """
    boxes = create_text_boxes(lines)
    years = _find_year_labels(boxes)
    points = {box: point for box in boxes if box not in years and (point := _parse_value(box.text))}
    # Beside "900k", or after a currency sign, "1.2m" is a million and not a length.
    if any(point.scale > 1 for point in points.values()):
        points = {box: _apply_million_suffix(point) for box, point in points.items()}
    numbers = {box: float(point.value) for box, point in points.items()}
    labels = [box for box in boxes if box not in points and re.search(r"\w", box.text)]
    x_ticks = _find_ticks(numbers, lambda box: box.y, lambda box: box.x)
    y_ticks = _find_ticks(numbers, lambda box: box.right, lambda box: box.y)
    ticks = x_ticks | y_ticks
    values = {box: point for box, point in points.items() if box not in ticks}
    if bool(x_ticks) != bool(y_ticks):
        # A value far outside the range of the axis is an OCR error.
        low, high = (extremum(numbers[tick] for tick in ticks) for extremum in (min, max))
        values = {
            box: point
            for box, point in values.items()
            if abs(numbers[box] - (low + high) / 2) <= high - low
        }
    plotted = {box for box in values if _fits_axis(box, numbers, x_ticks, y_ticks)}
    pairings = [_pair_slices(values, labels)]
    if x_ticks or not y_ticks:
        pairings.append(_pair_rows(values, labels, plotted))
    if y_ticks or not x_ticks:
        pairings.append(_pair_columns(values, labels, plotted))
    best = max(pairings, key=lambda pairing: len({point.label for point in pairing.points}))
    if len(best.points) < MIN_POINTS:
        return None
    captions = tuple(box.text for box in labels if box not in best.label_boxes)
    scaled = _apply_caption_scale(best.points, captions)
    return Chart(tuple(scaled), best.layout, captions, best.is_complete)


def _find_year_labels(boxes: Sequence[TextBox]) -> set[TextBox]:
    """Return the year labels. A number such as 1885 is one only in a row or column of years."""
    years = [box for box in boxes if YEAR_LABEL.fullmatch(box.text)]
    return {
        box
        for box, other in permutations(years, 2)
        if min(abs(box.y - other.y), abs(box.right - other.right)) < box.height / 2
    }


def _fits_axis(
    box: TextBox, numbers: dict[TextBox, float], x_ticks: set[TextBox], y_ticks: set[TextBox]
) -> bool:
    """Return whether `box` is where the axis puts its value. OCR can read an icon as a digit."""
    if bool(x_ticks) == bool(y_ticks):
        return True
    positions = {item: item.x if x_ticks else item.y for item in (box, *x_ticks, *y_ticks)}
    ticks = list(x_ticks | y_ticks)
    slope, intercept = linear_regression(
        [numbers[tick] for tick in ticks], [positions[tick] for tick in ticks]
    )
    return abs(slope * numbers[box] + intercept - positions[box]) < AXIS_TOLERANCE


def _parse_value(text: str, label: str = "") -> DataPoint | None:
    ungrouped = remove_digit_grouping(text)
    numbers = find_numbers(ungrouped)
    if not numbers or numbers[0].start:
        return None
    number = numbers[0]
    if not (suffix := _UNIT.fullmatch(ungrouped[number.end :].strip())):
        return None
    point = DataPoint(label, number.value, number.scale, (suffix[1] or "").rstrip("*").casefold())
    if number.symbol:
        return replace(_apply_million_suffix(point), unit=number.symbol)
    return point


def _apply_million_suffix(point: DataPoint) -> DataPoint:
    return DataPoint(point.label, point.value * 10**6, 10**6) if point.unit == "m" else point


def _apply_caption_scale(points: list[DataPoint], captions: Sequence[str]) -> list[DataPoint]:
    """Multiply bare values by the scale of a caption such as "Revenue in millions"."""
    words = {word.lower() for caption in captions for word in _CAPTION_SCALE.findall(caption)}
    if len(words) != 1 or any(point.scale > 1 or point.unit == "%" for point in points):
        return points
    scale = find_numbers(f"1 {words.pop()}")[0].scale
    return [replace(point, value=point.value * scale, scale=scale) for point in points]


def _find_ticks(
    numbers: dict[TextBox, float],
    get_offset: Callable[[TextBox], float],
    get_position: Callable[[TextBox], float],
) -> set[TextBox]:
    """Return the numbers that have the same offset and whose values are linear in position."""
    for anchor in numbers:
        row = [
            box for box in numbers if abs(get_offset(box) - get_offset(anchor)) < anchor.height / 2
        ]
        row.sort(key=get_position)
        slopes = [
            (numbers[second] - numbers[first]) / (get_position(second) - get_position(first) or 1)
            for first, second in pairwise(row)
        ]
        if len(row) >= MIN_TICKS and (median_slope := median(slopes)):
            regular_count = sum(abs(slope / median_slope - 1) < TICK_TOLERANCE for slope in slopes)
            if regular_count >= max(MIN_TICKS - 1, MIN_REGULAR_TICK_FRACTION * len(slopes)):
                return set(row)
    return set()


def _pair_slices(values: dict[TextBox, DataPoint], labels: Sequence[TextBox]) -> _Pairing:
    """Assume a pie chart, which prints each label and its percentage on one line."""
    points = {
        box: point
        for box in labels
        if (match := _LABELED_PERCENTAGE.fullmatch(box.text))
        and (point := _parse_value(match[2], match[1].strip(" :,")))
    }
    # Each percentage may be rounded by half a point.
    sums_to_100 = abs(sum(float(point.value) for point in points.values()) - 100) <= len(points) / 2
    is_complete = sums_to_100 or (not values and len(points) == len(labels))
    return _Pairing("slices", list(points.values()), set(points), is_complete)


def _pair_rows(
    values: dict[TextBox, DataPoint], labels: Sequence[TextBox], plotted: set[TextBox]
) -> _Pairing:
    """Assume horizontal bars, each with a label of one or two lines on its left."""
    rows = {
        value: row_labels
        for value in sorted(values, key=lambda box: box.y)
        if (
            row_labels := [
                box
                for box in labels
                if box.right < value.x and abs(box.y - value.y) < 0.8 * value.height
            ]
        )
    }
    points = [
        replace(values[value], label=" ".join(box.text for box in row_labels).rstrip("*:"))
        for value, row_labels in rows.items()
    ]
    paired = {box for row_labels in rows.values() for box in row_labels}
    if len(rows) < MIN_POINTS:
        return _Pairing("rows", points, paired, is_complete=False)
    first, *_, last = rows
    margin = 1.3 * (last.y - first.y) / (len(rows) - 1)
    right_edge = max(box.right for box in paired) + 2 * first.height
    # Text in the column of labels is a label whose value was not read, unless it is a note.
    unpaired = {
        box
        for box in labels
        if box not in paired
        and box.right < right_edge
        and first.y - margin < box.y < last.y + margin
        if _is_aligned(box, paired) and not re.match(r"(?i)©|(source|note)s?\b", box.text)
    }
    has_unpaired_value = any(
        first.y - margin < box.y < last.y + margin for box in plotted - rows.keys()
    )
    return _Pairing("rows", points, paired | unpaired, not unpaired and not has_unpaired_value)


def _is_aligned(box: TextBox, column: set[TextBox]) -> bool:
    """Return whether `box` shares the edge, left or right, along which `column` is aligned."""
    left, right = median(other.left for other in column), median(other.right for other in column)
    left_spread = sum(abs(other.left - left) for other in column)
    right_spread = sum(abs(other.right - right) for other in column)
    offset = box.left - left if left_spread < right_spread else box.right - right
    return abs(offset) < box.height / 2


def _pair_columns(
    values: dict[TextBox, DataPoint], labels: Sequence[TextBox], plotted: set[TextBox]
) -> _Pairing:
    """Assume vertical bars or a line, with labels in the row below that has the most boxes."""
    median_y = median([value.y for value in values] or [0])
    below = [box for box in labels if box.y > median_y]
    rows = (
        [box for box in below if abs(box.top - anchor.top) < anchor.height / 2] for anchor in below
    )
    row: list[TextBox] = max(rows, key=len, default=[])
    row.sort(key=lambda box: box.x)
    if len(row) < MIN_POINTS:
        return _Pairing("columns", [], set(), is_complete=False)
    spacing = median(second.x - first.x for first, second in pairwise(row))
    if not spacing:
        return _Pairing("columns", [], set(), is_complete=False)
    points, paired, has_unpaired_value = [], set(), False
    for value in sorted(values, key=lambda box: box.x):
        label = min(row, key=lambda box: abs(box.x - value.x))
        offset = abs(label.x - value.x) / spacing
        if value.y < label.y and offset <= 1 / 2:
            points.append(replace(values[value], label=label.text.rstrip("*")))
            paired.add(label)
        elif value.y < label.y and value in plotted:
            has_unpaired_value = True
    return _Pairing("columns", points, set(row), paired == set(row) and not has_unpaired_value)
