import pytest

from tests.tools.helpers import call_builtin_tool


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.59 - 0.51", "0.08"),
        ("(1,200 + 300) / 4", "375"),
        ("1,5 + 2,5", "4"),
        ("1.200,5 - 0,5", "1200"),
        ("200 * 15%", "30"),
        ("6 × 7", "42"),
        ("2^10", "1024"),
        ("1 / 30000", "3.333e-05"),
    ],
)
def test_calculator_evaluates_expression(expression, expected):
    assert call_builtin_tool("calculate", expression=expression)[0].text == expected


@pytest.mark.parametrize(
    "expression",
    [
        "9**9**9**9",
        "1/0",
        "__import__('os')",
        "().__class__",
        "(" * 140 + "1",
        "2(3)",
        "()",
        "...",
        "(-8)**0.5",
        "7 // 2",
        "1,2,3 + 4",
        "",
    ],
)
def test_calculator_rejects_invalid_expression(expression):
    assert call_builtin_tool("calculate", expression=expression) == ()
