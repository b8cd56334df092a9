"""Matches questions and claims with the labeled values of a receipt, form or chart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from hgivr_core.answers import normalize_text
from hgivr_core.answers.numbers import find_numbers, parse_quantity
from hgivr_core.heuristics.image_references import remove_image_references
from hgivr_core.heuristics.words import MAX_SENTENCE_LENGTH, split_words

_DOCUMENT = (
    r"(?:the|this) (?:image|picture|photo|receipt|invoice|bill|form|document|page|chart|graph)"
)
_LOCATION = rf"(?: (?:shown|printed|listed))?(?: (?:in|on|of) {_DOCUMENT})?"
_FIELD_QUESTION = re.compile(
    rf"(?:what (?:s|is|was)|how much (?:is|was|did|does)) (.+?){_LOCATION}(?: cost)?"
)
_FIELD_STATEMENT = re.compile(
    rf"(?:(?:in|on) {_DOCUMENT} )?(.+?){_LOCATION} (?:is|was|has|had|costs?|equals)"
)
# Words around a label that ask for its value and do not change which value that is.
_LABEL_PHRASE = re.compile(
    r"(?:(?:the|an?) )?(?:(?:value|amount|price|cost) (?:of|for) (?:(?:the|an?) )?)?"
    r"(.+?)(?: (?:value|amount|price|cost))?"
)


@dataclass(frozen=True)
class Field:
    """A label and the value that is printed beside it."""

    label: str
    value: str


def find_field(phrase: str, fields: Sequence[Field]) -> Field | None:
    """Return the item of `fields` whose whole label is `phrase`, if that label has one value."""
    match = _LABEL_PHRASE.fullmatch(phrase)
    names = {_normalize_label(name) for name in (phrase, match[1] if match else phrase)}
    matching = [field for field in fields if _normalize_label(field.label) in names]
    return matching[0] if len({field.value for field in matching}) == 1 else None


def parse_field_question(question: str) -> str | None:
    """Return "the total" if `question` is "What is the total?", or None for another form."""
    match = _FIELD_QUESTION.fullmatch(_normalize_text(question))
    return match[1] if match else None


def parse_field_statement(clause: str) -> tuple[str, str] | None:
    """Split a `clause` such as "The total is $14.90" into subject and value, or return None."""
    if len(clause) > MAX_SENTENCE_LENGTH:
        return None
    clause = remove_image_references(clause).strip().rstrip(".")
    for separator in re.finditer(r" (?=\S*\d)", clause):
        subject, value = clause[: separator.start()], clause[separator.end() :]
        match = _FIELD_STATEMENT.fullmatch(_normalize_text(subject))
        if match and (" " not in value or parse_quantity(value)):
            return match[1], value
    return None


def compare_values(stated: str, printed: str) -> bool | None:
    """Compare a stated value with a printed one.

    Args:
        stated: The value in a step or an answer.
        printed: The value that OCR read.

    Returns:
        Whether they are equal, or None if `stated` is not a bare value, has another unit, or
        may be a rounded or reformatted form of `printed`.
    """
    stated_quantity, printed_quantity = parse_quantity(stated), parse_quantity(printed)
    if not stated_quantity or not printed_quantity:
        if normalize_text(stated) == normalize_text(printed):
            return True
        digits = [re.findall(r"[1-9]\d*", text) for text in (stated, printed)]
        is_comparable = " " not in stated + printed and digits[0] and not find_numbers(printed)
        return False if is_comparable and sorted(digits[0]) != sorted(digits[1]) else None
    if len({stated_quantity.unit, printed_quantity.unit} - {""}) > 1:
        return None
    if stated_quantity.value == printed_quantity.value:
        return True
    exponent = int((stated_quantity.value / stated_quantity.scale).as_tuple().exponent)
    tolerance = Decimal("0.5").scaleb(exponent) * stated_quantity.scale
    is_rounded = abs(stated_quantity.value - printed_quantity.value) < tolerance
    omits_scale = stated_quantity.value * printed_quantity.scale == printed_quantity.value
    return None if is_rounded or omits_scale else False


def _normalize_text(text: str) -> str:
    return " ".join(split_words(remove_image_references(text)))


def _normalize_label(label: str) -> str:
    words = " ".join(split_words(label)).removeprefix("the ")
    return re.sub(r"(?<=\w )(?:no|nr|#)$", "number", words)
