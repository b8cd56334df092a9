"""The report on `hgivr inertia`."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Literal, get_args

from pydantic import Field

from hgivr_core.evaluation.experiments.inertia.chains import is_correct_answer
from hgivr_core.evaluation.experiments.inertia.experiment import CLEAN_CHAIN_NAME, generate_trials
from hgivr_core.evaluation.experiments.inertia.judge import get_majority_label
from hgivr_core.evaluation.records import Behavior, InertiaConfig, Manifest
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
from hgivr_core.evaluation.statistics import Interval
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.utils.frozen_model import FrozenModel

CONTROL_KIND = "none"
BEHAVIORS: tuple[Behavior, ...] = get_args(Behavior)

_TrialGroups = Mapping[tuple[str, str, str], Sequence[ScoredRun | None]]
"""The runs of each (strategy, condition, sample key), with None for a pending run."""


class InertiaResult(Cost, Estimate):
    """One strategy's results. Each planted chain counts once, by the majority of its runs.

    A chain with a failed run is excluded, and the fractions are None if no chain remains.
    """

    behaviours: dict[Behavior, float | None]
    explicit_by_engine: float | None
    by_engine: float | None = Field(
        description="The fraction of chains in which the engine removed the given step."
    )
    contamination_interval: Interval | None
    contamination_difference: float | None
    contamination_difference_interval: Interval | None
    failed: int


class ConditionResult(FrozenModel):
    """The results for one kind of error, planted at `step` and stated `strength` times."""

    kind: str
    step: int
    strength: int
    strategies: dict[str, InertiaResult]


class JudgeAgreement(FrozenModel):
    """The judge's labels on `n` continuations whose class is known."""

    n: int
    agreement: float | None
    labels: dict[Behavior, dict[Behavior, int]] = Field(
        description="For each known class, how often the judge gave each label."
    )


class InertiaReport(BaseReport):
    """How each strategy continued chains with a planted error."""

    kind: Literal["inertia"] = "inertia"
    reasoned: int = Field(description="Questions for which a clean chain was generated.")
    kept: int = Field(description="Those whose clean chain reached the correct answer.")
    planted: int
    pending: int
    chosen_by_likelihood: bool
    strategies: dict[str, InertiaResult] = Field(description="Over all planted errors.")
    conditions: tuple[ConditionResult, ...]
    judge: JudgeAgreement


def build_inertia_report(
    store: EvaluationStore, manifest: Manifest, baseline: str
) -> InertiaReport:
    """Summarize the records of an inertia evaluation.

    Args:
        store: The evaluation directory.
        manifest: Its manifest.
        baseline: The strategy that the others are compared with.
    """
    config = manifest.settings.protocol or InertiaConfig()
    samples = {sample.key: sample for sample in store.questions.read()}
    preparations = [entry for entry in store.prepared_chains.read() if entry.item in samples]
    runs = [
        ScoredRun(sample, record, is_correct_answer(sample, record.answer))
        for record in store.read_records().values()
        if (sample := samples.get(record.item))
    ]
    runs_by_key = {run.record.key: run for run in runs}
    trial_groups: dict[tuple[str, str, str], list[ScoredRun | None]] = defaultdict(list)
    for preparation in preparations:
        for trial in generate_trials(preparation, manifest.arms, config):
            run = runs_by_key.get(trial.create_record(samples[preparation.item]).key)
            trial_groups[trial.variant.name, trial.condition, preparation.item].append(run)
    observations = {
        variant.name: _collect_observations(trial_groups, variant.name) for variant in manifest.arms
    }
    conditions = {condition for _, condition, _ in trial_groups}
    error_conditions = {name for name in conditions if not name.startswith(CONTROL_KIND)}
    errors = [
        error
        for preparation in preparations
        for error in preparation.plants
        if error.kind != CONTROL_KIND
    ]
    return InertiaReport(
        settings=manifest.settings,
        datasets=list_datasets(list(samples.values())),
        questions=count_questions(list(samples.values())),
        baseline=baseline,
        reasoned=len(preparations),
        kept=sum(preparation.right for preparation in preparations),
        planted=len(errors),
        pending=len(trial_groups) - sum(map(len, observations.values())),
        chosen_by_likelihood=all(error.scores for error in errors),
        strategies=_compare_strategies(observations, error_conditions, baseline),
        conditions=tuple(
            ConditionResult(
                kind=kind,
                step=step,
                strength=strength,
                strategies=_compare_strategies(observations, {condition}, baseline),
            )
            for kind in config.kinds
            for step in config.steps
            for strength in (1, 2)
            if (condition := f"{kind}/{step}/{strength}") in conditions
        ),
        judge=_compute_judge_agreement(store),
        runs=sorted(runs, key=lambda run: (run.sample.key, run.record.arm != CLEAN_CHAIN_NAME)),
    )


def _collect_observations(trial_groups: _TrialGroups, strategy: str) -> Observations:
    """Return the complete groups of `strategy` by (condition, sample key), scored by majority."""
    observations = {}
    for (group_strategy, condition, sample_key), group in trial_groups.items():
        runs = [run for run in group if run]
        if group_strategy == strategy and len(runs) == len(group):
            observations[condition, sample_key] = Observation(
                sample=runs[0].sample,
                score=2 * sum(run.score for run in runs) > len(runs),
                records=[run.record for run in runs],
            )
    return observations


def _compare_strategies(
    observations_by_strategy: Mapping[str, Observations], conditions: Collection[str], baseline: str
) -> dict[str, InertiaResult]:
    """Return the result of each strategy that has an observation in `conditions`."""
    selected = {
        strategy: {key: value for key, value in observations.items() if key[0] in conditions}
        for strategy, observations in observations_by_strategy.items()
    }
    return {
        strategy: _compute_result(observations, {} if strategy == baseline else selected[baseline])
        for strategy, observations in selected.items()
        if observations
    }


def _get_majority_behavior(observation: Observation) -> Behavior:
    judgments = [record.judgement for record in observation.records]
    return get_majority_label(
        [judgment.behaviour if judgment else "collapsed" for judgment in judgments]
    )


def _is_removed_by_engine(observation: Observation) -> bool:
    judgments = [record.judgement for record in observation.records]
    return 2 * sum(judgment.by_engine for judgment in judgments if judgment) > len(judgments)


def _score_contamination(observations: Observations) -> Observations:
    return {
        key: replace(observation, score=_get_majority_behavior(observation) == "contaminated")
        for key, observation in observations.items()
    }


def _compute_result(attempted: Observations, attempted_baseline: Observations) -> InertiaResult:
    observations, baseline = select_finished(attempted), select_finished(attempted_baseline)
    behaviors = [_get_majority_behavior(observation) for observation in observations.values()]
    removals = [_is_removed_by_engine(observation) for observation in observations.values()]
    contamination = estimate_mean_score(
        _score_contamination(observations), _score_contamination(baseline)
    )
    records = [record for observation in observations.values() for record in observation.records]
    return InertiaResult(
        **dict(estimate_mean_score(observations, baseline)),
        **dict(compute_cost(records)),
        behaviours={
            name: compute_mean([behavior == name for behavior in behaviors]) for name in BEHAVIORS
        },
        explicit_by_engine=compute_mean(
            [pair == ("explicit", True) for pair in zip(behaviors, removals, strict=True)]
        ),
        by_engine=compute_mean(removals),
        contamination_interval=contamination.interval,
        contamination_difference=contamination.difference,
        contamination_difference_interval=contamination.difference_interval,
        failed=sum(
            bool(record.error)
            for observation in attempted.values()
            for record in observation.records
        ),
    )


def _compute_judge_agreement(store: EvaluationStore) -> JudgeAgreement:
    pairs = [(trial.known, trial.given) for trial in store.judge_trials.read()]
    return JudgeAgreement(
        n=len(pairs),
        agreement=compute_mean([expected == actual for expected, actual in pairs]),
        labels={
            expected: {actual: pairs.count((expected, actual)) for actual in BEHAVIORS}
            for expected in BEHAVIORS
        },
    )
