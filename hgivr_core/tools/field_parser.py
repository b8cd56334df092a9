"""Converts the OCR lines of a receipt, form or chart to labeled fields."""

import re
from collections.abc import Sequence

from hgivr_core.heuristics.fields import Field
from hgivr_core.messages import ToolResultItem
from hgivr_core.tools.chart_parser import create_text_boxes, parse_chart

_INLINE_FIELD = re.compile(r"([^\W\d][^\d:]*?)(?::\s*(.*\d.*)|\s+(\S*\d\S*(?: ?[%€])?))")
_FOOTNOTE = re.compile(r"(?<=\S) ?(?:\(\d{4}\)|\*+)$")


def parse_fields(lines: Sequence[ToolResultItem]) -> list[Field]:
    """Pair each label with the value on its row, or with its value on a chart.

    Args:
        lines: The OCR result of one image.

    Returns:
        The fields. Each value holds a digit. A row with several values gives one field for each
        of them, which makes the label ambiguous to `find_field`.
    """
    chart = parse_chart(lines)
    if chart and chart.layout != "rows":
        return [Field(point.label, point.format_value()) for point in chart.points]
    boxes = create_text_boxes(lines)
    fields = []
    for box in boxes:
        row = [
            other
            for other in boxes
            if other.x > box.right and abs(other.y - box.y) < box.height / 2
        ]
        row.sort(key=lambda other: other.x)
        values = [other.text for other in row if re.search(r"\d", other.text)]
        if values and values[0] == row[0].text:
            fields += [Field(box.text.rstrip(":* "), _FOOTNOTE.sub("", value)) for value in values]
        elif match := _INLINE_FIELD.fullmatch(box.text):
            fields.append(Field(match[1], match[2] or match[3]))
    return fields
