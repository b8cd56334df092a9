"""Evaluates arithmetic on numbers. Names, calls and overflowing powers are rejected."""

import ast
import math
import operator
import re

from simpleeval import InvalidExpression, SimpleEval

from hgivr_core.answers.numbers import parse_quantity
from hgivr_core.messages import ToolResultItem

MAX_EXPRESSION_LENGTH = 300
_ARITHMETIC = re.compile(r"[\d.+\-*/() ]+")
_PYTHON_OPERATORS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-", "^": "**", "$": ""})
# This only delimits an operand. `parse_quantity` decides whether it is a number, and which.
_OPERAND = re.compile(r"(?P<digits>[\d.,]*\d)(?P<percent> ?%)?")
# math.pow works in floats, so a huge power overflows at once.
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def evaluate_expression(expression: str) -> tuple[ToolResultItem, ...]:
    """Return the value of `expression`, or no item if it is invalid or its value is not finite."""
    text = expression.translate(_PYTHON_OPERATORS).strip()
    if len(text) > MAX_EXPRESSION_LENGTH:
        return ()
    # In a product a percentage is a fraction; in a sum or a ratio it is a unit.
    is_product = "*" in text
    text = _OPERAND.sub(lambda match: _convert_operand(match, is_product=is_product), text)
    if not _ARITHMETIC.fullmatch(text):
        return ()
    try:
        value = float(SimpleEval(operators=_OPERATORS, functions={}, names={}).eval(text))
    except (InvalidExpression, ArithmeticError, SyntaxError, ValueError, TypeError):
        return ()
    if not math.isfinite(value):
        return ()
    rounded = round(value, 4) if abs(value) >= 0.1 else float(f"{value:.4g}")
    return (ToolResultItem(text=f"{rounded + 0.0:.15g}"),)


def _convert_operand(match: re.Match[str], *, is_product: bool) -> str:
    """Return the operand in Python's syntax, or unchanged if it is not a number."""
    if not (quantity := parse_quantity(match["digits"])):
        return match[0]
    literal = f"{quantity.value:f}"
    return f"({literal}/100)" if match["percent"] and is_product else literal
