"""Translates a question about a chart into tokens, or fails if any word is unaccounted for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.answers.numbers import NumberMatch, find_numbers
from hgivr_core.heuristics.charts.data import YEAR_LABEL, Chart
from hgivr_core.heuristics.words import MAX_SENTENCE_LENGTH, WORD, split_words

_THAN = "(?:than|then)"
_MORE = "(?:more|greater|higher|larger|bigger)"
_LESS = "(?:less|lower|smaller|fewer)"
# The first pattern that matches wins, so a phrase comes before the words that it contains.
_OPERATORS = {
    "ge": rf"at least|not? {_LESS} {_THAN}|{_MORE} {_THAN} or equal to",
    "le": rf"at most|not? {_MORE} {_THAN}|{_LESS} {_THAN} or equal to",
    "orge": rf"or (?:{_MORE}|above)(?! {_THAN})",
    "orle": rf"or (?:{_LESS}|below)(?! {_THAN})",
    "gt": rf"{_MORE} {_THAN}|above|over|exceeds?|exceeding",
    "lt": rf"{_LESS} {_THAN}|below|under",
    "eq": r"equals?(?: to)?|same as|exactly",
    "latest": r"most recent|least old|latest|newest",
    "earliest": r"least recent|earliest",
    "max": r"highest|largest|biggest|greatest|longest|tallest|maximum|max|peak|most",
    "min": r"lowest|smallest|shortest|minimum|min|least|fewest",
    "more": _MORE,
    "less": _LESS,
    "first": r"first",
    "last": r"last",
    "top": r"top",
    "bottom": r"bottom",
    "leftmost": r"left ?most",
    "rightmost": r"right ?most",
    "sum": r"sum total|total sum|sum|total|add(?: up)?",
    "combined": r"in total|combined|altogether|together",
    "mean": r"average|mean",
    "median": r"median",
    "product": r"product(?= of)",
    "difference": r"(?:absolute )?difference|gap(?= between)",
    "ratio": r"ratio",
    "minus": r"minus",
    "plus": r"plus",
    "divided": r"divided by",
}
_GRAMMAR_WORDS = {
    "": r"the|a|an|please|shown|represented|displayed|(?:in|on|of|from) (?:the |this )?"
    r"(?:given )?(?:bar |pie |line )?(?:chart|graph|image|picture|plot|table|figure)",
    "what": r"what ?s(?: is)?|what (?:is|was|are|were)|what(?= the)|find(?: out)?|calculate|"
    r"compute|give|tell me",
    "which": r"(?:in |on |for )?(?:which|what)",
    "who": r"who",
    "when": r"when",
    "howmany": r"(?:in |on |for )?how many",
    "howmuch": r"(?:by )?how much",
    "is": r"is|was|are|were|does|do|did",
    "has": r"has|have|had|having|with|shows?|records?|recorded|reach(?:es|ed)?|represents?",
    "rank2": r"second|2nd",
    "rank3": r"third|3rd",
    "rank4": r"fourth|4th",
    "name": r"name|label",
    "others": r"others?|rest|remaining",
    "in": r"in|on|for|by|per|among|across",
    "than": _THAN,
    **{
        word: word for word in ("of", "and", "or", "to", "from", "between", "all", "there", "times")
    },
    # A mark is one drawn element. A category names what the labels are, which a total is not.
    "mark": r"(?:bar|column|segment|slice|data ?point)s?",
    "category": r"(?:countr|cit|compan|categor|entr)(?:y|ies)|"
    r"(?:item|region|state|place|brand|(?:age )?group)s?",
    "value": r"(?:data )?(?:value|number|amount|figure)s?|data",
}
_PERCENT_WORDS = r"%|percent(?:age)?s?(?: points?)?|shares?|rates?"
_LABEL_TYPES = {
    "year": YEAR_LABEL.pattern,
    "month": r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?( '?\d+)?",
    "day": r"(mon|tue|wed|thu|fri|sat|sun)([a-z]*day)?\.?",
    "quarter": r"q[1-4]( '?\d+)?",
}
# A caption that prints one of these does not make it part of the chart's subject.
_QUALIFIER = re.compile(
    r"not?|non|never|without|except|excluding|but|or|only|before|after|since|until|each|every|"
    r"blue|red|green|gr[ae]y|yellow|orange|brown|purple|pink|black|white|colou?r\w*"
)
_NEGATION = re.compile(r"\b(?:not?|non|never|without)\b|n['’]t\b", re.IGNORECASE)
_LEXICON = {
    token: re.compile(rf"(?:{pattern})(?= |$)")
    for token, pattern in (_OPERATORS | _GRAMMAR_WORDS).items()
}


@dataclass(frozen=True)
class TokenizedQuestion:
    """`text` holds tokens, each followed by a space.

    "label3" stands for `chart.points[3]`, "number0" for `numbers[0]`, and "topic" for a word of
    the chart's own captions.
    """

    text: str
    numbers: tuple[NumberMatch, ...]


def has_operator(question: str) -> bool:
    """Return whether `question` compares, ranks or combines values. This needs no OCR."""
    text = " ".join(split_words(question))
    return any(re.search(rf"\b(?:{pattern})\b", text) for pattern in _OPERATORS.values())


def get_period_name(chart: Chart) -> str | None:
    """Return "year", "quarter", "month" or "day" if every label of `chart` is one."""
    for name, pattern in _LABEL_TYPES.items():
        if all(re.fullmatch(pattern, point.label.lower()) for point in chart.points):
            return name
    return None


def tokenize_question(question: str, chart: Chart) -> TokenizedQuestion | None:
    """Account for every word of a question as a label, a number, an operator or a caption word.

    Args:
        question: The question as it was typed.
        chart: The chart that supplies labels and captions.

    Returns:
        The tokens, or None if a word is none of these.
    """
    if len(question) > MAX_SENTENCE_LENGTH:
        return None
    text = question.lower()
    matches = list(WORD.finditer(text))
    words = [match[0] for match in matches]
    # Scale suffixes depend on case, and lower() can change the length of a string.
    numbers = find_numbers(question if len(text) == len(question) else text, include_words=True)
    vocabulary = _build_vocabulary(chart)
    tokens, index = [], 0
    while index < len(words):
        candidates = [_match_label(words[index:], chart)]
        for position, number in enumerate(numbers):
            if number.start <= matches[index].start() < number.end:
                length = sum(match.start() < number.end for match in matches[index:])
                is_topic = YEAR_LABEL.fullmatch(number.text) and number.text in vocabulary
                candidates.append(("topic" if is_topic else f"number{position}", length))
        candidates.append(_match_lexicon(" ".join(words[index:])))
        candidates.append(_match_vocabulary(words[index:], vocabulary, chart))
        token, length = max(candidates, key=lambda candidate: candidate[1])
        if not length:
            return None
        tokens.append(token)
        index += length
    # The longest bar has the highest value, but the longest day need not.
    if {"longest", "tallest", "shortest"} & set(words) - vocabulary.keys() and "mark" not in tokens:
        return None
    token_text = "".join(f"{token} " for token in tokens if token)
    # "Women with raised blood pressure" is one subject, if the captions print all of it.
    return TokenizedQuestion(token_text.replace("topic has topic ", "topic "), tuple(numbers))


def _match_label(words: Sequence[str], chart: Chart) -> tuple[str, int]:
    """Match the longest label that starts `words`, so that "South Sudan" is not "Sudan"."""
    longest_match = ("", 0)
    for index, point in enumerate(chart.points):
        label = split_words(point.label)
        if len(label) > longest_match[1] and words[: len(label)] == label:
            longest_match = (f"label{index}", len(label))
    return longest_match


def _match_lexicon(text: str) -> tuple[str, int]:
    for token, pattern in _LEXICON.items():
        if match := pattern.match(text):
            return token, len(match[0].split())
    return "", 0


def _match_vocabulary(
    words: Sequence[str], vocabulary: dict[str, str], chart: Chart
) -> tuple[str, int]:
    if words[0].removesuffix("s") == get_period_name(chart):
        return "period", 1
    match = re.match(rf"(?:{_PERCENT_WORDS})(?= |$)", " ".join(words))
    if match and "%" in vocabulary:
        return "value", len(match[0].split())
    token = vocabulary.get(words[0].removesuffix("s"))
    return (token, 1) if token else ("", 0)


def _build_vocabulary(chart: Chart) -> dict[str, str]:
    """Map the words that the chart prints about its subject to their tokens."""
    label_words = {word for point in chart.points for word in split_words(point.label)}
    vocabulary = {
        word.removesuffix("s"): "topic"
        for point in chart.points
        for word in split_words(point.unit)
    }
    for caption in chart.captions:
        # "Satisfied" is not the subject of a chart of those who are not satisfied.
        words = split_words(_NEGATION.split(caption)[0])
        for previous, word in zip(["", *words], words, strict=False):
            if word not in label_words and not _QUALIFIER.fullmatch(word):
                is_category = previous == "by" and word == words[-1]
                vocabulary[word.removesuffix("s")] = "category" if is_category else "topic"
    # In "Which capital is largest?", a word that ends every label names what the labels are.
    endings = {word for point in chart.points for word in split_words(point.label)[-1:]}
    if len(endings) == 1:
        vocabulary[endings.pop().removesuffix("s")] = "category"
    return vocabulary
