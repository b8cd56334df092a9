"""Cleans up and classifies the sentences that a model writes."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from hgivr_core.answers import find_stated_answers, normalize_text, split_sentences
from hgivr_core.answers.markup import get_content

_STEP_LABEL = re.compile(r"(?:^|(?<=[.!?] ))step \d+\s*[:.)]\s*", re.IGNORECASE | re.MULTILINE)
_LIST_MARKER = re.compile(r"^(?:\d+[.)]|[-*•]) +(?=[^\W\d])")
_SENTENCE_END = re.compile(r"[.!?。][\"”)]?$")
_CONNECTIVE = re.compile(
    r"^(?:(?:first|then|next|finally|so|therefore|thus|however|also|now|up close|"
    r"looking closely)\b,? )+",
    re.IGNORECASE,
)
_TASK_COMMENT = re.compile(
    r"\b(?:question|choices?|options?|let's|let us|(?:I|we) (?:need|must|will|should))\b|\?$",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"\b(not sure|unclear|uncertain|hard to tell|cannot tell)\b", re.IGNORECASE)
_MIN_CLAIM_WORDS = 3


def remove_step_labels(text: str) -> str:
    """Remove labels such as "Step 2:" from `text`, since the engine numbers steps itself."""
    return _STEP_LABEL.sub("", text)


def remove_unfinished_text(text: str, *, remove_repeats: bool) -> str:
    """Remove an incomplete last sentence from a truncated response.

    Args:
        text: The response. If it has only one sentence, that sentence is kept.
        remove_repeats: Whether to remove sentences that equal an earlier one too.
    """
    sentences = split_sentences(text)
    if len(sentences) > 1 and not _SENTENCE_END.search(sentences[-1]):
        text = text.removesuffix(sentences.pop()).rstrip()
    if remove_repeats and len(set(sentences)) < len(sentences):
        return " ".join(dict.fromkeys(sentences))
    return text


def extract_first_step(text: str) -> str:
    """Return the first sentence of `text`, without a label such as "Step 2:"."""
    content = _LIST_MARKER.sub("", _STEP_LABEL.sub("", get_content(text)))
    sentence = next(iter(split_sentences(content)), "").rstrip(",;: ")
    return sentence if not sentence or _SENTENCE_END.search(sentence) else f"{sentence}."


def compute_word_distance(first: str, second: str) -> float:
    """Return 0 if `first` and `second` have the same words, and up to 1 if they share none."""
    word_lists = normalize_text(first).split(), normalize_text(second).split()
    return 1 - SequenceMatcher(None, *word_lists, autojunk=False).ratio()


def is_repetition(text: str, earlier_texts: Iterable[str]) -> bool:
    """Return whether `text` equals one of `earlier_texts` after normalization."""
    return any(normalize_text(text) == normalize_text(other) for other in earlier_texts)


def is_conclusion(step: str) -> bool:
    """Return whether `step` is empty or states the final answer."""
    return not step or bool(find_stated_answers(step)) or normalize_text(step) == "answer"


def is_claim(step: str) -> bool:
    """Return whether `step` says something that could be true or false of the media."""
    if is_conclusion(step) or _TASK_COMMENT.search(step):
        return False
    return len(step.split()) >= _MIN_CLAIM_WORDS


def expresses_doubt(step: str) -> bool:
    """Return whether `step` has a hedge such as "not sure"."""
    return bool(_HEDGE.search(step))


def convert_to_clause(claim: str, noun: str) -> str:
    """Convert a sentence to a clause that can follow "Is it true that".

    Args:
        claim: A sentence such as "First, I see a dog."
        noun: The word for the media, such as "image".

    Returns:
        A clause such as "the image shows a dog".
    """
    clause = _CONNECTIVE.sub("", claim).rstrip(".!")
    clause = re.sub(r"^(?:I|we) (?:can )?see (?!that)", f"the {noun} shows ", clause)
    clause = re.sub(r"^(?:I|we) (?:can )?see that ", "", clause)
    return re.sub(
        r"^(The|There|This|These|An?|It|In|On|No)\b", lambda match: match[0].lower(), clause
    )
