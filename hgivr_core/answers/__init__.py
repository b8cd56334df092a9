"""Extracts the answer from a reply, and decides when two answers are equal."""

from hgivr_core.answers.equality import normalize_text
from hgivr_core.answers.extraction import WHOLE_REPLY, Answer, extract_answer, parse_answer
from hgivr_core.answers.question import Example, Question
from hgivr_core.answers.statements import STATED, find_stated_answers, split_sentences

__all__ = [
    "STATED",
    "WHOLE_REPLY",
    "Answer",
    "Example",
    "Question",
    "extract_answer",
    "find_stated_answers",
    "normalize_text",
    "parse_answer",
    "split_sentences",
]
