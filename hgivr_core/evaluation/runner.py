"""Runs an experiment over its samples, concurrently if the model is on a server."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from hgivr_core.datasets import ResolvedSample
from hgivr_core.datasets.sample import Sample
from hgivr_core.errors import ModelError
from hgivr_core.evaluation.records import EvaluationSettings, RunRecord
from hgivr_core.evaluation.sample_runner import Cancellable, ModelsByRole, SampleRunner
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.evaluation.variants import StrategyVariant
from hgivr_core.utils.concurrency import DaemonThreadExecutor, stream_updates

DEFAULT_CONCURRENCY = 8
# This many consecutive samples with a model error indicate a broken model or server.
MAX_CONSECUTIVE_FAILURES = 10


@dataclass(frozen=True)
class EvaluationProgress:
    """The progress of an experiment.

    Attributes:
        done: The number of samples that have been processed.
        total: The number of samples.
        failed: The number of processed samples with a failed run.
    """

    done: int
    total: int
    failed: int = 0


@dataclass
class Experiment(ABC):
    """A planned experiment. It is picklable until it runs, so another process can run it.

    Attributes:
        store: The store for its results.
        settings: The settings of all runs.
        variants: The strategy variants to compare.
        samples: The samples.
    """

    store: EvaluationStore
    settings: EvaluationSettings
    variants: Sequence[StrategyVariant]
    samples: Sequence[ResolvedSample]

    def run(
        self, load_models: Callable[[], ModelsByRole], concurrency: int | None = None
    ) -> Generator[EvaluationProgress, None, None]:
        """Execute the runs that the store lacks. Closing the generator stops the work.

        Args:
            load_models: Returns the models by role. It is not called if no run is pending.
            concurrency: The number of samples in progress at once, if the model is on a server.

        Yields:
            The progress, after each sample and each event of a run.

        Raises:
            InputError: The store is locked, cannot be written or holds incompatible results.
            ModelError: The model failed on `MAX_CONSECUTIVE_FAILURES` consecutive samples.
        """
        samples = [resolved.sample for resolved in self.samples]
        with self.store.open_for_writing(self.settings, self.variants, samples):
            self._load_state()
            failed_keys = {record.item for record in self._records.values() if record.error}
            pending = [
                resolved for resolved in self.samples if self._has_pending_runs(resolved.sample)
            ]
            # Untried samples go first, so that those that always fail cannot block them.
            pending.sort(key=lambda resolved: resolved.sample.key in failed_keys)
            progress = EvaluationProgress(done=len(samples) - len(pending), total=len(samples))
            if not pending:
                yield progress
                return
            models = load_models()
            for _ in self._set_up(models):
                yield progress
            yield from self._process_samples(deque(pending), models, concurrency, progress)

    @abstractmethod
    def _has_pending_runs(self, sample: Sample) -> bool:
        """Return whether `sample` needs another run."""

    @abstractmethod
    def _process_sample(self, runner: SampleRunner) -> Cancellable[None]:
        """Execute and record the pending runs of the runner's sample."""

    def _load_state(self) -> None:
        """Read the results of earlier invocations from the store."""
        self._records = self.store.read_records()

    def _set_up(self, models: ModelsByRole) -> Cancellable[None]:
        """Do any work that precedes the first sample."""
        yield from ()

    def _is_pending(self, record: RunRecord) -> bool:
        stored_record = self._records.get(record.key)
        return stored_record is None or stored_record.error is not None

    def _process_samples(
        self,
        pending: deque[ResolvedSample],
        models: ModelsByRole,
        concurrency: int | None,
        progress: EvaluationProgress,
    ) -> Generator[EvaluationProgress, None, None]:
        queue_lock = threading.Lock()

        def pop_sample() -> ResolvedSample | None:
            with queue_lock:
                return pending.popleft() if pending else None

        def run_worker(publish: Callable[[SampleRunner | None], None]) -> None:
            """Publish each finished runner, and None as a heartbeat."""
            for resolved in iter(pop_sample, None):
                runner = SampleRunner(resolved, self.store, self.settings, models)
                with closing(self._process_sample(runner)) as events:
                    for _ in events:
                        publish(None)
                publish(runner)

        is_concurrent = models["main"].abilities.concurrent
        worker_count = (concurrency or DEFAULT_CONCURRENCY) if is_concurrent else 1
        executor = DaemonThreadExecutor(worker_count)
        consecutive_failures = 0
        with closing(stream_updates([run_worker] * worker_count, executor)) as updates:
            for runner in updates:
                if runner:
                    errors = runner.errors
                    failed_count = progress.failed + 1 if errors else progress.failed
                    progress = EvaluationProgress(progress.done + 1, progress.total, failed_count)
                    consecutive_failures = consecutive_failures + 1 if errors else 0
                    is_persistent = consecutive_failures >= MAX_CONSECUTIVE_FAILURES
                    if is_persistent and isinstance(errors[0], ModelError):
                        raise ModelError(f"{errors[0]} The same command then resumes.")
                yield progress
