"""Picks the answer out of a reply to an open question, where English grammar makes that safe.

Each function returns None unless it accounts for the words that it drops.
"""

import re

from hgivr_core.answers.equality import compute_answer_key, split_words
from hgivr_core.answers.numbers import (
    NumberMatch,
    find_numbers,
    format_number,
    parse_quantity,
    standardize_digits,
)
from hgivr_core.answers.question import Question

MAX_FRAGMENT_WORDS = 3
MAX_NOUN_PHRASE_LENGTH = 80
# No rule accounts for a longer sentence, and some take quadratic time.
MAX_SENTENCE_LENGTH = 600

_FUNCTION_WORDS = frozenset(
    split_words(
        "it this that they there these those the a an any of in on is are was were be do does did "
        "has have can could i you see seen visible present shown here to image picture photo video "
        "what which who how many much so therefore thus hence overall indeed"
    )
)
_NEGATION = re.compile(r"\b(?:no|not|never|cannot)\b|n['’]t\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"(?:^|\b(?:so|therefore|thus|hence|say),? )\W*(yes|no)\b(?![-/']|\. ?\d)(?: (\w+))?",
    re.IGNORECASE,
)
_PRONOUNS = frozenset(["he", "she", "we", "at", "because", "not"]) | _FUNCTION_WORDS
_EXPLANATION = re.compile(
    r"(.+?),? (?:because|since|as shown|as seen)\b.*|((?:\S+ ){0,2}\S+), which\b.*", re.IGNORECASE
)
_COPULA = re.compile(
    r"(?:['’]s|['’]re| is| are| was| were| equals| comes to| will be| would be):? (?=\S)"
)
_APPROXIMATION = re.compile(r"^(?:about|approximately|around|roughly|exactly|equal to) ")
_BOUND = re.compile(r"\b(?:than|least|most|over|under|between|or|not|up to|each|per)\b")
_TRANSCRIPTION = re.compile(
    r"\b(?:says?|reads?|written|printed|text|title|caption|slogan|quote|words?)\b", re.IGNORECASE
)
_COUNTED_PHRASE = re.compile(
    r"\b(?:how many|what(?:.s| is| was) the (?:total )?number of) (.*?)"
    r"(?: (?:is|are|was|were|do|does|did|can|have|has|in|on)\b|\W*$)",
    re.IGNORECASE,
)
_SEVERAL_EQUATIONS = re.compile(r"=[^=]*(?: or | and |[,;] )(?!so )[^=]*=")
_CONCLUSION = re.compile(r"\W*(?:so|therefore|thus|hence|in total|altogether)\b", re.IGNORECASE)
_PLEASANTRY = re.compile(
    r"\W*(?:sure|ok(?:ay)?|certainly|of course|hmm+|well|let)\b", re.IGNORECASE
)


def trim_answer(text: str) -> str:
    """Remove a final full stop, and quotation marks around the whole."""
    trimmed = re.sub(r"(?<!\.)(?<!\.[A-Za-z])[.。]$", "", text.strip())
    if quoted := re.fullmatch(r"[\"“']([^\"“”]+?)[.,]?[\"”']", trimmed):
        return quoted[1]
    return trimmed or text.strip()


def find_yes_or_no(sentences: list[str], question: Question) -> str | None:
    """Return "yes" or "no" if the reply says so, or restates or denies the whole question."""
    question_words = set(split_words(question.text))
    for sentence in reversed(sentences):
        match = _YES_OR_NO.search(sentence)
        # "No parking" is not a no, but "No it is blue" and "No birds are visible" are.
        if match and (
            match[2] is None
            or (
                question.resolved_type == "yes-no"
                and sentence is sentences[0]
                and set(split_words(match[2])) <= _PRONOUNS | question_words
            )
        ):
            return match[1].lower()
    if question.resolved_type != "yes-no":
        return None
    affirmed, negation_count = _NEGATION.subn("", sentences[0])
    content = set(split_words(affirmed)) - _FUNCTION_WORDS
    if content and content == question_words - _FUNCTION_WORDS and negation_count < 2:
        return "no" if negation_count else "yes"
    return None


def standardize_number(text: str, question: Question) -> str | None:
    """Return a text that is only a number, with number words and its sign in standard form."""
    if question.resolved_type == "number":
        text = standardize_digits(text)
        if _get_counted_words(question) and text.casefold() == "none":
            return "0"
    numbers = find_numbers(text, include_words=True)
    if not numbers or numbers[0].start or not (quantity := parse_quantity(text)):
        return None
    number, unit = numbers[0], text[numbers[0].end :]
    is_unit_implied = compute_answer_key(text, question.text) == format_number(quantity.value)
    if number.is_spelled:
        # "One Direction" and "Seven Eleven" are names.
        if unit and question.resolved_type != "number":
            return None
        return format_number(number.value) if is_unit_implied else text
    if question.resolved_type == "number" and number.value < 0 and not re.match(r"-[\d.]", text):
        return "-" + re.sub(r"^\D*?(?=\.?\d)", "", text)
    return text


def pick_short_answer(sentences: list[str], question: Question) -> str | None:
    """Return the part of a reply that answers the question, if its sentences agree on one."""
    picks = [(s, pick) for s in sentences if (pick := _pick_from_sentence(s, question))]
    if len(sentences) == 1:
        return picks[0][1] if picks else None
    # Among several sentences, "It is ..." need not be about what was asked.
    restatements = [pick for sentence, pick in picks if _names_subject(sentence, question)]
    numbers = [(sentence, pick) for sentence, pick in picks if parse_quantity(pick)]
    conclusions = [pick for sentence, pick in numbers if _CONCLUSION.match(sentence)]
    all_numbers = [pick for _, pick in numbers] if question.resolved_type == "number" else []
    for candidates in (conclusions[-1:], all_numbers, restatements):
        if len({compute_answer_key(pick, question.text) for pick in candidates}) == 1:
            return candidates[0]
    # A bare answer may be followed by its explanation.
    first = trim_answer(sentences[0])
    is_fragment = len(first.split()) <= MAX_FRAGMENT_WORDS < len(sentences[1].split())
    is_opening = _COPULA.search(first) or _PLEASANTRY.match(first) or first.isdecimal()
    is_bare = is_fragment and first != sentences[0] and not is_opening
    return first if is_bare and not _TRANSCRIPTION.search(question.text) else None


def remove_explanation(statement: str) -> str:
    """Remove a clause such as "because ..." from the end of `statement`."""
    match = _EXPLANATION.fullmatch(statement)
    return match[1] or match[2] if match else statement


def _pick_from_sentence(sentence: str, question: Question) -> str | None:
    if len(sentence) > MAX_SENTENCE_LENGTH or _SEVERAL_EQUATIONS.search(sentence):
        return None
    sentence = trim_answer(sentence)
    clause = remove_explanation(sentence)
    if question.resolved_type == "number":
        clause = clause.rpartition("=")[2].strip()
        counted_words = _get_counted_words(question)
        if counted_words and (count := _find_count(clause, counted_words, question)):
            return count
    if number := _find_numeric_predicate(clause, question):
        return number
    if (
        question.resolved_type == "number"
        and len(numbers := _find_new_numbers(clause, question)) == 1
    ):
        # "It costs $4.99" and "Total: 12" add only words of the question to their number.
        other_words = set(split_words(clause.replace(numbers[0].text, " ", 1))) - _FUNCTION_WORDS
        if question.answer_type == "number" or (
            clause.endswith(numbers[0].text) and other_words <= set(split_words(question.text))
        ):
            return standardize_number(numbers[0].text, question)
    return _find_predicate(sentence, question)


def _find_numeric_predicate(clause: str, question: Question) -> str | None:
    """Reduce "The line is about 8 cm long" to its quantity, if the clause says nothing else."""
    *subjects, predicate = _COPULA.split(clause)
    question_words = set(split_words(question.text)) - _FUNCTION_WORDS
    if question.resolved_type != "number" and question_words.isdisjoint(
        split_words(" ".join(subjects))
    ):
        return None
    if len(subjects) > 1:
        return None
    predicate = _APPROXIMATION.sub("", predicate)
    head, _, last_word = predicate.rpartition(" ")
    if number := standardize_number(predicate, question):
        return number
    return (
        standardize_number(head, question) if {*split_words(last_word)} <= question_words else None
    )


def _find_predicate(sentence: str, question: Question) -> str | None:
    """Reduce "The car is red" to "red" if the question names the car and not the colour."""
    copula = _COPULA.search(sentence)
    if copula is None:
        return None
    question_words = set(split_words(question.text))
    subject = set(split_words(sentence[: copula.start()])) - _FUNCTION_WORDS
    predicate = trim_answer(sentence[copula.end() :])
    if not subject <= question_words or (not subject and _TRANSCRIPTION.search(question.text)):
        return None
    if _NEGATION.match(predicate) or predicate.endswith((":", "?")):
        return None
    # In "The tree is taller" the subject is the answer, unless "taller" is an offered alternative.
    offered = rf"\b{re.escape(predicate)},? or\b|\bor {re.escape(predicate)}\b"
    if set(split_words(predicate)) <= question_words | _FUNCTION_WORDS:
        return predicate if re.search(offered, question.text, re.IGNORECASE) else None
    return predicate


def _names_subject(sentence: str, question: Question) -> bool:
    """Return whether the sentence's subject has content, all of it from the question."""
    copula = _COPULA.search(sentence)
    subject = set(split_words(sentence[: copula.start()] if copula else "")) - _FUNCTION_WORDS
    return bool(subject) and subject <= set(split_words(question.text))


def _get_counted_words(question: Question) -> set[str]:
    phrase = _COUNTED_PHRASE.search(question.text)
    return set(split_words(phrase[1])) - _FUNCTION_WORDS if phrase else set()


def _find_new_numbers(sentence: str, question: Question) -> list[NumberMatch]:
    """Return the sentence's numbers, without those that only repeat the question's."""
    numbers = find_numbers(sentence, include_words=True)
    for given in find_numbers(question.text, include_words=True):
        repeats = [number for number in numbers if number.value == given.value]
        if repeats and len(numbers) > 1:
            numbers.remove(repeats[-1])
    return numbers


def _find_count(sentence: str, counted_words: set[str], question: Question) -> str | None:
    """Return the number that stands before the counted noun, or that is the sentence's only one."""
    known_words = {*split_words(question.text), *_FUNCTION_WORDS}
    numbers = _find_new_numbers(sentence, question)
    remainder, negation_count = re.subn(
        rf"{_NEGATION.pattern}|\bnone\b", "", sentence, flags=re.IGNORECASE
    )
    if negation_count:
        return "0" if negation_count == 1 and {*split_words(remainder)} <= known_words else None
    if {*_BOUND.findall(sentence.lower())} - {*_BOUND.findall(question.text.lower())}:
        return None
    counts = []
    for number in numbers:
        following = sentence[number.end : number.end + MAX_NOUN_PHRASE_LENGTH]
        is_counted = not counted_words.isdisjoint(split_words(following)[: len(counted_words) + 1])
        is_share = re.match(r" (?:out )?of (?:the )?\w+", following) and number is numbers[0]
        if is_share:
            counts = [number]
            break
        # A spelled "one" is often a pronoun.
        is_only = len(numbers) == 1 and not (number.is_spelled and number.value == 1)
        if is_counted or is_only or (len(numbers) == 1 and "there" in sentence.lower()):
            counts.append(number)
    return standardize_number(counts[0].text, question) if len(counts) == 1 else None
