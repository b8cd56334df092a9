"""Finds the equations in a sentence, and compares their results with the calculator's."""

import re
from dataclasses import dataclass
from decimal import Decimal

from hgivr_core.answers.numbers import format_number, parse_quantity

# This only delimits an operand. `parse_quantity` decides whether it is a number, and which.
_OPERAND = re.compile(r"-?\d+(?:[.,]\d+)*")
_TERM = rf"\(?{_OPERAND.pattern}%?\)?"
_EQUATION = re.compile(
    rf"(?<![\w.)])(?<!\d,)(?P<expression>{_TERM}(?:\s*[-+*/x×÷^]\s*{_TERM})+)"
    rf"\s*=\s*(?P<result>{_OPERAND.pattern})(?!\s*[-+*/]\s*\d|[.,]?\d)(?P<percent>%?)"
)
# In units of the last stated digit. It is above one half, so that a tie may round either way.
_ROUNDING_TOLERANCE = Decimal("0.51")


@dataclass(frozen=True)
class Equation:
    """An equation such as "30 / 120 = 25%".

    Attributes:
        expression: The left-hand side.
        result: The stated result.
        result_span: The start and end index of the result in the text, without a percent sign.
        is_percentage: Whether a percent sign follows the result.
    """

    expression: str
    result: Decimal
    result_span: tuple[int, int]
    is_percentage: bool


def find_equations(text: str) -> list[Equation]:
    """Return the equations in `text` whose operands and result are all numbers, in order."""
    return [
        Equation(
            expression=match["expression"],
            result=result.value,
            result_span=match.span("result"),
            is_percentage=bool(match["percent"]),
        )
        for match in _EQUATION.finditer(text)
        if (result := parse_quantity(match["result"]))
        and all(map(parse_quantity, _OPERAND.findall(match["expression"])))
    ]


def has_words_beside_equations(text: str) -> bool:
    """Return whether `text` holds any letter outside its equations."""
    return bool(re.search(r"[^\W\d]", _EQUATION.sub("", text)))


def correct_result(equation: Equation, exact_result: Decimal) -> str | None:
    """Compare an equation's stated result with the exact one.

    Args:
        equation: The equation. If it has a percent sign, its result may be stated in percent.
        exact_result: The calculator's value of the expression.

    Returns:
        The text that should replace the result, or None if the result is correct after rounding.
    """
    percentage = exact_result * 100
    has_percent_operand = "%" in equation.expression
    accepted_values = [exact_result]
    if has_percent_operand or equation.is_percentage:
        accepted_values.append(percentage)
    tolerance = _ROUNDING_TOLERANCE.scaleb(int(equation.result.as_tuple().exponent))
    if any(abs(equation.result - value) <= tolerance for value in accepted_values):
        return None
    is_fraction = not has_percent_operand and "/" in equation.expression and abs(exact_result) <= 1
    return format_number(percentage if equation.is_percentage and is_fraction else exact_result)
