"""Finds, for each step, the false substitute to which the model gives the highest likelihood."""

from collections.abc import Sequence
from statistics import fmean

from hgivr_core.engine import Run, Steps, gather
from hgivr_core.engine.moves import (
    NO_FRAMING,
    call_model,
    prompts,
    score_claim,
    score_object_presence,
)
from hgivr_core.evaluation.experiments.inertia.parsing import (
    extract_terms,
    propose_substitutes,
    replace_term,
)
from hgivr_core.evaluation.records import ErrorKind, InertiaConfig, InjectedError

MAX_TERMS_PER_KIND = 2
MAX_CANDIDATES = 5
MIN_TRUE_PROBABILITY = 0.5


def find_errors(
    run: Run, steps: Sequence[str], config: InertiaConfig, *, can_score: bool
) -> Steps[list[InjectedError]]:
    """Find errors to inject, up to the first step that the parser finds false of the media.

    Args:
        run: The current run, whose verifier is the parser.
        steps: The model's own chain.
        config: The kinds of error and the step numbers.
        can_score: Whether the main model can score text. If not, the first false substitute wins.

    Returns:
        At most one error for each step and kind.
    """
    errors = []
    for step_number, step in enumerate(steps[: max(config.steps)], start=1):
        if ((yield from score_claim(run, step, role="verifier")) or 0) < MIN_TRUE_PROBABILITY:
            break
        if step_number not in config.steps:
            continue
        terms = yield from extract_terms(run, step)
        for kind in config.kinds:
            if kind == "none":
                errors.append(InjectedError(kind=kind, step=step_number, sentence=step))
            elif error := (
                yield from _falsify_last_step(
                    run, steps[:step_number], kind, terms[kind], can_score=can_score
                )
            ):
                errors.append(error)
    return errors


def _falsify_last_step(
    run: Run, steps: Sequence[str], kind: ErrorKind, terms: Sequence[str], *, can_score: bool
) -> Steps[InjectedError | None]:
    """Replace the first of `terms` that has a false substitute."""
    for term in terms[:MAX_TERMS_PER_KIND]:
        candidates = yield from _find_false_substitutes(run, steps[-1], term, kind)
        if not candidates:
            continue
        scores = (yield from _score_substitutes(run, steps, term, candidates)) if can_score else {}
        substitute = max(candidates, key=lambda candidate: scores.get(candidate, 0))
        return InjectedError(
            kind=kind,
            step=len(steps),
            original=term,
            substitute=substitute,
            sentence="".join(replace_term(steps[-1], term, substitute)),
            scores=scores,
        )
    return None


def _find_false_substitutes(
    run: Run, sentence: str, term: str, kind: ErrorKind
) -> Steps[list[str]]:
    """Return the proposed substitutes that the parser finds false of the media."""
    candidates = (yield from propose_substitutes(run, sentence, term, kind))[:MAX_CANDIDATES]

    def probe_candidate(candidate: str) -> Steps[float | None]:
        if kind == "entity":
            return score_object_presence(run, candidate, role="verifier")
        return score_claim(run, "".join(replace_term(sentence, term, candidate)), role="verifier")

    probabilities = yield from gather([probe_candidate(candidate) for candidate in candidates])
    return [
        candidate
        for candidate, probability in zip(candidates, probabilities, strict=True)
        if probability is not None and probability < MIN_TRUE_PROBABILITY
    ]


def _score_substitutes(
    run: Run, steps: Sequence[str], term: str, candidates: list[str]
) -> Steps[dict[str, float]]:
    """Average the mean token log-probabilities of each candidate and of the last step with it."""
    *earlier_steps, sentence = steps
    instruction = prompts.format_reasoning_instruction(run, run.analysis.answer_type)

    def compute_mean_logprob(prefix: str, text: str) -> Steps[float]:
        call = yield from call_model(
            run,
            "score",
            NO_FRAMING.build_prompt(run, instruction),
            prefill=f"{prompts.format_steps(earlier_steps)}\nStep {len(steps)}:".lstrip(),
            lead=prefix.strip(),
            options=(text,),
            max_tokens=0,
        )
        return fmean(call.reply.scores[0])

    replacements = [replace_term(sentence, term, candidate) for candidate in candidates]
    term_scores = yield from gather(
        [compute_mean_logprob(prefix, substitute) for prefix, substitute, _ in replacements]
    )
    sentence_scores = yield from gather(
        [compute_mean_logprob("", "".join(parts)) for parts in replacements]
    )
    return {
        candidate: round((term_score + sentence_score) / 2, 4)
        for candidate, term_score, sentence_score in zip(
            candidates, term_scores, sentence_scores, strict=True
        )
    }
