"""Renders a number under a spreadsheet's number format (ECMA-376, section 18.8.31)."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

GENERAL_DIGITS = 10
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)|.', re.DOTALL)
_PLACEHOLDERS = frozenset("0#?")
_FIXED_POINT = re.compile(r"([0#?,]*)(?:\.([0#?]*))?(?:[Ee][+-](0+))?")
_FRACTION = re.compile(r"([0#?,]+ +)?[0#?]+ */ *([0#?]+|[1-9]\d*)")


@dataclass(frozen=True)
class FormattedNumber:
    """A numeric cell of a worksheet."""

    text: str
    """As the cell displays it, such as "$1,234.57" or "1.5M"."""
    number: str
    """The same quantity without currency, unit or scale: "1234.57" or "1500000"."""

    def __str__(self) -> str:
        return self.text


def apply_number_format(value: float, number_format: str) -> FormattedNumber:
    """Render a numeric cell as a spreadsheet in an English locale displays it.

    Only the format's first section is used, so that a negative number keeps its minus sign
    where the spreadsheet would use parentheses or a color.

    Args:
        value: The stored number.
        number_format: The cell's format code, such as `#,##0.00`.

    Returns:
        The displayed text and the quantity that it denotes.
    """
    tokens = _TOKEN.findall(number_format)
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    magnitude = abs(Decimal(value if isinstance(value, int) else f"{value:.15g}"))
    indices = [
        index
        for index, token in enumerate(tokens)
        if token in _PLACEHOLDERS or token.lower() == "general"
    ]
    if not indices:
        tokens, indices = ["General"], [0]
    start, end = indices[0], indices[-1] + 1
    if tokens[start - 1 : start] == ["."]:
        start -= 1
    while "/" in tokens and end < len(tokens) and tokens[end] in set("/123456789"):
        end += 1  # A fixed denominator, as in "# ?/16".
    percent_count, thousands_count = tokens.count("%"), tokens[end:].count(",")
    with localcontext(prec=400, rounding=ROUND_HALF_UP):
        scaled = magnitude.scaleb(2 * percent_count - 3 * thousands_count)
        digits, rounded = _format_digits(scaled, "".join(map(_get_literal, tokens[start:end])))
        number = f"{rounded.scaleb(3 * thousands_count):f}{'%' * percent_count}"
    prefix = "".join(map(_get_literal, tokens[:start])).lstrip()
    suffix = "".join(_get_literal(token) for token in tokens[end:] if token != ",").rstrip()
    sign = "-" if value < 0 and rounded else ""
    return FormattedNumber(f"{sign}{prefix}{digits}{suffix}", f"{sign}{number}")


def _get_literal(token: str) -> str:
    """Return the text that a token displays. Padding, colors and conditions display none."""
    if len(token) == 1:
        return token
    if currency := re.match(r"\[\$([^-\]]*)", token):
        return currency[1]
    if token[0] in "_*[":
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _format_digits(value: Decimal, pattern: str) -> tuple[str, Decimal]:
    """Return the digits that `pattern` displays, and the value at that precision."""
    if match := _FIXED_POINT.fullmatch(pattern):
        return _format_fixed_point(value, match[1], match[2] or "", match[3])
    if match := _FRACTION.fullmatch(pattern):
        return _format_fraction(value, match[2], is_mixed=bool(match[1])), _round_general(value)
    if not re.search(r"\.[0#?]", pattern) and _PLACEHOLDERS.intersection(pattern):
        return _fill_mask(f"{value:.0f}", pattern), value.to_integral_value()
    rounded = _round_general(value)
    # A value with fewer than a double's 15 digits was typed, not calculated, so it is kept.
    is_typed = len(value.normalize().as_tuple().digits) < 15
    return f"{rounded:f}", value if is_typed else rounded


def _round_general(value: Decimal) -> Decimal:
    """Round as the General format does, but keep every digit of an integer such as a barcode."""
    decimal_count = GENERAL_DIGITS - 1 - value.adjusted()
    if -5 < value.adjusted() < 0:
        decimal_count = GENERAL_DIGITS - 1
    return value.quantize(Decimal(1).scaleb(-max(decimal_count, 0))).normalize()


def _format_fixed_point(
    value: Decimal, integer_pattern: str, decimal_pattern: str, exponent_pattern: str | None
) -> tuple[str, Decimal]:
    if exponent_pattern:
        mantissa, _, exponent = f"{value:.{len(decimal_pattern)}e}".partition("e")
        text = f"{mantissa}E{int(exponent) if value else 0:+0{len(exponent_pattern) + 1}d}"
        return text, Decimal(text)
    integer, _, decimals = f"{value:.{len(decimal_pattern)}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    integer = integer.zfill(integer_pattern.count("0"))
    grouped = f"{int(integer):,}" if "," in integer_pattern else integer
    fraction = f".{decimals}" if decimals else ""
    return grouped + fraction, Decimal(integer + fraction)


def _format_fraction(value: Decimal, denominator_pattern: str, *, is_mixed: bool) -> str:
    if denominator_pattern[0] in _PLACEHOLDERS:
        ratio = Fraction(value).limit_denominator(10 ** len(denominator_pattern) - 1)
        numerator, denominator = ratio.as_integer_ratio()
    else:
        denominator = int(denominator_pattern)
        numerator = int((value * denominator).to_integral_value())
    integer, numerator = divmod(numerator, denominator) if is_mixed else (0, numerator)
    if not numerator:
        return str(integer)
    return f"{integer or ''} {numerator}/{denominator}".lstrip()


def _fill_mask(digits: str, pattern: str) -> str:
    """Fill a pattern such as "000-0000" from the right. Its first placeholder takes the rest."""
    first_index = min(pattern.index(char) for char in _PLACEHOLDERS.intersection(pattern))
    parts = []
    for index, char in reversed(list(enumerate(pattern))):
        if char in _PLACEHOLDERS:
            split_index = 0 if index == first_index else -1
            parts.append(digits[split_index:] or ("0" if char == "0" else ""))
            digits = digits[:split_index]
        else:
            parts.append(char)
    return "".join(reversed(parts))
