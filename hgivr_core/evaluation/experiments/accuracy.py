"""The experiment of `hgivr eval`, which runs every strategy variant on every sample."""

from functools import partial

from hgivr_core.datasets.sample import Sample
from hgivr_core.engine import Task
from hgivr_core.evaluation.experiments.audit import audit_verification
from hgivr_core.evaluation.experiments.fault_injection import inject_fault
from hgivr_core.evaluation.records import RunRecord
from hgivr_core.evaluation.runner import Experiment
from hgivr_core.evaluation.sample_runner import Cancellable, SampleRunner
from hgivr_core.evaluation.variants import StrategyVariant
from hgivr_core.trace import Trace
from hgivr_core.trace.events import PlanEvent


class AccuracyExperiment(Experiment):
    """Measures the accuracy and cost of each variant."""

    def _has_pending_runs(self, sample: Sample) -> bool:
        return any(self._is_pending(_create_record(variant, sample)) for variant in self.variants)

    def _process_sample(self, runner: SampleRunner) -> Cancellable[None]:
        for variant in self.variants:
            if self._is_pending(record := _create_record(variant, runner.sample)):
                task_source = _create_task(runner, variant)
                yield from runner.record_run(record, task_source, partial(_add_audit, runner))


def _create_record(variant: StrategyVariant, sample: Sample) -> RunRecord:
    return RunRecord(arm=variant.name, item=sample.key)


def _create_task(runner: SampleRunner, variant: StrategyVariant) -> Cancellable[Task]:
    task = yield from runner.create_task(variant)
    return inject_fault(task, variant.fault, runner.sample) if variant.fault else task


def _add_audit(
    runner: SampleRunner, record: RunRecord, task: Task, trace: Trace
) -> Cancellable[RunRecord]:
    if not trace.get_events(PlanEvent):
        return record
    operation = partial(audit_verification, trace=trace)
    return record.replace(checks=(yield from runner.execute_operation(task, operation, "verifier")))
