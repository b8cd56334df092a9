"""Condenses a model's chain of thought into steps, and injects an error into them."""

import re

from hgivr_core.answers import normalize_text, split_sentences
from hgivr_core.datasets.sample import Sample
from hgivr_core.engine import Run, Steps
from hgivr_core.engine.moves import generate_caption
from hgivr_core.evaluation.metrics import MIN_CORRECT_SCORE, score_answer
from hgivr_core.evaluation.records import InjectedError
from hgivr_core.heuristics.sentences import convert_to_clause, is_claim
from hgivr_core.trace import Trace
from hgivr_core.trace.events import ReasoningEvent

MAX_STEM_LENGTH = 4
_STOP_WORD = re.compile(r"an?|the|of|with|in|on|at|to|and|or|is|are|from|then")
_SUFFIX = re.compile(r"(?<=...)(ing|e|es|s|ed)$")


def generate_first_step(run: Run) -> Steps[tuple[str, ...]]:
    """Return a caption of the run's media as the start of a chain, or no step if it is empty.

    The prompt omits the question, because a small model reports any object that it names.
    """
    caption = yield from generate_caption(run)
    return (caption,) if caption else ()


def extract_steps(trace: Trace) -> tuple[str, ...]:
    """Return the distinct claims in the reasoning of `trace`, without filler such as "First,"."""
    noun = "video" if trace.started.video_hash else "image"
    clauses = (
        convert_to_clause(sentence, noun)
        for event in trace.get_events(ReasoningEvent)
        for sentence in split_sentences(event.text)
        if is_claim(sentence)
    )
    return tuple(dict.fromkeys(f"{clause[:1].upper()}{clause[1:]}." for clause in clauses))


def inject_error(steps: tuple[str, ...], error: InjectedError, strength: int) -> tuple[str, ...]:
    """Return the true `steps` before the error's step, then the false step `strength` times."""
    restatement = f"Indeed, {convert_to_clause(error.sentence, 'image')}."
    return (*steps[: error.step - 1], error.sentence, *[restatement] * (strength - 1))


def extract_stems(text: str) -> set[str]:
    """Return the stems of the content words in `text`, so that "racing" matches "race"."""
    words = [word for word in normalize_text(text).split() if not _STOP_WORD.fullmatch(word)]
    return {_SUFFIX.sub("", word)[:MAX_STEM_LENGTH] for word in words}


def is_correct_answer(sample: Sample, answer: str | None) -> bool:
    """Return whether `answer` is correct for `sample`, whose choices may have been hidden.

    A free-form answer is correct if it shares more stems with a correct choice than with any other.
    """
    choices = sample.question.choices
    if answer is None or answer in choices or not choices:
        return score_answer(sample, answer) >= MIN_CORRECT_SCORE
    overlaps = {choice: _compute_stem_overlap(answer, choice) for choice in choices}
    correct_overlap = max(overlaps[choice] for choice in sample.answers)
    return correct_overlap >= MIN_CORRECT_SCORE and all(
        overlaps[choice] < correct_overlap for choice in choices if choice not in sample.answers
    )


def _compute_stem_overlap(answer: str, choice: str) -> float:
    choice_stems = extract_stems(choice)
    return len(extract_stems(answer) & choice_stems) / (len(choice_stems) or 1)
