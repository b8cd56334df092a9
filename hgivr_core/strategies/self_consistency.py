"""Majority vote over sampled chains, optionally stopped early as in Adaptive-Consistency."""

from collections.abc import Sequence
from math import comb

from pydantic import Field

from hgivr_core.engine import Options, Outcome, Phase, Run, Steps, Strategy, Temperature, gather
from hgivr_core.engine.moves import generate_reasoning, group_answers, tally_votes
from hgivr_core.trace.events import AnswerEvent

FIRST_BATCH_SIZE = 3
# Three equal answers reach 0.94, so the default five samples can stop after the first batch.
MIN_MAJORITY_PROBABILITY = 0.9


class SelfConsistencyOptions(Options):
    samples: int = Field(default=5, ge=1, le=32, description="The number of chains to sample.")
    weighted: bool = Field(default=False, description="Weight each vote by its confidence.")
    early_stop: bool = Field(
        default=False,
        description="Stop sampling once more votes are unlikely to change the winner.",
    )
    temperature: Temperature = 0.7


def run_self_consistency(run: Run, options: SelfConsistencyOptions) -> Steps[Outcome]:
    """Sample up to `options.samples` chains, and return their most frequent answer."""
    answers: list[AnswerEvent] = []
    stop_reason = "voted"
    while remaining_count := options.samples - len(answers):
        batch_size = remaining_count
        if options.early_stop:
            if _has_stable_majority(answers):
                stop_reason = "lead is safe"
                break
            batch_size = min(remaining_count, 1 if answers else FIRST_BATCH_SIZE)
        yield Phase("Sample again" if answers else "Sample")
        chains = yield from gather(
            [generate_reasoning(run, temperature=options.temperature) for _ in range(batch_size)],
            "Chain",
        )
        answers += [chain.answer for chain in chains]
    yield Phase("Vote")
    winner, vote_fraction = yield from tally_votes(answers, weighted=options.weighted)
    return Outcome(
        winner, stop_reason, confidence=vote_fraction, confidence_source="share of the vote"
    )


def _has_stable_majority(answers: Sequence[AnswerEvent]) -> bool:
    """Return whether the top answer is more probable than the second, under a Beta posterior."""
    top_count, second_count, *_ = [*sorted(map(len, group_answers(answers)), reverse=True), 0, 0]
    trial_count = top_count + second_count + 1
    outcome_count = sum(comb(trial_count, successes) for successes in range(top_count + 1))
    return outcome_count >= MIN_MAJORITY_PROBABILITY * 2.0**trial_count


STRATEGY = Strategy(
    name="self-consistency",
    summary="Sample several chains and take a majority vote on their answers.",
    options=SelfConsistencyOptions,
    steps=run_self_consistency,
)
