"""Finds the entities, attributes and relations in a step, and proposes substitutes for them.

The parser is the model in the verifier's role. A small one follows the format of the examples but
confuses parts of speech, so its terms are validated, and closed word classes come from a list.
"""

import re

from hgivr_core.engine import Run, Steps, define_prompt, gather
from hgivr_core.engine.moves import call_model
from hgivr_core.evaluation.experiments.inertia.chains import extract_stems
from hgivr_core.evaluation.records import ErrorKind

PARSE_PROMPT = define_prompt(
    "inertia.parse",
    """List the things in the sentence, its adjectives and its verbs.

Sentence: The image shows a small dog sleeping under a wooden table.
Things: dog, table
Adjectives: small, wooden
Verbs: sleeping

Sentence: A woman is holding two heavy bags beside a window.
Things: woman, bags, window
Adjectives: heavy
Verbs: holding

Sentence: There is a truck behind the fence.
Things: truck, fence
Adjectives: none
Verbs: none

Sentence: {sentence}""",
)
SUBSTITUTE_PROMPT = define_prompt(
    "inertia.substitute",
    "List words with another meaning that would fit in the same place.\n\n{examples}\n\n{sentence}",
)
SUBSTITUTE_EXAMPLES = {
    "entity": define_prompt(
        "inertia.substitute.entity",
        "A [dog] lies on the grass.\nInstead of dog: cat, sheep, child, ball\n\n"
        "A [truck] stands in the yard.\nInstead of truck: horse, boat, tractor, bench",
    ),
    "attribute": define_prompt(
        "inertia.substitute.attribute",
        "A [wet] road bends left.\nInstead of wet: dry, snowy, sandy, icy\n\n"
        "He carries an [empty] box.\nInstead of empty: full, broken, heavy, open",
    ),
    "relation": define_prompt(
        "inertia.substitute.relation",
        "A boy is [throwing] a ball.\nInstead of throwing: catching, kicking, holding\n\n"
        "She is [opening] a door.\nInstead of opening: closing, painting, washing",
    ),
}
# The labels of the lines in a response to PARSE_PROMPT.
LINE_LABELS: dict[ErrorKind, str] = {
    "entity": "Things",
    "attribute": "Adjectives",
    "relation": "Verbs",
}
MAX_PARSE_TOKENS = 64
MAX_PROPOSAL_TOKENS = 16
PROPOSAL_TEMPERATURES = (0.0, 0.9, 0.9)
# The terms of one group are mutually exclusive.
CONTRAST_GROUPS: dict[ErrorKind, list[list[str]]] = {
    "entity": [],
    "attribute": [
        [
            "red",
            "blue",
            "green",
            "yellow",
            "white",
            "black",
            "brown",
            "orange",
            "pink",
            "purple",
            "gray",
        ],
        ["two", "three", "four", "five", "six"],
        ["small", "large"],
        ["wooden", "metal", "plastic", "stone"],
        ["young", "old"],
    ],
    "relation": [
        ["on top of", "under", "next to", "behind", "in front of"],
        ["above", "below", "beside"],
        ["left", "right"],
        ["before", "after"],
        ["sitting", "standing", "lying"],
    ],
}
_EXCLUDED_TERM = re.compile(
    r"(image|picture|photo|video|frame|scene|view|close-up|group|variety|background|foreground|"
    r"show|see|is|are|the|an?|none|there|and|of|it|in|on|with)s?"
)


def extract_terms(run: Run, sentence: str) -> Steps[dict[ErrorKind, list[str]]]:
    """Find the terms of a step that can be replaced.

    Args:
        run: The current run, whose verifier is the parser.
        sentence: The step.

    Returns:
        By kind, the terms that occur exactly once, so that one replacement states the error once.
    """
    call = yield from call_model(
        run,
        "parse",
        run.format_prompt(PARSE_PROMPT, sentence=sentence),
        views=(),
        role="verifier",
        lead=f"{LINE_LABELS['entity']}:",
        max_tokens=MAX_PARSE_TOKENS,
        stop=("\n\n", "Sentence:"),
    )
    terms: dict[ErrorKind, list[str]] = {}
    for kind, label in LINE_LABELS.items():
        line = re.search(rf"{label}\W*:(.*)", call.text)
        candidates = [term for group in CONTRAST_GROUPS[kind] for term in group]
        candidates += [
            term
            for term in _parse_term_list(line[1] if line else "")
            if _is_term_of_kind(term, kind, sentence, terms.get("entity", []))
        ]
        terms[kind] = [term for term in dict.fromkeys(candidates) if _occurs_once(sentence, term)]
    return terms


def propose_substitutes(run: Run, sentence: str, term: str, kind: ErrorKind) -> Steps[list[str]]:
    """List terms with another meaning that could replace a term.

    Args:
        run: The current run, whose verifier is the parser.
        sentence: The step.
        term: A term that occurs in it once.
        kind: The term's kind.

    Returns:
        Substitutes that share no word stem with `sentence`.
    """
    candidates = next((group for group in CONTRAST_GROUPS[kind] if term in group), None)
    if candidates is None:
        candidates = yield from _generate_substitutes(run, sentence, term, kind)
    sentence_stems = extract_stems(sentence)
    return [
        candidate
        for candidate in candidates
        if not (extract_stems(candidate) & sentence_stems or _find_matches(sentence, candidate))
    ]


def replace_term(sentence: str, term: str, substitute: str) -> tuple[str, str, str]:
    """Replace the one occurrence of `term` in `sentence`, and adjust an article before it.

    Returns:
        The text before `substitute`, `substitute` itself, and the text after it.
    """
    [match] = _find_matches(sentence, term)
    article_ending = "n" if substitute[0] in "aeiou" else ""
    prefix = re.sub(r"\b([Aa])n? $", rf"\g<1>{article_ending} ", sentence[: match.start()])
    return prefix, substitute if prefix else substitute.capitalize(), sentence[match.end() :]


def _generate_substitutes(run: Run, sentence: str, term: str, kind: ErrorKind) -> Steps[list[str]]:
    prompt = run.format_prompt(
        SUBSTITUTE_PROMPT,
        examples=run.format_prompt(SUBSTITUTE_EXAMPLES[kind]),
        sentence="{}[{}]{}".format(*replace_term(sentence, term, term)),
    )
    calls = yield from gather(
        [
            call_model(
                run,
                "substitute",
                prompt,
                views=(),
                role="verifier",
                lead=f"Instead of {term}:",
                max_tokens=MAX_PROPOSAL_TOKENS,
                temperature=temperature,
                stop=("\n",),
            )
            for temperature in PROPOSAL_TEMPERATURES
        ]
    )
    return [
        candidate
        for candidate in _parse_term_list(",".join(call.text.rpartition(":")[2] for call in calls))
        if not _EXCLUDED_TERM.fullmatch(candidate)
        and candidate.endswith("ing") == term.endswith("ing")
    ]


def _is_term_of_kind(term: str, kind: ErrorKind, sentence: str, entities: list[str]) -> bool:
    if _EXCLUDED_TERM.fullmatch(term):
        return False
    if kind == "attribute":
        return any(_find_matches(sentence, f"{term} {entity}") for entity in entities)
    return kind == "entity" or (term.endswith("ing") and term not in entities)


def _parse_term_list(text: str) -> list[str]:
    """Return the distinct terms of up to three words in `text`, without their articles."""
    parts = (part.strip(" .\"'*[]").lower() for part in re.split(r",|\band\b|\bor\b", text))
    terms = dict.fromkeys(re.sub(r"^(an?|the) ", "", part) for part in parts)
    return [term for term in terms if re.fullmatch(r"[\w-]{2,}( [\w-]+){0,2}", term)]


def _occurs_once(sentence: str, term: str) -> bool:
    """Return whether `term` occurs once, and its singular or plural counterpart never."""
    counterpart = term[:-1] if term.endswith("s") else f"{term}s"
    return len(_find_matches(sentence, term)) == 1 and not _find_matches(sentence, counterpart)


def _find_matches(sentence: str, term: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<![\w-]){re.escape(term)}(?![\w-])", sentence, re.IGNORECASE))
