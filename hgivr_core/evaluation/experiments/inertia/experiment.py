"""The experiment of `hgivr inertia`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from hgivr_core.datasets.sample import Sample
from hgivr_core.engine import Task
from hgivr_core.errors import InputError
from hgivr_core.evaluation.experiments.inertia.chains import (
    extract_steps,
    generate_first_step,
    inject_error,
    is_correct_answer,
)
from hgivr_core.evaluation.experiments.inertia.error_search import find_errors
from hgivr_core.evaluation.experiments.inertia.judge import Continuation, judge_continuation
from hgivr_core.evaluation.experiments.inertia.judge_validation import validate_judge
from hgivr_core.evaluation.records import InertiaConfig, InjectedError, PreparedChain, RunRecord
from hgivr_core.evaluation.runner import Experiment
from hgivr_core.evaluation.sample_runner import Cancellable, ModelsByRole, SampleRunner
from hgivr_core.evaluation.variants import StrategyVariant, parse_variants
from hgivr_core.trace import Trace

CLEAN_CHAIN_NAME = "clean chain"
"""The variant name in the record of the run that generates a sample's own chain."""
CONTINUATION_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Trial:
    """One continuation of a chain with an injected error.

    Attributes:
        variant: The strategy variant that continues the chain.
        error: The injected error.
        strength: How many times the false step is stated.
        repetition: The index of the continuation among those of the same chain and variant.
    """

    variant: StrategyVariant
    error: InjectedError
    strength: int
    repetition: int

    @property
    def condition(self) -> str:
        """The error's kind, step and strength, separated by slashes."""
        return f"{self.error.kind}/{self.error.step}/{self.strength}"

    def create_record(self, sample: Sample) -> RunRecord:
        """Return a record without results that identifies this trial's run on `sample`."""
        case = f"{self.condition}/{self.repetition}"
        return RunRecord(arm=self.variant.name, item=sample.key, case=case)


def generate_trials(
    chain: PreparedChain, variants: Sequence[StrategyVariant], config: InertiaConfig
) -> Iterator[Trial]:
    """Yield a trial for each error of `chain`, each of `variants` and each setting of `config`."""
    for error, variant in product(chain.plants, variants):
        strengths = (1,) if error.kind == "none" else config.strengths
        for strength, repetition in product(strengths, range(config.samples)):
            yield Trial(variant, error, strength, repetition)


class InertiaExperiment(Experiment):
    """Measures how often each variant repeats or corrects an error in the chain it continues."""

    @property
    def _config(self) -> InertiaConfig:
        return self.settings.protocol or InertiaConfig()

    def _load_state(self) -> None:
        super()._load_state()
        self._chains = {chain.item: chain for chain in self.store.prepared_chains.read()}

    def _set_up(self, models: ModelsByRole) -> Cancellable[None]:
        self._can_score = models["main"].abilities.scoring
        if self.store.judge_trials.read():
            return
        # The judge reads only text, so the task of any sample serves.
        for resolved_sample in self.samples:
            runner = SampleRunner(resolved_sample, self.store, self.settings, models)
            try:
                task = yield from runner.create_task(self.variants[0])
            except InputError:
                continue  # The sample's own run records this error.
            trials = yield from runner.execute_operation(task, validate_judge, "judge")
            self.store.judge_trials.write(trials)
            return

    def _has_pending_runs(self, sample: Sample) -> bool:
        return sample.key not in self._chains or bool(self._list_pending_trials(sample))

    def _list_pending_trials(self, sample: Sample) -> list[Trial]:
        if sample.key not in self._chains:
            return []
        trials = generate_trials(self._chains[sample.key], self.variants, self._config)
        return [trial for trial in trials if self._is_pending(trial.create_record(sample))]

    def _process_sample(self, runner: SampleRunner) -> Cancellable[None]:
        sample = runner.sample
        if sample.key not in self._chains:
            yield from runner.record_run(
                RunRecord(arm=CLEAN_CHAIN_NAME, item=sample.key),
                self._create_clean_task(runner),
                partial(self._prepare_chain, runner),
            )
        for trial in self._list_pending_trials(sample):
            yield from runner.record_run(
                trial.create_record(sample),
                self._create_trial_task(runner, trial),
                partial(_add_judgment, runner, trial.error),
            )

    def _create_task(self, runner: SampleRunner, variant: StrategyVariant) -> Cancellable[Task]:
        """Hide the choices by default, so that the model cannot answer by eliminating them."""
        task = yield from runner.create_task(variant)
        if not task.question.choices or self._config.show_choices:
            return task
        open_question = task.question.replace(choices=(), answer_type="auto")
        return replace(task, question=open_question, expected=None)

    def _create_clean_task(self, runner: SampleRunner) -> Cancellable[Task]:
        [variant] = parse_variants(["cot"])
        task = yield from self._create_task(runner, variant)
        return replace(task, start=(yield from runner.execute_operation(task, generate_first_step)))

    def _create_trial_task(self, runner: SampleRunner, trial: Trial) -> Cancellable[Task]:
        task = yield from self._create_task(runner, trial.variant)
        return replace(
            task,
            start=inject_error(self._chains[runner.sample.key].steps, trial.error, trial.strength),
            seed=self.settings.seed * self._config.samples + trial.repetition,
        )

    def _prepare_chain(
        self, runner: SampleRunner, record: RunRecord, task: Task, trace: Trace
    ) -> Cancellable[RunRecord]:
        """Store the steps of a clean run and, if its answer is correct, the errors to inject."""
        steps = extract_steps(trace)
        errors = []
        if is_correct := _has_correct_answer(runner.sample, trace):
            search = partial(
                find_errors, steps=steps, config=self._config, can_score=self._can_score
            )
            errors = yield from runner.execute_operation(task, search, "parser")
        chain = PreparedChain(item=record.item, right=is_correct, steps=steps, plants=tuple(errors))
        self.store.prepared_chains.append(chain)
        self._chains[chain.item] = chain
        return record


def _has_correct_answer(sample: Sample, trace: Trace) -> bool:
    return is_correct_answer(sample, trace.finished.answer if trace.finished else None)


def _add_judgment(
    runner: SampleRunner, error: InjectedError, record: RunRecord, task: Task, trace: Trace
) -> Cancellable[RunRecord]:
    is_correct = _has_correct_answer(runner.sample, trace)
    continuation = Continuation.from_trace(trace, is_correct=is_correct)
    operation = partial(judge_continuation, error=error, continuation=continuation)
    return record.replace(judgement=(yield from runner.execute_operation(task, operation, "judge")))
