"""Converts a cell's value to text, a list, a number or a known answer."""

import datetime
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from hgivr_core.answers import Question, normalize_text
from hgivr_core.answers.numbers import NumberMatch, find_numbers
from hgivr_core.datasets.lists import parse_list_literal, split_list
from hgivr_core.datasets.readers.number_formats import FormattedNumber
from hgivr_core.errors import InputError

MAX_INTEGER = 999
_FORMULA_ERRORS = {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
_YES_NO_WORDS = {"true": "yes", "y": "yes", "1": "yes", "false": "no", "n": "no", "0": "no"}
_TEXT_KEYS = ("answer", "choice", "text", "value")


def parse_text(value: Any) -> str:
    """Read a cell as text.

    Args:
        value: The cell. A list is joined with commas, and a mapping gives its text field.

    Returns:
        The text without surrounding white space; empty for None and NaN.

    Raises:
        InputError: If `value` is a date, a time, a formula error or invalid Unicode.
    """
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise InputError(
            f"a cell contains the date or time {value}, which may not be what was typed; "
            "format its column as text"
        )
    if isinstance(value, Mapping):
        return parse_text(next((value[key] for key in _TEXT_KEYS if key in value), None))
    if isinstance(value, list):
        return ", ".join(map(parse_text, value))
    if isinstance(value, float):
        return "" if math.isnan(value) else format(Decimal(f"{value:.15g}"), "f")
    if isinstance(value, Decimal):
        return format(value, "f")
    text = "" if value is None else str(value).strip()
    if text in _FORMULA_ERRORS:
        raise InputError(f"a formula has no result ({text}); calculate it, or type its value")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(
            "a cell contains an unpaired surrogate, such as a truncated emoji; remove it"
        )
    return text


def parse_list(value: Any) -> list[Any]:
    """Return `value` as a list. A literal such as "['a', 'b']" is parsed; a scalar is wrapped."""
    if isinstance(value, str) and (literal := parse_list_literal(value)) is not None:
        return literal
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None else [value]


def parse_answers(value: Any) -> list[Any]:
    """Parse an `answers` cell, `value`. Commas separate its values only inside square brackets."""
    if not isinstance(value, str) or parse_list_literal(value) is not None:
        return parse_list(value)
    separators = ["lines", "bars", "semicolons"]
    if value.strip().startswith("[") and value.strip().endswith("]"):
        separators.append("commas")
    values, separator = split_list(value, separators)
    return list(values) if separator else [value]


def parse_integer(value: Any, name: str, *, decimal_comma: bool = False) -> int | None:
    """Read a non-negative integer, which pandas may have written as "2.0".

    Args:
        value: The cell.
        name: The field's name, for the error message.
        decimal_comma: Whether the file's locale writes 3.5 as "3,5".

    Returns:
        The integer, or None if the cell is empty.

    Raises:
        InputError: If the cell contains anything else.
    """
    if not (text := parse_text(value)):
        return None
    number = _parse_plain_number(value, decimal_comma=decimal_comma)
    if number is None or not 0 <= number <= MAX_INTEGER or number != number.to_integral_value():
        raise InputError(f"{name} is {text[:40]}; expected an integer from 0 to {MAX_INTEGER}")
    return int(number)


def parse_window(start: Any, end: Any, *, decimal_comma: bool) -> tuple[float, float] | None:
    """Read the time window of a video.

    Args:
        start: The cell with the start in seconds.
        end: The cell with the end in seconds.
        decimal_comma: Whether the file's locale writes 3.5 as "3,5".

    Returns:
        The start and the end, or None if both cells are empty.

    Raises:
        InputError: If a cell is not a number, or unless 0 <= start < end.
    """
    if not (parse_text(start) or parse_text(end)):
        return None
    start_seconds = _parse_plain_number(start, decimal_comma=decimal_comma)
    end_seconds = _parse_plain_number(end, decimal_comma=decimal_comma)
    if start_seconds is None or end_seconds is None or not 0 <= start_seconds < end_seconds:
        raise InputError(
            f'the window from "{parse_text(start)[:20]}" to "{parse_text(end)[:20]}" is invalid; '
            "expected a start and an end, both in seconds, with 0 <= start < end"
        )
    return float(start_seconds), float(end_seconds)


def _parse_plain_number(value: Any, *, decimal_comma: bool) -> Decimal | None:
    text = value.number if isinstance(value, FormattedNumber) else parse_text(value)
    # In an answer a leading zero marks an identifier, but these fields are always numbers.
    number = _match_number(re.sub(r"^0+(?=\d)", "", text), decimal_comma=decimal_comma)
    return number.value if number and not number.symbol and number.scale == 1 else None


def _match_number(text: str, *, decimal_comma: bool) -> NumberMatch | None:
    """Return the number that is all of `text`. `decimal_comma` decides what "1,500" means."""
    number = next((match for match in find_numbers(text) if match.text == text), None)
    if number and decimal_comma and _is_last_separator_comma(text):
        return _match_number(text.replace(".", "").replace(",", "."), decimal_comma=False)
    return number


def _is_last_separator_comma(text: str) -> bool:
    return text.rfind(",") > text.rfind(".")


def get_spellings(value: Any, question: Question, *, decimal_comma: bool) -> tuple[str, ...]:
    """Read the known answer of an open question.

    Args:
        value: The cell, or one value of a list.
        question: Its question. A guessed answer type only adds a spelling.
        decimal_comma: Whether the file's locale writes 3.5 as "3,5".

    Returns:
        The answer as written or displayed, then any other spelling of the same value.

    Raises:
        InputError: If a separator in a number can be a decimal or a thousands separator.
    """
    text = parse_text(value)
    if yes_no_word := _YES_NO_WORDS.get(text.casefold()):
        if question.answer_type == "yes-no":
            return (yes_no_word,)
        is_guessed = question.answer_type == "auto" and question.resolved_type == "yes-no"
        return (text, yes_no_word) if is_guessed or len(text) > 1 else (text,)
    if isinstance(value, FormattedNumber):
        return (
            (text,)
            if normalize_text(text) == normalize_text(value.number)
            else (text, value.number)
        )
    if decimal_comma and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text):
        raise InputError(
            f"the answer {text} could be a decimal or thousands; "
            "write it without a separator, or with a fourth decimal"
        )
    number = _is_last_separator_comma(text) and _match_number(text, decimal_comma=decimal_comma)
    if number and number.symbol in {"", "%"} and number.scale == 1 and "." in f"{number.value:f}":
        with_point = f"{number.value:f}{number.symbol}"
        return (with_point,) if decimal_comma else (text, with_point)
    return (text,)
