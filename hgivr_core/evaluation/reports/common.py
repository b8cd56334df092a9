"""The types and estimates that both kinds of report share.

The fields of the `FrozenModel` classes are the keys of `hgivr report --json` and the CSV columns.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import Field

from hgivr_core.datasets.sample import Sample
from hgivr_core.evaluation.metrics import MIN_CORRECT_SCORE
from hgivr_core.evaluation.records import EvaluationSettings, RunRecord
from hgivr_core.evaluation.statistics import (
    Interval,
    compute_accuracy_interval,
    compute_difference_interval,
)
from hgivr_core.utils.frozen_model import FrozenModel


@dataclass(frozen=True)
class ScoredRun:
    """One run's record, with its sample and its score."""

    sample: Sample
    record: RunRecord
    score: float

    @property
    def reported_score(self) -> float | None:
        """The score, or None for a failed run, which is neither correct nor incorrect."""
        return None if self.record.error else float(self.score)

    @property
    def is_correct(self) -> bool | None:
        """Whether the score counts as correct, or None for a failed run."""
        return None if self.record.error else self.score >= MIN_CORRECT_SCORE


@dataclass(frozen=True)
class Observation:
    """What counts once in a statistic: a question, with all its rotations or repeated runs."""

    sample: Sample
    score: float
    records: Sequence[RunRecord]

    @property
    def has_failure(self) -> bool:
        """Whether any of the runs failed."""
        return any(record.error for record in self.records)


Observations = Mapping[tuple[str, str], Observation]
"""One strategy's observations. Equal keys pair them with those of another strategy."""


class Estimate(FrozenModel):
    """Accuracy from 0 to 1, over the `n` questions that finished.

    The difference is from the baseline, over the `paired_n` questions that both finished.
    """

    n: int
    accuracy: float | None
    interval: Interval | None
    difference: float | None = None
    difference_interval: Interval | None = None
    paired_n: int = 0


class Cost(FrozenModel):
    """Means over the runs that finished."""

    calls: float | None
    answers: float | None
    input_tokens: float | None
    output_tokens: float | None
    seconds: float | None


class BaseReport(FrozenModel):
    """The fields of both kinds of report."""

    settings: EvaluationSettings
    datasets: tuple[str, ...]
    questions: int
    baseline: str
    runs: Sequence[ScoredRun] = Field(exclude=True, repr=False)


def select_finished(observations: Observations) -> Observations:
    """Return the `observations` without a failed run. A failure says nothing about the answer."""
    return {key: value for key, value in observations.items() if not value.has_failure}


def estimate_mean_score(observations: Observations, baseline: Observations) -> Estimate:
    """Return the mean score of `observations`, and its paired difference from `baseline`."""
    scores = [observation.score for observation in observations.values()]
    clusters = [observation.sample.image for observation in observations.values()]
    paired_keys = [key for key in observations if key in baseline]
    differences = [observations[key].score - baseline[key].score for key in paired_keys]
    paired_clusters = [observations[key].sample.image for key in paired_keys]
    return Estimate(
        n=len(scores),
        accuracy=compute_mean(scores),
        interval=compute_accuracy_interval(scores, clusters) if scores else None,
        difference=compute_mean(differences),
        difference_interval=(
            compute_difference_interval(differences, paired_clusters) if differences else None
        ),
        paired_n=len(paired_keys),
    )


def compute_mean(values: Sequence[float]) -> float | None:
    """Return the mean of `values`, or None if there are none."""
    return fmean(values) if values else None


def compute_cost(records: Sequence[RunRecord]) -> Cost:
    """Return the mean cost of the `records` that have no error."""
    finished_records = [record for record in records if not record.error]
    means: dict[str, Any] = {
        name: compute_mean([getattr(record, name) for record in finished_records])
        for name in Cost.model_fields
    }
    return Cost(**means)


def list_datasets(samples: Sequence[Sample]) -> tuple[str, ...]:
    """Return the distinct dataset names of `samples`, in order."""
    return tuple(dict.fromkeys(sample.dataset for sample in samples))


def count_questions(samples: Sequence[Sample]) -> int:
    """Return the number of `samples` that are not rotations of another."""
    return sum(not sample.group for sample in samples)
