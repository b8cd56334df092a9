"""Finds the option that a reply to a multiple-choice question selects."""

import re
import unicodedata
from collections.abc import Iterator

from hgivr_core.answers.equality import normalize_text
from hgivr_core.answers.markup import remove_formatting
from hgivr_core.answers.question import Question
from hgivr_core.answers.statements import (
    NO_ANSWER,
    REFUSAL,
    STATED,
    find_stated_answers,
    is_refusal,
    split_sentences,
)

_WORD_FOR_OPTION = r"(?i:option|choice|letter)"
_LEADING_LETTER = re.compile(
    rf"[\s\"'*-]*(?:(?:probably|likely|clearly|definitely|still|therefore),? )?"
    rf"(?:{_WORD_FOR_OPTION}\s+)?"
    r"(?:[(\[]([A-Za-z])[)\]]|([A-Za-z])(?=\)|[.:,](?!\w)|\W*$)|([A-Z])(?=\s))"
)
# After a bare "A" or "I", these words show that it is a letter, not the article or the pronoun.
_AFTER_A_LETTER = re.compile(r"\s+(?:[^\w\s]|(?:is|because|since|as|seems|fits)\b)")
_ALTERNATIVE = re.compile(r"[)\]]?(?: ?[,/&+、]| or| and| ) ?\(?[A-Z]\b(?! [a-z]|['-])")
_EMPHASISED_LETTER = re.compile(r"(\*\*|__|\$|`|\")\(?([A-Z])[.)]?\1")
_RETRACTION = re.compile(r"\W*(?:wait|actually|no,|however|on second|correction)", re.IGNORECASE)
_NON_LATIN_NEGATION = re.compile(r"[不非错錯]|ない|ません|아니|아닙|\b[Нн]е")
_MARKED_LETTER = re.compile(
    rf"(?<!\w)[(\[]([A-Za-z])[)\]]|\b{_WORD_FOR_OPTION} ([A-Z])\b|(?<![\w(])([A-Z])\)"
    r"|\b([A-Z]) is (?:the )?(?:correct|right|best|answer)"
    r"|\b(?i:is|it's|be|so|but|say|thus|therefore|hence),? ([A-Z])\W*$"
)
_CLAUSE_END = re.compile(
    r"[;,] (?!but no)|\b(?:but(?! no)|because|since|while|whereas)\b", re.IGNORECASE
)
_DENIAL_BEFORE = re.compile(
    r"(?:\bnot|n't|\bneither|\bnor|\bthan|\binstead of|\brul\w+ out|\beliminat\w+|\breject\w*"
    r"|\bunlike|\bcannot)(?: \w+){0,2}\W*$",
    re.IGNORECASE,
)
_DENIAL_AFTER = re.compile(
    r"(?:\W*\w+){0,4}?\W*(?:is|are|seems|looks|would be|can be) "
    r"(?:wrong|incorrect|false|unlikely|ruled out|eliminated)"
    r"|\W*(?:(?:is|does|can) ?(?:not|n't|'t)\b|but no)",
    re.IGNORECASE,
)


def find_choice(content: str, question: Question, *, is_stated: bool) -> tuple[int | None, str]:
    """Return the index of the option that a reply picks, or None, and the rule that decided."""
    # The prompt asks for a letter, so a lone letter is a label even if it is also an option.
    if content in question.choices and content.upper() not in set(question.letters):
        return question.choices.index(content), STATED if is_stated else "opens with the option"
    text = unicodedata.normalize("NFKC", content).replace("’", "'")
    text = remove_formatting(_EMPHASISED_LETTER.sub(r"(\2)", text))
    statements = find_stated_answers(text) or ([text] if is_stated else [])
    candidates = _find_candidates(split_sentences(text), statements, question)
    decided = (found for found in candidates if found[0] is not None or found[1] == REFUSAL)
    return next(decided, (None, NO_ANSWER))


def _find_candidates(
    parts: list[str], statements: list[str], question: Question
) -> Iterator[tuple[int | None, str]]:
    """Yield what each rule finds, the most reliable rule first."""
    if len(parts) > 1 and _RETRACTION.match(parts[-1]) and not find_stated_answers(parts[-1]):
        yield _get_only(_find_choices_by_letter(parts[-1], question)), "corrected at the end"
    for statement in statements:
        yield _find_opening_choice(statement, question), STATED
        yield from _find_mentions(statement, question, STATED)
    openings = [_find_opening_choice(part, question) for part in parts]
    is_listing = len(set(openings) - {None}) > 1
    if parts and not is_listing:
        yield openings[0], "opens with the option"
    if parts and (not is_listing or openings[-2] is None):
        yield openings[-1], "ends with the option"
    for part, opening in zip(reversed(parts), reversed(openings), strict=True):
        if not is_listing or opening is None:
            yield from _find_mentions(part, question, "last option named")


def _find_mentions(
    sentence: str, question: Question, rule: str
) -> Iterator[tuple[int | None, str]]:
    yield _get_only(_find_choices_by_letter(sentence, question)), rule
    # An option such as "Cannot be determined" reads like a refusal.
    worded = _get_only(_find_choices_by_text(sentence, question))
    if is_refusal(sentence) and (worded is None or not is_refusal(question.choices[worded])):
        yield None, REFUSAL
    yield worded, rule
    # In another script, a lone Latin capital can only be an option's label.
    latin_words = set(re.findall(r"[A-Za-z]+", sentence))
    has_other_script = any(character.isalpha() and ord(character) > 0x24F for character in sentence)
    if has_other_script and len(latin_words) == 1 and not _NON_LATIN_NEGATION.search(sentence):
        yield _get_only({question.letters.find(w) for w in latin_words if len(w) == 1} - {-1}), rule


def _get_only(indices: set[int]) -> int | None:
    return min(indices) if len(indices) == 1 else None


def _normalize_choices(question: Question) -> list[str]:
    return [normalize_text(remove_formatting(choice)) for choice in question.choices]


def _find_opening_choice(text: str, question: Question) -> int | None:
    """Return the option that `text` equals, or whose letter it starts with."""
    letter, key = _find_opening_letter(text, question), normalize_text(text)
    keys = _normalize_choices(question)
    if key in keys and (letter is None or len(key) > 1):
        exact = text.rstrip(".")
        return question.choices.index(exact) if exact in question.choices else keys.index(key)
    return letter


def _find_opening_letter(text: str, question: Question) -> int | None:
    match = _LEADING_LETTER.match(text)
    if not match or _ALTERNATIVE.match(text, match.end()) or _DENIAL_AFTER.match(text, match.end()):
        return None
    if match[3] in {"A", "I"} and not _AFTER_A_LETTER.match(text, match.end()):
        return None
    return _get_letter_index(match, question)


def _get_letter_index(match: re.Match[str], question: Question) -> int | None:
    index = question.letters.find(next(filter(None, match.groups())).upper())
    return index if index >= 0 else None


def _find_choices_by_letter(sentence: str, question: Question) -> set[int]:
    """Return the options that `sentence` names by letter and does not reject."""
    found = {
        _get_letter_index(match, question)
        for match in _MARKED_LETTER.finditer(sentence)
        if not _is_rejected(sentence, match.start(match.lastindex or 0), match.end())
    }
    return {index for index in found if index is not None}


def _find_choices_by_text(sentence: str, question: Question) -> set[int]:
    """Return the options that `sentence` spells out and does not reject."""
    keys = _normalize_choices(question)
    whole = normalize_text(sentence)
    clauses = [normalize_text(part) for part in _CLAUSE_END.split(sentence.replace("n't", " not"))]
    found = set()
    for index, key in enumerate(keys):
        if len(key) == 1 and key.isalpha():
            continue
        pattern = re.compile(rf"(?<![\w.-]){re.escape(key)}(?![\w.])")
        for text in [clause for clause in clauses if key in clause] or [whole]:
            for longer in (other for other in keys if key in other and other != key):
                text = text.replace(longer, "")  # noqa: PLW2901
            if any(not _is_rejected(text, *match.span()) for match in pattern.finditer(text)):
                found.add(index)
    return {keys.index(keys[index]) for index in found}


def _is_rejected(text: str, start: int, end: int) -> bool:
    before = _CLAUSE_END.split(text[max(start - 60, 0) : start])[-1]
    after = _CLAUSE_END.split(text[end : end + 80])[0]
    return bool(_DENIAL_BEFORE.search(before) or _DENIAL_AFTER.match(after))
