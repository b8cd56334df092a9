"""Finds the parts of a claim that OCR can test: quotations, numbers and clauses."""

import re

from hgivr_core.heuristics.image_references import remove_image_references
from hgivr_core.heuristics.words import split_words

QUOTATION = re.compile(r"[\"“]([^\"“”]{2,120})[\"”]")
# In such a sentence, a mention of an object or a value does not assert it.
NON_ASSERTIVE = re.compile(
    r"\b(no|not|none|never|neither|nor|without|cannot|or|if|whether|unless|like|unlike|instead|"
    r"rather|except|may|might|could|would|perhaps|maybe|possibly|missing|absent|lacks?|gone|"
    r"resembl\w+|false|untrue|wrong|incorrect)\b|n['’]t\b|\?",
    re.IGNORECASE,
)
_READING_VERB = re.compile(r"\b(says?|reads?|written|printed|titled?|label\w*|text|words?)\b")
_BARE_QUOTATION = re.compile(r"the (text|image)( in the image)? (says|reads)")
_CLAUSE_SEPARATOR = re.compile(r",? (?:and|while|but) |[,;] ")


def may_cite_printed_text(claim: str) -> bool:
    """Return whether `claim` holds a digit or a quotation mark."""
    return bool(re.search(r'[\d"“]', claim))


def is_assertive(claim: str) -> bool:
    """Return whether `claim` has no negation, condition or hedge outside its quotations."""
    return not NON_ASSERTIVE.search(QUOTATION.sub("", claim))


def find_quotations(claim: str) -> list[str]:
    """Return the quoted passages of `claim`, without their quotation marks."""
    return QUOTATION.findall(claim)


def attributes_quotation_to_image(claim: str) -> bool:
    """Return whether `claim` says that its quotations are printed, as in 'The sign reads "X".'"""
    return bool(_READING_VERB.search(_remove_quotations(claim)))


def is_bare_quotation(claim: str) -> bool:
    """Return whether `claim` says only that its quotations are printed, and not where."""
    return bool(_BARE_QUOTATION.fullmatch(_remove_quotations(claim)))


def split_clauses(claim: str) -> list[str]:
    """Split `claim` at conjunctions and commas. A leading "in ...," stays with its clause."""
    return _CLAUSE_SEPARATOR.split(re.sub(r"^(in [^,]+),", r"\1", claim))


def _remove_quotations(claim: str) -> str:
    return " ".join(split_words(remove_image_references(QUOTATION.sub("", claim))))
