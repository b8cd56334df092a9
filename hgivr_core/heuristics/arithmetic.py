"""Finds the arithmetic operation that a question asks for, and builds its expression."""

import re
from collections.abc import Sequence
from decimal import Decimal

from hgivr_core.answers.numbers import find_numbers, format_number

_OPERATION_PATTERNS = {
    "median": r"\bmedian\b",
    "mean": r"\b(average|mean) (of|value)\b",
    "ratio": r"\bratio\b|\bhow many times\b|\bdivided?\b",
    "difference": r"\bdifference\b|\bhow (many|much) (more|less|fewer|higher|lower)\b|\bminus\b",
    "product": r"\bproduct of\b|\bmultipl(y|ied)\b",
    "sum": r"\bsum\b|\b(in total|altogether|combined|add(ed)? (up|together))\b|\btotal\b.*\band\b",
}
_YEARS = range(1900, 2100)


def find_operation(question: str) -> str | None:
    """Return the operation that `question` names, or None if it names none or several."""
    operations = [
        operation
        for operation, pattern in _OPERATION_PATTERNS.items()
        if re.search(pattern, question, re.IGNORECASE)
    ]
    return operations[0] if len(operations) == 1 else None


def find_operands(text: str) -> list[Decimal]:
    """Return the numbers in `text`, without years unless all of them are years.

    In a list of chart values, a year is far more often a label than an operand.
    """
    values = [number.value for number in find_numbers(text)]
    return [value for value in values if value not in _YEARS] or values


def build_expression(operation: str, operands: Sequence[Decimal]) -> str | None:
    """Build an expression for the calculator.

    Args:
        operation: A result of `find_operation`.
        operands: The values. Their order matters only for a ratio.

    Returns:
        The expression, or None if `operation` does not take that many operands.
    """
    count = len(operands)
    if count < 2 or (operation in {"ratio", "difference"} and count > 2):
        return None
    terms = [format_number(operand) for operand in operands]
    ascending = [format_number(operand) for operand in sorted(operands)]
    middle = ascending[(count - 1) // 2 : count // 2 + 1]
    return {
        "sum": " + ".join(terms),
        "mean": f"({' + '.join(terms)}) / {count}",
        "median": f"({' + '.join(middle)}) / {len(middle)}",
        "product": " * ".join(terms),
        "ratio": " / ".join(terms),
        "difference": " - ".join(reversed(ascending)),
    }[operation]
