"""OCR results for tests."""

from hgivr_core.messages import ToolResultItem


def create_lines(*items):
    """Return one OCR line for each (text, x, y) in `items`."""
    return tuple(
        ToolResultItem(text=text, score=0.99, box=(x - 0.04, y, x + 0.04, y + 0.03))
        for text, x, y in items
    )


HORIZONTAL_BARS = create_lines(
    ("Harvest by country", 0.3, 0.02),
    *(("Peru", 0.1, 0.2), ("30 t", 0.8, 0.2)),
    *(("New Zealand", 0.1, 0.35), ("24 t", 0.7, 0.35)),
    *(("Fiji", 0.1, 0.5), ("15 t (2019)", 0.5, 0.5)),
    *(("Chad", 0.1, 0.65), ("11.5 t", 0.4, 0.65)),
    *((f"{10 * index} t", 0.2 + 0.2 * index, 0.85) for index in range(4)),
)


VERTICAL_BARS = create_lines(
    *((f"{index} 000", 0.08, 0.8 - 0.2 * index) for index in (1, 2, 3)),
    *(("1 200", 0.3, 0.5), ("2,900", 0.5, 0.15), ("95000", 0.7, 0.4), ("99", 0.95, 0.3)),
    *((str(2020 + index), 0.3 + 0.2 * index, 0.85) for index in range(3)),
)


def create_rows(title, **values):
    """Return the OCR result of a horizontal bar chart. A value of None is one that OCR missed."""
    items = [(title, 0.4, 0.01)]
    for index, (label, value) in enumerate(values.items()):
        y = 0.2 + 0.08 * index
        items += [(label.replace("_", " ").strip(), 0.1, y), *([(value, 0.7, y)] if value else [])]
    return create_lines(*items)
