from decimal import Decimal

import pytest

from hgivr_core.heuristics.arithmetic import build_expression, find_operands


@pytest.mark.parametrize(
    ("text", "expected"), [("[2019, 3.5, 1,200]", [3.5, 1200]), ("[2019, 2021]", [2019, 2021])]
)
def test_find_operands_omits_years_unless_all_are_years(text, expected):
    assert find_operands(text) == expected


@pytest.mark.parametrize(
    ("operation", "operands", "expected"),
    [
        ("difference", [9, 14], "14 - 9"),
        ("ratio", [9, 14], "9 / 14"),
        ("median", [10, 2, 9, 30], "(9 + 10) / 2"),
        ("ratio", [1, 2, 3], None),
        ("sum", [1], None),
    ],
)
def test_build_expression_orders_and_counts_operands(operation, operands, expected):
    assert build_expression(operation, [Decimal(value) for value in operands]) == expected
