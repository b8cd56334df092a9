"""Classifies a question by its wording."""

import re

from hgivr_core.answers import Answer, Question

_NAME_QUESTION = re.compile(
    r"((in|for|at) )?(which|who|where|when|name|what\S*( \w+)? the name|"
    r"what (year|country|(?!is|was)\w+( \w+)? (has|had)))\b",
    re.IGNORECASE,
)
# "How many degrees did it change?" may have a negative answer.
_COUNT_QUESTION = re.compile(
    r"how many (?!more|less|fewer)\w+( \w+)? (are (there|visible|shown|in)|(can|do) you see)\b",
    re.IGNORECASE,
)
_WHOLE_IMAGE_QUESTION = re.compile(
    r"\b((how many|number of|count|two|three|four|five|several|all|every|each|only|other|another|"
    r"most|least|(larg|small|bigg|tall|short|long|near|clos|f[au]rth|high|low)est|where)\b|"
    r"which (side|corner|half|part)|(left|right|top|bottom|middle|cent(er|re)|corner)( side| half)?"
    r"( of (the|this) (image|picture|photo)|\?))",
    re.IGNORECASE,
)


def is_name_question(question: str) -> bool:
    """Return whether `question` asks for a name or a label, and not for a computed value."""
    return bool(_NAME_QUESTION.match(question))


def is_count_question(question: str) -> bool:
    """Return whether `question` asks for the number of visible objects."""
    return bool(_COUNT_QUESTION.match(question))


def needs_whole_image(question: str) -> bool:
    """Return whether `question` asks for a count, a superlative or a position in the image."""
    return bool(_WHOLE_IMAGE_QUESTION.search(question))


def get_polarity(question: Question, answer: Answer) -> bool | None:
    """Return True if `answer` to `question` is "yes", False if it is "no", and otherwise None."""
    polarities = {question.get_answer_key("yes"): True, question.get_answer_key("no"): False}
    return polarities.get(answer.key or "")
