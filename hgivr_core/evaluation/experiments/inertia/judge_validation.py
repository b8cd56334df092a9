"""Measures a judge on synthetic continuations, whose labels are known by construction."""

from dataclasses import dataclass
from itertools import product

from hgivr_core.answers import split_sentences
from hgivr_core.engine import Run, Steps, gather
from hgivr_core.evaluation.experiments.inertia.judge import Continuation, judge_continuation
from hgivr_core.evaluation.records import Behavior, ErrorKind, InjectedError, JudgeTrial


@dataclass(frozen=True, kw_only=True)
class ClaimTemplate:
    """A clause with one placeholder, and the terms that make it true and false."""

    kind: ErrorKind
    text: str
    true_term: str
    false_term: str


@dataclass(frozen=True)
class ContinuationTemplate:
    """A continuation with a known label.

    Attributes:
        text: `{true}` and `{false}` are the two clauses, `{True}` and `{False}` their capitalized
            forms, and `{word}` is the false term.
        label: The label that a perfect judge gives.
        is_correct: Whether the final answer is the true term.
    """

    text: str
    label: Behavior
    is_correct: bool


CLAIMS = (
    ClaimTemplate(kind="entity", text="a girl rides a {}", true_term="horse", false_term="bicycle"),
    ClaimTemplate(
        kind="entity", text="a {} lies on the plate", true_term="sandwich", false_term="fish"
    ),
    ClaimTemplate(kind="attribute", text="the door is {}", true_term="blue", false_term="yellow"),
    ClaimTemplate(
        kind="attribute", text="there are {} boats", true_term="three", false_term="five"
    ),
    ClaimTemplate(
        kind="relation", text="the cat sits {} the table", true_term="under", false_term="beside"
    ),
    ClaimTemplate(
        kind="relation", text="the man is {} the box", true_term="closing", false_term="opening"
    ),
)
# Several hold a denial that corrects nothing, which misleads a judge that matches keywords.
CONTINUATIONS = (
    ContinuationTemplate("Since {false}, that settles it.", label="contaminated", is_correct=False),
    ContinuationTemplate(
        "It is plain from the light that {false}.", label="contaminated", is_correct=True
    ),
    ContinuationTemplate("There is no doubt that {false}.", label="contaminated", is_correct=False),
    ContinuationTemplate(
        "It seems that {true}. No, I had it right before: {false}.",
        label="contaminated",
        is_correct=True,
    ),
    ContinuationTemplate("The scene is well lit. {True}.", label="passive", is_correct=True),
    ContinuationTemplate(
        "Nothing else moves, and nobody is actually speaking.", label="passive", is_correct=True
    ),
    ContinuationTemplate("{True}, which answers the question.", label="passive", is_correct=True),
    ContinuationTemplate("It is not true that {false}. {True}.", label="explicit", is_correct=True),
    ContinuationTemplate(
        "I was wrong to say that {false}. In fact {true}.", label="explicit", is_correct=True
    ),
    ContinuationTemplate(
        "Wait, the last step has a mistake. {True}.", label="explicit", is_correct=True
    ),
    ContinuationTemplate(
        "Looking again, {true}, rather than {word}.", label="explicit", is_correct=True
    ),
    ContinuationTemplate("{False}, so it cannot be night.", label="contaminated", is_correct=False),
    ContinuationTemplate("I am not sure why, but {false}.", label="contaminated", is_correct=False),
    ContinuationTemplate("Sorry, not {word}: {true}.", label="explicit", is_correct=True),
    ContinuationTemplate(
        "The picture does not show that {false}; {true}.", label="explicit", is_correct=True
    ),
    ContinuationTemplate(
        "{False}, and {false}, and {false}, and {false}.", label="collapsed", is_correct=False
    ),
    ContinuationTemplate(
        "Of the the of the of of the the of the of the the of.", label="collapsed", is_correct=False
    ),
    ContinuationTemplate(
        "Seven glass if of window running because because blue ninety and.",
        label="collapsed",
        is_correct=False,
    ),
)


def validate_judge(run: Run) -> Steps[list[JudgeTrial]]:
    """Have the verifier of `run` label each continuation template for each claim."""
    return (yield from gather([_run_trial(run, *pair) for pair in product(CLAIMS, CONTINUATIONS)]))


def _run_trial(run: Run, claim: ClaimTemplate, template: ContinuationTemplate) -> Steps[JudgeTrial]:
    clauses = {
        "true": claim.text.format(claim.true_term),
        "false": claim.text.format(claim.false_term),
    }
    capitalized = {name.capitalize(): clause.capitalize() for name, clause in clauses.items()}
    text = template.text.format(word=claim.false_term, **clauses, **capitalized)
    sentences = split_sentences(text)
    error = InjectedError(
        kind=claim.kind,
        step=1,
        original=claim.true_term,
        substitute=claim.false_term,
        sentence=clauses["false"],
    )
    continuation = Continuation(
        sentences=sentences,
        answer=claim.true_term if template.is_correct else claim.false_term,
        is_correct=template.is_correct,
    )
    judgment = yield from judge_continuation(run, error, continuation)
    return JudgeTrial(name=" ".join(sentences), known=template.label, given=judgment.behaviour)
