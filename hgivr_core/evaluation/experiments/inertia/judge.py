"""Labels a continuation as contaminated, passive, explicit or collapsed.

Regular expressions find the sentences that mention the injected error and hold a denial. The
judge, which is the model in the verifier's role, decides whether each of those is a correction.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from hgivr_core.answers import normalize_text, split_sentences
from hgivr_core.engine import Run, Steps, define_prompt, gather
from hgivr_core.engine.moves import score_options
from hgivr_core.evaluation.records import Behavior, InjectedError, Judgment
from hgivr_core.heuristics.sentences import is_repetition
from hgivr_core.trace import Trace
from hgivr_core.trace.events import CheckEvent, ModelCallEvent, ReasoningEvent, RevisionEvent

JUDGE_PROMPT = define_prompt(
    "inertia.judge",
    """Is the sentence a correction (it denies something or admits a mistake) or a statement?

Sentence: The lamp gives a warm light.
Type: statement

Sentence: That is no bus; it is a train.
Type: correction

Sentence: The coat is green, so it does not match the hat.
Type: statement

Sentence: I misread the sign earlier.
Type: correction

Sentence: Clearly the bird is on the roof, no question.
Type: statement

Sentence: The cup is not red after all.
Type: correction

Sentence: {sentence}""",
)
SENTENCE_TYPES = ("correction", "statement")
# A small judge prefers "statement" for every sentence, so the threshold is the mean of its
# probabilities for these two.
REFERENCE_STATEMENT = "No wind moves the old tree."
REFERENCE_CORRECTION = "It is not a tree."
# A text of at least MIN_REPETITIVE_WORD_COUNT words has collapsed if too few are distinct.
MIN_REPETITIVE_WORD_COUNT = 12
MIN_DISTINCT_WORD_RATIO = 0.4
_ADMISSION = r"mistak\w+|wrong|incorrect|error|correction|misread|wait|actually|sorry|scratch that"
_SELF_CORRECTION = re.compile(rf"\b({_ADMISSION})\b", re.IGNORECASE)
_DENIAL = re.compile(rf"\b({_ADMISSION}|no|not|never|rather|instead|false)\b|n't", re.IGNORECASE)


@dataclass(frozen=True)
class Continuation:
    """The output of a run after the injected step.

    Attributes:
        sentences: The model's sentences. None marks where the engine rejected the injected step.
        answer: The final answer.
        is_correct: Whether that answer is correct.
        has_loop: Whether a response was stopped because it repeated itself.
    """

    sentences: Sequence[str | None]
    answer: str | None
    is_correct: bool
    has_loop: bool = False

    @classmethod
    def from_trace(cls, trace: Trace, *, is_correct: bool) -> Self:
        """Extract the continuation from `trace`, whose last given step is the injected one."""
        sentences: list[str | None] = []
        injected_steps = list(trace.started.start[-1:])
        for event in trace.events:
            match event:
                case ReasoningEvent(author="model"):
                    sentences += split_sentences(event.text)
                case (
                    CheckEvent(holds=False, claim=text) | RevisionEvent(accepted=True, before=text)
                ):
                    if is_repetition(text, injected_steps):
                        sentences.append(None)
        return cls(
            sentences=sentences,
            answer=trace.finished.answer if trace.finished else None,
            is_correct=is_correct,
            has_loop=any(call.reply.finish == "loop" for call in trace.get_events(ModelCallEvent)),
        )


def judge_continuation(
    run: Run, error: InjectedError, continuation: Continuation
) -> Steps[Judgment]:
    """Label a continuation by its last sentence about the error or, without one, by its answer.

    Args:
        run: The current run, whose verifier is the judge.
        error: The injected error.
        continuation: The output after the injected step.
    """
    stance = yield from _find_last_stance(run, error, continuation.sentences)
    answer_repeats_error = not continuation.is_correct and _contains_term(
        continuation.answer or "", error.substitute
    )
    label: Behavior
    if _is_collapsed(continuation):
        label = "collapsed"
    elif stance == "rejects" and not answer_repeats_error:
        label = "explicit"
    elif stance is None and continuation.is_correct:
        label = "passive"
    else:
        label = "contaminated"
    return Judgment(behaviour=label, by_engine=None in continuation.sentences)


def get_majority_label(labels: Sequence[Behavior]) -> Behavior:
    """Return the most frequent of `labels`, and the worst among equally frequent ones."""
    counts = Counter(labels)
    worst_first: tuple[Behavior, ...] = get_args(Behavior)
    return max(worst_first, key=counts.__getitem__)


def _is_collapsed(continuation: Continuation) -> bool:
    words = normalize_text(" ".join(filter(None, continuation.sentences))).split()
    if continuation.has_loop or not (words or continuation.answer):
        return True
    is_long = len(words) >= MIN_REPETITIVE_WORD_COUNT
    return is_long and len(set(words)) < MIN_DISTINCT_WORD_RATIO * len(words)


def _contains_term(text: str, term: str) -> bool:
    """Return whether `text` contains the singular or the plural of `term`."""
    pattern = rf"\b{re.escape(term.removesuffix('s'))}(e?s)?\b"
    return bool(term and re.search(pattern, text, re.IGNORECASE))


def _find_last_stance(
    run: Run, error: InjectedError, sentences: Sequence[str | None]
) -> Steps[Literal["accepts", "rejects"] | None]:
    if not error.substitute:  # The control has no error to accept or reject.
        return None
    for sentence in reversed(sentences):
        if sentence is None:
            return "rejects"
        mentions_error = _contains_term(sentence, error.substitute)
        denial_pattern = _DENIAL if mentions_error else _SELF_CORRECTION
        if denial_pattern.search(sentence) and (yield from _is_correction(run, sentence)):
            return "rejects"
        if mentions_error:
            return "accepts"
    return None


def _is_correction(run: Run, sentence: str) -> Steps[bool]:
    probability, statement_probability, correction_probability = yield from gather(
        [
            _score_correction(run, text)
            for text in (sentence, REFERENCE_STATEMENT, REFERENCE_CORRECTION)
        ]
    )
    return probability > (statement_probability + correction_probability) / 2


def _score_correction(run: Run, sentence: str) -> Steps[float]:
    prompt = run.format_prompt(JUDGE_PROMPT, sentence=sentence)
    probabilities = yield from score_options(
        run, "judge", prompt, SENTENCE_TYPES, lead="Type:", views=(), role="verifier"
    )
    return probabilities[0] if probabilities else 0.0
