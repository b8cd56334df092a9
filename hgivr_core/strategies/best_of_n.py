"""Best-of-N: sample several chains, score each, and keep the best."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from pydantic import Field

from hgivr_core.engine import Options, Outcome, Phase, Run, Steps, Strategy, Temperature, gather
from hgivr_core.engine.moves import Chain, generate_reasoning, group_answers
from hgivr_core.trace.event_items import Candidate
from hgivr_core.trace.events import AnswerEvent, ScoreEvent
from hgivr_core.verifiers import GraderVerifier
from hgivr_core.verifiers.grader import GRADER_FALLBACK_NOTICE, ScoringOption


class BestOfNOptions(Options):
    samples: int = Field(default=5, ge=1, le=32, description="The number of chains to sample.")
    scoring: ScoringOption = "confidence"
    pick: Literal["chain", "answer"] = Field(
        default="chain", description="Keep the best chain, or the answer with the best mean score."
    )
    temperature: Temperature = 0.7


def run_best_of_n(run: Run, options: BestOfNOptions) -> Steps[Outcome]:
    """Sample `options.samples` chains, and return the answer with the highest score."""
    yield Phase("Sample")
    chains = yield from gather(
        [generate_reasoning(run, temperature=options.temperature) for _ in range(options.samples)],
        "Chain",
    )
    yield Phase("Score")
    scores = [chain.reasoning.mean_logprob for chain in chains]
    uses_grader = options.scoring == "verifier"
    if not uses_grader and all(score is None for score in scores):
        uses_grader = True
        yield GRADER_FALLBACK_NOTICE
    if uses_grader:
        scores = yield from gather([_grade_chain(run, chain) for chain in chains])
    best_answer = _select_answer(chains, scores, averages_scores=options.pick == "answer")
    yield ScoreEvent(
        code="grade" if uses_grader else "logprob",
        by="verifier's grade" if uses_grader else "mean token log-probability",
        candidates=tuple(
            Candidate(
                id=chain.reasoning.place,
                text=chain.reasoning.text,
                answer=chain.answer.text,
                score=score,
                kept=chain.answer is best_answer,
            )
            for chain, score in zip(chains, scores, strict=True)
        ),
    )
    return Outcome(best_answer, "best score")


def _grade_chain(run: Run, chain: Chain) -> Steps[float | None]:
    return (
        yield from GraderVerifier().verify_answer(run, chain.answer, [chain.reasoning.text])
    ).raw


def _select_answer(
    chains: Sequence[Chain], scores: Sequence[float | None], *, averages_scores: bool
) -> AnswerEvent | None:
    """Return the best valid answer. With `averages_scores`, equal answers share their mean."""
    answers = [chain.answer for chain in chains if chain.answer.text is not None]
    scores_by_place = {
        chain.answer.place: score
        for chain, score in zip(chains, scores, strict=True)
        if score is not None
    }
    if averages_scores:
        for group in group_answers([item for item in answers if item.place in scores_by_place]):
            mean_score = fmean(scores_by_place[answer.place] for answer in group)
            scores_by_place |= {answer.place: mean_score for answer in group}
    return max(
        answers, key=lambda answer: scores_by_place.get(answer.place, -math.inf), default=None
    )


STRATEGY = Strategy(
    name="best-of-n",
    summary="Sample several chains and keep the one with the highest score.",
    options=BestOfNOptions,
    steps=run_best_of_n,
)
