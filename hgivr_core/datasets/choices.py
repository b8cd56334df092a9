"""Reads a question's choices, and resolves its known answer to one of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any

from hgivr_core.answers import Question, normalize_text
from hgivr_core.datasets.cells import parse_text
from hgivr_core.datasets.lists import (
    create_ambiguity_error,
    parse_list_literal,
    split_list,
)
from hgivr_core.errors import InputError

COMMA_SEPARATORS = ("commas", "unspaced commas")
_LETTER_AND_TEXT = re.compile(r"\(?([A-Za-z])(?:[.):]\s*(.*))?", re.DOTALL)
_GROUPED_NUMBERS = re.compile(r"(?:\D?\d{1,3}(?:,\d{3}(?!\d))++(?:,|$)){2,}")


@dataclass(frozen=True)
class Choices:
    """The choices of one row, and how they were stored."""

    by_letter: Mapping[str, str] = field(default_factory=dict)
    """The non-empty choices. An empty choice's letter is skipped, not reassigned."""
    has_letters: bool = False
    """Whether the dataset itself assigns the letters, as columns A and B do."""
    separator: str = ""
    """The key in `lists.SEPARATORS` at which a cell's text was split, if it was."""

    @property
    def texts(self) -> list[str]:
        """The non-empty choices in order."""
        return list(self.by_letter.values())


def parse_choices(value: Any) -> Choices:
    """Read the choices in one cell.

    Args:
        value: A list, a mapping from labels, the text of a list, or None.

    Returns:
        The choices, which are empty for an open question.

    Raises:
        InputError: If text can be split into choices in more than one way.
    """
    if isinstance(value, Mapping) and isinstance(value.get("text"), list):
        value = value["text"]
    if isinstance(value, Mapping):
        return _read_labeled_choices({str(label).upper(): cell for label, cell in value.items()})
    separator = ""
    if isinstance(value, str) and (literal := parse_list_literal(value)) is not None:
        value = literal
    elif isinstance(value, str):
        text = value
        value, separator = split_list(text)
        _check_commas(text, value, separator)
    if not isinstance(value, list):
        value = [value]
    if len(value) == 1 and isinstance(value[0], list):
        value = value[0]
    return Choices(_assign_letters(value), separator=separator)


def _read_labeled_choices(cells: Mapping[str, Any]) -> Choices:
    labels = sorted(cells, key=lambda label: (len(label), label))
    if not all(len(label) == 1 and label in ascii_uppercase for label in labels):
        return Choices(_assign_letters([cells[label] for label in labels]))
    texts = {label: parse_text(cells[label]) for label in labels}
    return Choices({label: text for label, text in texts.items() if text}, has_letters=True)


def _assign_letters(values: Sequence[Any]) -> dict[str, str]:
    texts = enumerate(map(parse_text, values))
    return {chr(ord("A") + index): text for index, text in texts if text}


def _check_commas(text: str, parts: Sequence[str], separator: str) -> None:
    """Reject a comma-separated cell in which a comma may also be part of a choice."""
    if separator not in COMMA_SEPARATORS:
        return
    if separator == "unspaced commas" and (
        re.search(r"\d,0\d\d(?!\d)", text) or _GROUPED_NUMBERS.fullmatch(text)
    ):
        raise create_ambiguity_error(text, "a comma may be a thousands separator")
    if len(set(parts)) < len(parts):
        raise create_ambiguity_error(text, "splitting it at commas repeats a choice")
    if len(split_list(re.sub(r"(?<=\d),(?=\d)", "", text), ["unspaced commas"])[0]) > len(parts):
        raise create_ambiguity_error(text, "only some of its commas are followed by a space")


def find_choice(text: str, question: Question, choices: Choices, *, prefer_letter: bool) -> str:
    """Find the choice that a known answer gives by its text, its letter or both.

    Args:
        text: The known answer.
        question: The question that was made from `choices`.
        choices: The choices with their letters in the dataset.
        prefer_letter: Whether "B" is a letter even when a choice reads "B".

    Returns:
        One of `question.choices`.

    Raises:
        InputError: If `text` names no choice.
    """
    by_letter = dict(zip(choices.by_letter, question.choices, strict=True))
    letter_match = _LETTER_AND_TEXT.fullmatch(text)
    choice = by_letter.get(letter_match[1].upper()) if letter_match else None
    if (
        letter_match
        and letter_match[2]
        and normalize_text(letter_match[2]) != normalize_text(choice or "")
    ):
        choice = None
    equivalent_choices = {
        other for other in question.choices if normalize_text(other) == normalize_text(text)
    }
    if choice and (prefer_letter or choices.has_letters or not equivalent_choices):
        return choice
    if text in question.choices:
        return text
    if len(equivalent_choices) == 1:
        return equivalent_choices.pop()
    advice = "write its text or its letter"
    if text.isdecimal():
        advice += (
            ", or map a position with --column answer_index=NAME (from 0) "
            "or --column answer_number=NAME (from 1)"
        )
    choice_list = format_choices(question.choices)
    raise InputError(f"the answer {text[:60]} is none of the choices {choice_list}; {advice}")


def format_choices(texts: Sequence[str]) -> str:
    """Return `texts` on one line, each quoted so that its bounds are visible."""
    return ", ".join(f'"{text[:40]}{"…" if len(text) > 40 else ""}"' for text in texts)
