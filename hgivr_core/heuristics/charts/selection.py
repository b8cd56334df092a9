"""Resolves a noun phrase, such as "the two largest bars", to a chart's points."""

import re
from collections.abc import Sequence

from hgivr_core.answers.numbers import NumberMatch
from hgivr_core.heuristics.charts.data import YEAR_LABEL, Chart, DataPoint

# Words that name the chart's subject or its marks, and so select nothing.
NOUNS = r"(?:(?:of|in|value|topic|mark|category|period) )*"
_ORDERS = "max|min|latest|earliest|first|last|top|bottom|leftmost|rightmost"
_RANKED = re.compile(
    rf"{NOUNS}(?:rank(?P<rank>\d) |number(?P<before>\d+) )?(?P<order>{_ORDERS}) "
    rf"(?:number(?P<after>\d+) )?{NOUNS}(?:all {NOUNS})?"
)
_LABEL = re.compile(rf"{NOUNS}(?:is {NOUNS})?label(\d+) {NOUNS}")
_RANGE = re.compile(
    rf"({NOUNS}.*?)(?:from label(\d+) to|between label(\d+) and) label(\d+) {NOUNS}"
)
_ALL = re.compile(rf"{NOUNS}(?:all )?{NOUNS}(?P<others>others )?{NOUNS}(?:number(\d+) {NOUNS})?")
_SUMMARY_LABEL = re.compile(
    r"\b((sub)?total|overall|average|due|payable)\b|^(all|sum|balance|paid)\b|^(world|global)$",
    re.IGNORECASE,
)


def select_points(
    tokens: str,
    chart: Chart,
    numbers: Sequence[NumberMatch],
    excluded: Sequence[DataPoint] = (),
    *,
    is_aggregate: bool = False,
) -> list[DataPoint] | None:
    """Resolve a whole noun phrase.

    Args:
        tokens: The phrase, as `tokenize_question` gives it.
        chart: The chart to select from.
        numbers: The numbers that the tokens refer to.
        excluded: The points that "the others" leaves out.
        is_aggregate: Whether the phrase is the operand of a sum or an average. Then no selector
            means all points, and "between 2011 and 2014" includes the years in between.

    Returns:
        The points in the order of the phrase, or None if the phrase is not fully understood.
    """
    if match := _RANGE.fullmatch(tokens):
        years = _select_years(chart, int(match[2] or match[3]), int(match[4]))
        if years and (ranked := _RANKED.fullmatch(match[1])):
            return _select_ranked(ranked, years, chart, numbers)
        return years if is_aggregate and re.fullmatch(NOUNS, match[1]) else None
    # A value that OCR missed could be the largest, and a total is not one of the items.
    has_summary = _has_summary_row(chart)
    is_ranking_marks = "mark " in tokens and not is_aggregate
    has_all_items = chart.is_complete and (is_ranking_marks or not has_summary)
    if match := _ALL.fullmatch(tokens):
        if not has_all_items or not (is_aggregate or "all " in tokens or match["others"]):
            return None
        if match["others"] and not excluded:
            return None
        points = [point for point in chart.points if not (match["others"] and point in excluded)]
        return points if not match[2] or numbers[int(match[2])].value == len(points) else None
    selected: list[DataPoint] = []
    # Commas are not tokens, so labels are adjacent in "Peru, Fiji and Chad".
    for part in re.sub(r"(label\d+ )(?=label.* and )", r"\1and ", tokens).split("and "):
        if label := _LABEL.fullmatch(part):
            selected.append(chart.points[int(label[1])])
        elif (
            has_all_items
            and (ranked := _RANKED.fullmatch(part))
            and (ranked_points := _select_ranked(ranked, chart.points, chart, numbers))
        ):
            selected += ranked_points
        else:
            return None
    return selected


def _select_years(chart: Chart, start_index: int, end_index: int) -> list[DataPoint] | None:
    if not chart.is_complete or not _has_year_labels(chart):
        return None
    start, end = sorted((start_index, end_index))
    points = list(chart.points[start : end + 1])
    labels = [point.label for point in points]
    return points if sorted(labels) in (labels, labels[::-1]) else None


def _select_ranked(
    match: re.Match[str], points: Sequence[DataPoint], chart: Chart, numbers: Sequence[NumberMatch]
) -> list[DataPoint] | None:
    """Select by rank. All interpretations of an ambiguous word such as "top" must agree."""
    counts = [numbers[int(index)].value for index in (match["before"], match["after"]) if index]
    count, start = counts[0] if counts else 1, int(match["rank"] or 1) - 1
    if len(counts) + bool(start) > 1 or count != int(count) or not 0 < count <= len(points) - start:
        return None
    orders = _get_orders(match["order"], points, chart)
    selections = [order[start : start + int(count)] for order in orders]
    if not selections or any(set(other) != set(selections[0]) for other in selections):
        return None
    # After a tie, "second largest" may or may not skip the equal value.
    values = [point.value for point in orders[0][: start + 1]]
    return selections[0] if len(set(values)) == len(values) else None


def _get_orders(word: str, points: Sequence[DataPoint], chart: Chart) -> list[list[DataPoint]]:
    by_value = sorted(points, key=lambda point: point.value, reverse=True)
    by_year = [sorted(points, key=lambda point: point.label)] if _has_year_labels(chart) else []
    by_position = [] if chart.layout == "slices" else [list(points)]
    if word in {"max", "min"}:
        orders = [by_value]
    elif word in {"earliest", "latest"}:
        orders = by_year
    elif word in {"first", "last"}:
        orders = by_position + by_year
    elif word in {"top", "bottom"}:
        orders = [by_value, *by_position] if chart.layout == "rows" else [by_value]
    else:
        orders = by_position if chart.layout == "columns" else []
    is_reversed = word in {"min", "latest", "last", "bottom", "rightmost"}
    return [order[::-1] for order in orders] if is_reversed else orders


def _has_summary_row(chart: Chart) -> bool:
    """Detect a total by its label or, in any language, as the sum of the amounts above it."""
    values = [point.value for point in chart.points]
    has_cents = all(value.as_tuple().exponent == -2 for value in values)
    return any(_SUMMARY_LABEL.search(point.label) for point in chart.points) or (
        has_cents and any(values[index] == sum(values[:index]) for index in range(2, len(values)))
    )


def _has_year_labels(chart: Chart) -> bool:
    return all(YEAR_LABEL.fullmatch(point.label) for point in chart.points)
