"""The report on `hgivr eval`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from hgivr_core.answers import normalize_text
from hgivr_core.datasets.sample import Metric, Sample
from hgivr_core.evaluation.metrics import MIN_CORRECT_SCORE, score_answer
from hgivr_core.evaluation.records import Manifest
from hgivr_core.evaluation.reports.common import (
    BaseReport,
    Cost,
    Estimate,
    Observation,
    Observations,
    ScoredRun,
    compute_cost,
    compute_mean,
    count_questions,
    estimate_mean_score,
    list_datasets,
    select_finished,
)
from hgivr_core.evaluation.statistics import Calibration, compute_calibration
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.evaluation.variants import StrategyVariant
from hgivr_core.utils.frozen_model import FrozenModel


class YesNoMetrics(FrozenModel):
    """Metrics on the questions whose answer is yes or no, with yes as the positive class."""

    n: int
    precision: float | None
    recall: float | None
    f1: float | None
    yes_rate: float


class VerificationMetrics(FrozenModel):
    """Metrics on the runs that verified their steps."""

    factual_consistency: float | None
    revisions_per_step: float
    injected: int
    detected: int
    corrected: int
    right_at_first: int = Field(description="Runs with no fault and a correct first answer.")
    false_alarms: int = Field(description="Those among them in which a verification failed.")


class AccuracyResult(Cost, Estimate):
    """One strategy's results.

    An unparsed answer scores 0. A failed run counts in `failed` and in no other figure.
    """

    oracle: bool
    pending: int = Field(description="Questions that have not been run yet.")
    failed: int
    unparsed: int
    fell_back: int
    mended: int = Field(description="Correct answers where the baseline's is incorrect.")
    broken: int = Field(description="Incorrect answers where the baseline's is correct.")
    categories: dict[str, Estimate]
    calibration: Calibration | None
    yes_no: YesNoMetrics | None
    verification: VerificationMetrics | None


class AccuracyReport(BaseReport):
    """The accuracy and cost of each strategy."""

    kind: Literal["accuracy"] = "accuracy"
    metrics: tuple[str, ...]
    strategies: dict[str, AccuracyResult]


def build_accuracy_report(
    store: EvaluationStore, manifest: Manifest, baseline: str, metric: Metric | None
) -> AccuracyReport:
    """Score the records of an accuracy evaluation.

    Args:
        store: The evaluation directory.
        manifest: Its manifest.
        baseline: The strategy that the others are compared with.
        metric: Replaces the metric of every sample, if given.
    """
    samples = [sample.replace(metric=metric or sample.metric) for sample in store.questions.read()]
    records = store.read_records()
    runs_by_strategy = {
        variant.name: [
            ScoredRun(sample, record, score_answer(sample, record.answer))
            for sample in samples
            if (record := records.get((variant.name, sample.key, "")))
        ]
        for variant in manifest.arms
    }
    metrics: set[str] = {
        "accuracy" if sample.question.choices else sample.metric for sample in samples
    }
    if any(sample.group for sample in samples):
        metrics.add("circular")
    return AccuracyReport(
        settings=manifest.settings,
        datasets=list_datasets(samples),
        questions=count_questions(samples),
        baseline=baseline,
        metrics=tuple(sorted(metrics)),
        strategies={
            variant.name: _compute_result(
                variant,
                samples,
                runs=runs_by_strategy[variant.name],
                baseline_runs=[] if variant.name == baseline else runs_by_strategy[baseline],
            )
            for variant in manifest.arms
        },
        runs=[run for runs in runs_by_strategy.values() for run in runs],
    )


def _collect_observations(runs: Sequence[ScoredRun], samples: Sequence[Sample]) -> Observations:
    """Group `runs` by question. A question has the lowest score among its rotations."""
    runs_by_sample_key = {run.sample.key: run for run in runs}
    rotations_by_question: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for sample in samples:
        rotations_by_question[sample.dataset, sample.group or sample.id].append(sample)
    observations = {}
    for question_key, rotations in rotations_by_question.items():
        if all(sample.key in runs_by_sample_key for sample in rotations):
            question_runs = [runs_by_sample_key[sample.key] for sample in rotations]
            observations[question_key] = Observation(
                sample=rotations[0],
                score=min(run.score for run in question_runs),
                records=[run.record for run in question_runs],
            )
    return observations


def _compute_result(
    variant: StrategyVariant,
    samples: Sequence[Sample],
    *,
    runs: Sequence[ScoredRun],
    baseline_runs: Sequence[ScoredRun],
) -> AccuracyResult:
    attempted_observations = _collect_observations(runs, samples)
    observations = select_finished(attempted_observations)
    baseline = select_finished(_collect_observations(baseline_runs, samples))
    finished_runs = [run for run in runs if not run.record.error]
    records = [run.record for run in finished_runs]
    correctness_pairs = [
        (baseline[key].score >= MIN_CORRECT_SCORE, observation.score >= MIN_CORRECT_SCORE)
        for key, observation in observations.items()
        if key in baseline
    ]
    categories = _group_by_category(observations, by_dataset=len(list_datasets(samples)) > 1)
    confidence_score_pairs = [
        (run.record.confidence, run.score)
        for run in finished_runs
        if run.record.confidence is not None
    ]
    return AccuracyResult(
        **dict(estimate_mean_score(observations, baseline)),
        **dict(compute_cost(records)),
        oracle=variant.oracle,
        pending=count_questions(samples) - len(attempted_observations),
        failed=len(runs) - len(finished_runs),
        unparsed=sum(record.answer is None for record in records),
        fell_back=sum(record.fell_back for record in records),
        mended=correctness_pairs.count((False, True)),
        broken=correctness_pairs.count((True, False)),
        categories={
            name: estimate_mean_score(categories[name], baseline) for name in sorted(categories)
        },
        calibration=compute_calibration(confidence_score_pairs),
        yes_no=_compute_yes_no_metrics(finished_runs),
        verification=_compute_verification_metrics(variant, finished_runs),
    )


def _group_by_category(
    observations: Observations, *, by_dataset: bool
) -> dict[str, dict[tuple[str, str], Observation]]:
    """With `by_dataset`, each dataset is a category too, and prefixes its own categories."""
    groups: dict[str, dict[tuple[str, str], Observation]] = defaultdict(dict)
    for key, observation in observations.items():
        dataset, category = observation.sample.dataset, observation.sample.category
        if by_dataset:
            groups[dataset][key] = observation
        if category:
            groups[f"{dataset}: {category}" if by_dataset else category][key] = observation
    return groups


def _compute_yes_no_metrics(runs: Sequence[ScoredRun]) -> YesNoMetrics | None:
    pairs = [
        (run.sample.yes_no_answer == "yes", normalize_text(run.record.answer or "") == "yes")
        for run in runs
        if run.sample.yes_no_answer
    ]
    if not pairs:
        return None
    true_positives = pairs.count((True, True))
    actual_positives = true_positives + pairs.count((True, False))
    predicted_positives = true_positives + pairs.count((False, True))
    f1_denominator = predicted_positives + actual_positives
    return YesNoMetrics(
        n=len(pairs),
        precision=true_positives / predicted_positives if predicted_positives else None,
        recall=true_positives / actual_positives if actual_positives else None,
        f1=2 * true_positives / f1_denominator if f1_denominator else None,
        yes_rate=predicted_positives / len(pairs),
    )


def _compute_verification_metrics(
    variant: StrategyVariant, runs: Sequence[ScoredRun]
) -> VerificationMetrics | None:
    summaries = [run.record.checks for run in runs if run.record.checks]
    if not summaries:
        return None
    fault_outcomes = [summary.fault for summary in summaries if summary.fault]
    initially_correct = [
        run.record.checks
        for run in runs
        if run.record.checks
        and not variant.fault
        and score_answer(run.sample, run.record.first_answer) >= MIN_CORRECT_SCORE
    ]
    claim_results = [
        index < summary.supported for summary in summaries for index in range(summary.claims)
    ]
    step_count = sum(summary.steps for summary in summaries)
    return VerificationMetrics(
        factual_consistency=compute_mean(claim_results),
        revisions_per_step=sum(summary.revisions for summary in summaries) / step_count,
        injected=len(fault_outcomes),
        detected=len(fault_outcomes) - fault_outcomes.count("missed"),
        corrected=fault_outcomes.count("corrected"),
        right_at_first=len(initially_correct),
        false_alarms=sum(bool(summary.alarms) for summary in initially_correct),
    )
