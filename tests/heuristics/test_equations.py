from decimal import Decimal

import pytest

from hgivr_core.heuristics.equations import correct_result, find_equations
from tests.tools.helpers import call_builtin_tool


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("200 * 15% = 30", None),
        ("30 / 120 = 25%", None),
        ("60% / 2 = 30%", None),
        ("20% / 80% * 100 = 25", None),
        ("50% x 2 = 100%", None),
        ("1,200 + 1 = 1,201, so", None),
        ("1,5 + 2,5 = 4", None),
        ("9 / 2 = 4,5", None),
        ("10 / 3 = 3.33", None),
        ("10 / 3 = 3.34", "3.3333"),
        ("200 * 15% = 35", "30"),
        ("30 / 120 = 20%", "25"),
        ("30% + 20% = 60%", "50"),
    ],
)
def test_correct_result_replaces_only_wrong_result(text, expected):
    [equation] = find_equations(text)
    [result] = call_builtin_tool("calculate", expression=equation.expression)
    assert correct_result(equation, Decimal(result.text)) == expected


@pytest.mark.parametrize("text", ["1,2,3 + 4 = 7", "05/03 = 2", "x1 + 2 = 3", "1 + 2 = 2 + 1"])
def test_find_equations_ignores_text_that_is_not_numeric_equation(text):
    assert find_equations(text) == []
