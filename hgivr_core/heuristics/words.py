"""Splits text into the words by which a question is matched with printed text."""

import re

# Longer text is not parsed, which bounds the time that a parse takes.
MAX_SENTENCE_LENGTH = 300
WORD = re.compile(r"\d+(?:[.,]\d+)*(?:(?:st|nd|rd|th)\b)?|[^\W\d]+|[^\w\s.,?!:;'’\"“”()-]")
_FUNCTION_WORD = re.compile(
    r"an?|the|is|are|was|were|do|does|did|of|in|on|at|to|and|or|it|this|that|what|which|how"
)


def split_words(text: str) -> list[str]:
    """Split `text` into lowercase words, numbers and symbols. Punctuation is dropped."""
    return WORD.findall(text.casefold())


def extract_search_terms(words: list[str]) -> list[str]:
    """Return the lowercase `words` without function words and without a plural "s"."""
    return [word.removesuffix("s") for word in words if not _FUNCTION_WORD.fullmatch(word)]
