"""Corrects the equations in a text with the calculator."""

from decimal import Decimal

from hgivr_core.engine.commands import Steps
from hgivr_core.engine.moves.calls import call_tool
from hgivr_core.heuristics.equations import correct_result, find_equations


def correct_equations(text: str) -> Steps[str]:
    """Recompute each equation in a text.

    Args:
        text: A reasoning step, such as "So 14 - 9 = 6."

    Returns:
        The text with the calculator's result in place of each wrong one.
    """
    for equation in reversed(find_equations(text)):
        results = yield from call_tool("calculate", expression=equation.expression)
        if results and (correction := correct_result(equation, Decimal(results[0].text))):
            start, end = equation.result_span
            text = text[:start] + correction + text[end:]
    return text
