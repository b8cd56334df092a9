"""The one number syntax: digits as people and models write them, number words and LaTeX."""

import re
import threading
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import text_to_num

SIGNIFICANT_DIGITS = 12
MAX_FORMULA_LENGTH, MAX_FORMULA_EXPONENT = 80, 100

_SCALE_WORDS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
_SCALE_WORDS |= {"billion": 10**9, "trillion": 10**12, "mn": 10**6, "bn": 10**9, "tn": 10**12}
# A lowercase "m" is a metre.
_SCALE_SUFFIXES = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9}
_CURRENCY = "[$€£¥₹₩₽]"
_VULGAR_FRACTION = "[¼-¾⅐-⅞]"
_GROUP_SEPARATOR = "'’\N{NO-BREAK SPACE}\N{THIN SPACE}\N{NARROW NO-BREAK SPACE}"
_NUMBER = re.compile(
    rf"""
    (?<![A-Za-z\d_.^])(?<![A-Za-z\d][-–/:^])(?<!\d,)(?<!\^[-{{])    # Not inside an identifier.
    (?P<sign>[-−–+]|(?i:negative|minus)\ )?(?P<currency>{_CURRENCY}\ ?)?(?P<inner_sign>[-−–])?
    (?:
        (?:(?P<whole>\d{{1,15}})\ ?)?(?P<vulgar>{_VULGAR_FRACTION})
      | (?:(?P<mixed>\d{{1,15}})\ )?(?P<numerator>\d{{1,15}})[/⁄](?P<denominator>[1-9]\d{{0,14}})
      | (?P<grouped>[1-9]\d{{0,2}}(?:(?:,\d\d)*(?:,\d{{3}})+|(?:[{_GROUP_SEPARATOR}]\d{{3}})+)
            (?:\.\d+)?)
      | (?P<european>[1-9]\d{{0,2}}(?:[.{_GROUP_SEPARATOR}]\d{{3}})+,\d+
            |[1-9]\d{{0,2}}(?:\.\d{{3}}){{2,}}|\d+,\d+)
      | (?P<plain>(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{{1,2}})?)
    )
    (?!\d|[-–/:.,]\d|(?:st|nd|rd|th)\b)
    (?:\ ?(?P<scale_word>(?i:{"|".join(_SCALE_WORDS)}))\b|(?P<scale_suffix>[kKMB])\b)?
    (?P<symbol>\ ?(?:%|°(?![CF])|{_CURRENCY}(?!\ ?\d)))?
    """,
    re.VERBOSE,
)
_SPACE_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?: \d{3})+(?!\d)")
_UNIT = re.compile(
    r"(?:(?:square|cubic|sq\.?|degrees|US) )?(?:°|[^\W\d_])[^\W\d]*(?:\^?\{?-?[23]\}?)?"
    r"(?:(?:/| per )[^\W\d]+(?:\^?[23])?)?"
)
_UNIT_SYMBOLS = {"percent": "%", "degree": "°", "dollar": "$", "euro": "€", "usd": "$", "eur": "€"}
_WORD_OR_PUNCTUATION = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)*|\S")
_SIGN_WORD = re.compile(r"(?i:negative|minus) $")
_FORMULA_SIGN = re.compile(r"\\(?:[dt]?frac|sqrt|pi|times|cdot)|[√π×]|\d\^")
_FORMULA_PARSER_LOCK = threading.Lock()


@dataclass(frozen=True)
class NumberMatch:
    """A number in a text. The span includes its sign, scale word and symbol."""

    value: Decimal
    start: int
    end: int
    text: str
    scale: int = 1
    """The factor of a scale word such as "million", which `value` already includes."""
    symbol: str = ""
    """A currency, percent or degree sign."""
    is_spelled: bool = False


@dataclass(frozen=True)
class Quantity:
    """A text that is one number, with an optional unit in lowercase singular."""

    value: Decimal
    unit: str = ""
    scale: int = 1


def find_numbers(text: str, *, include_words: bool = False) -> list[NumberMatch]:
    """Find the numbers in a text, in order.

    Identifiers, dates, times, ordinals and digits with a leading zero are not numbers.

    Args:
        text: Any text.
        include_words: Whether English number words count too.
    """
    numbers = [_parse_match(match) for match in _NUMBER.finditer(text)]
    if include_words:
        covered = {index for number in numbers for index in range(number.start, number.end)}
        numbers += [
            number
            for number in _find_number_words(text)
            if covered.isdisjoint(range(number.start, number.end))
        ]
    return sorted(numbers, key=lambda number: number.start)


def parse_quantity(text: str) -> Quantity | None:
    """Parse a text that is one number or numeric formula, with at most a unit after it."""
    text = standardize_digits(text.strip().rstrip(".。"))
    numbers = find_numbers(text, include_words=True)
    if numbers and numbers[0].start == 0:
        number = numbers[0]
        unit = text[number.end :].strip()
        if not unit or (_UNIT.fullmatch(unit) and not _FORMULA_SIGN.match(unit)):
            unit = re.sub(r"(?<=\w\w)s$", "", unit.casefold())
            return Quantity(
                number.value, _UNIT_SYMBOLS.get(unit, unit) or number.symbol, number.scale
            )
    value = _evaluate_formula(text) if _FORMULA_SIGN.search(text) else None
    return None if value is None else Quantity(value)


def replace_numbers(
    text: str, format_value: Callable[[Decimal], str], *, include_words: bool = False
) -> str:
    """Replace each number that `find_numbers` finds with `format_value` of its value."""
    parts, position = [], 0
    for number in find_numbers(text, include_words=include_words):
        parts += [text[position : number.start], format_value(number.value)]
        position = number.end
    return "".join([*parts, text[position:]])


def standardize_digits(text: str) -> str:
    """Write "12 500" as 12500 and "2½" as 2 1/2, in a text that holds one number."""
    text = re.sub(_VULGAR_FRACTION, lambda m: f" {unicodedata.normalize('NFKC', m[0])}", text)
    return remove_digit_grouping(" ".join(text.replace("⁄", "/").split()))


def remove_digit_grouping(text: str) -> str:
    """Write "12 500" as 12500. In running text such a space can separate two numbers."""
    return _SPACE_GROUPED.sub(lambda match: match[0].replace(" ", ""), text)


def format_number(value: Decimal) -> str:
    """Write a value in its shortest decimal form. Integers keep all their digits."""
    if value != value.to_integral_value():
        value = Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}")
    digits = f"{value:f}" if value else "0"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _parse_match(match: re.Match[str]) -> NumberMatch:
    if match["vulgar"]:
        numerator, _, denominator = unicodedata.normalize("NFKC", match["vulgar"]).partition("⁄")
        value = int(match["whole"] or 0) + Decimal(numerator) / Decimal(denominator)
    elif match["numerator"]:
        value = int(match["mixed"] or 0) + Decimal(match["numerator"]) / int(match["denominator"])
    elif match["european"]:
        value = Decimal(re.sub(r"[^\d,]", "", match["european"]).replace(",", "."))
    else:
        value = Decimal(match["plain"] or re.sub(r"[^\d.]", "", match["grouped"]))
    scale_word = (match["scale_word"] or "").casefold()
    scale = _SCALE_WORDS.get(scale_word) or _SCALE_SUFFIXES.get(match["scale_suffix"], 1)
    if scale != 1:
        value *= scale
    if match["inner_sign"] or match["sign"] not in {None, "+"}:
        value = value.copy_negate()
    symbol = (match["currency"] or match["symbol"] or "").strip()
    return NumberMatch(value, match.start(), match.end(), match[0], scale, symbol)


class _WordToken(text_to_num.Token):  # type: ignore[misc]
    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word


def _find_number_words(text: str) -> list[NumberMatch]:
    words = list(_WORD_OR_PUNCTUATION.finditer(text))
    tokens = [_WordToken(word[0] if word[0].isascii() else ".") for word in words]
    numbers = []
    for occurrence in text_to_num.find_numbers(tokens, "en", threshold=0):
        start, end = words[occurrence.start].start(), words[occurrence.end - 1].end()
        # "O" is the letter far more often than it is zero.
        if occurrence.is_ordinal or text[start:end].lower() == "o":
            continue
        value = Decimal(occurrence.text)
        if sign := _SIGN_WORD.search(text, max(start - 9, 0), start):
            start, value = sign.start(), -value
        numbers.append(NumberMatch(value, start, end, text[start:end], is_spelled=True))
    return numbers


@lru_cache(maxsize=256)
def _evaluate_formula(text: str) -> Decimal | None:
    """Evaluate arithmetic on constants. Anything that could take long to evaluate gives None."""
    if len(text) > MAX_FORMULA_LENGTH or (not text.isascii() and re.search(r"[^ -~√π×−]", text)):
        return None
    import sympy
    from latex2sympy2_extended import latex2sympy

    latex = re.sub(r"√(\d+)", r"\\sqrt{\1}", text).replace("π", r"\pi ").replace("×", r"\times ")
    if re.search(r"[A-Za-z!]", _FORMULA_SIGN.sub("", latex)):
        return None
    try:
        with _FORMULA_PARSER_LOCK:
            expression = latex2sympy(latex.replace("−", "-"))
        exponents = [power.exp for power in expression.atoms(sympy.Pow)]
        if not all(e.is_Number and abs(e) <= MAX_FORMULA_EXPONENT for e in exponents):
            return None
        value = Decimal(f"{float(expression):.{SIGNIFICANT_DIGITS + 3}g}")
    except Exception:  # The parser raises the base class for a syntax error.
        return None
    return value if value.is_finite() else None
