import pytest

from hgivr_core.evaluation.reports.cells import (
    create_number_cell,
    create_percent_cell,
    create_ratio_cell,
    create_verdict_cell,
    format_cell,
)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (create_number_cell(2514.4), "2,514"),
        (create_number_cell(0, decimals=2), "0.00"),
        (create_number_cell(None), "–"),
        (create_percent_cell(0.125, (0.031, 0.2)), "12.5 (3 to 20)"),
        (create_percent_cell(0, (-0.66, 0.66), is_signed=True), "+0.0 (-66 to +66)"),
        (create_ratio_cell(0, 4), "0 of 4"),
        (create_ratio_cell(0, 0), "–"),
    ],
)
def test_format_cell_returns_text(cell, expected):
    assert format_cell(cell) == expected


def test_create_percent_cell_rounds_before_serialization():
    # JavaScript would round 6.25 up, and so differ from the terminal.
    assert create_percent_cell(1 / 16).model_dump()["value"] == 6.2


@pytest.mark.parametrize(
    ("interval", "expected"),
    [((0.1, 0.2), "better"), ((-0.2, -0.1), "worse"), ((0, 0.2), "inconclusive")],
)
def test_create_verdict_cell_requires_interval_to_exclude_zero(interval, expected):
    assert create_verdict_cell(interval).code == expected
