"""Finds where a reply states its answer or declines to give one, for any answer type."""

import re

from hgivr_core.answers.markup import BRACED_GROUP

STATED, REFUSAL, NO_ANSWER = "stated answer", "refusal", "no answer found"
MAX_STATEMENT_LENGTH = 2000

_DELIMITED_ANSWER = re.compile(
    rf"\\boxed{BRACED_GROUP}|<(?:answer|conclusion)>(.*?)(?:</(?:answer|conclusion)>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_ANSWER_NOUN = (
    "answer|antwort|antwoord|réponse|respuesta|resposta|risposta|ответ|odpowiedź|cevap|jawaban"
)
_ANSWER_MARKER = re.compile(
    rf"(?:\b(?:{_ANSWER_NOUN}|(?:correct|best|right|closest|final) (?:option|choice))"
    r"(?:(?: to| for| here| from| that| based| corre[ct]+[ae])\b[^.:\n]{0,120}?)?"
    r"(?: (?:is|would be|should be|must be|will be|remains|ist|lautet|est|es|é|è)\b\s*:?|\s*[:=])"
    r"|\bmy answer to\b|\bI(?:['’]ll| will| would|['’]d)? (?:choose|pick|select|go with)\b:?"
    r"|答案\s*[是为為:：]+)\s*",
    re.IGNORECASE,
)
_ABBREVIATIONS = (
    "[A-Z]",
    "Mr",
    "Mrs",
    "Ms",
    "Dr",
    "St",
    "Mt",
    "Prof",
    "vs",
    "approx",
    r"e\.g",
    r"i\.e",
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])"
    + "".join(rf"(?<!\b{abbreviation}\.)" for abbreviation in _ABBREVIATIONS)
    + r"(?!(?<=\bNo\.) \d)\s+|(?<=[。])|\s*\n\s*"
)
_LIST_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) .*\n\s*(?:[-*•]|\d+[.)]) ")
_ANSWERING_VERB = "(?:tell|say|see|determine|answer|provide|help|assist|identify)"
# Only the speaker's inability counts: "He is unable to open it" is an answer.
_REFUSAL = re.compile(
    r"(?:^\W*(?:sorry\W+)?|\bI(?:['’]m| am)? )"
    r"(?:do(?:n['’]t| not) know|not sure|(?:have )?no idea|unsure|"
    rf"(?:can(?:not|['’]t| not)|unable to) {_ANSWERING_VERB})\b"
    rf"|\b(?:im|not )possible to {_ANSWERING_VERB}\b|\bno way (?:to tell|of knowing)\b"
    r"|\bcan(?:not|['’]t) be (?:determined|answered)\b"
    r"|\b(?:not enough|insufficient) information\b",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r"[\"“][^\"”]*[\"”]")
_GUESS = re.compile(r"\b(?:but|however|though|probably|likely|maybe|perhaps)\b", re.IGNORECASE)


def split_sentences(text: str) -> list[str]:
    """Split `text` at sentence ends and line breaks, but not after an initial or a title."""
    return [part for part in _SENTENCE_END.split(text.strip()) if part]


def is_refusal(sentence: str) -> bool:
    """Return whether a sentence declines to answer, and offers no guess after that."""
    sentence = _QUOTATION.sub("", sentence)
    refusal = _REFUSAL.search(sentence)
    return refusal is not None and not _GUESS.search(sentence, refusal.end())


def find_stated_answers(text: str, *, delimited_only: bool = False) -> list[str]:
    """Return each boxed or tagged answer, and what follows each "the answer is", last first."""
    statements = [
        (match.end(), (match[1] or match[2] or "").strip())
        for match in _DELIMITED_ANSWER.finditer(text)
    ]
    for marker in () if delimited_only else _ANSWER_MARKER.finditer(text):
        tail = text[marker.end() : marker.end() + MAX_STATEMENT_LENGTH].strip()
        statement = tail if _LIST_ITEM.match(tail) else next(iter(split_sentences(tail)), "")
        if not _ANSWER_MARKER.match(statement):
            statements.append((marker.end(), _DELIMITED_ANSWER.sub(r"\1\2", statement)))
    return [statement for _, statement in sorted(statements, reverse=True) if statement]
