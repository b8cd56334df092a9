"""Executes and records the runs of one sample."""

from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from functools import cached_property

from hgivr_core.datasets import ResolvedSample
from hgivr_core.engine import Run, Steps, Task, execute, execute_operation
from hgivr_core.errors import HgivrError, InputError, redact_message
from hgivr_core.evaluation.records import EvaluationSettings, RunRecord
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.evaluation.variants import StrategyVariant
from hgivr_core.media import Media
from hgivr_core.models import Model
from hgivr_core.strategies import get_strategy
from hgivr_core.trace import Trace, load_trace, record_events
from hgivr_core.trace.events import Event, ModelCallEvent, ToolCallEvent

ModelsByRole = Mapping[str, Model]
type Cancellable[T] = Generator[Event | None, None, T]
"""Work that yields events or heartbeats, at any of which its caller can close it."""
type PostProcessor = Callable[[RunRecord, Task, Trace], Cancellable[RunRecord]]
"""Analyzes a finished run, and returns its record with the analysis added."""


class SampleRunner:
    """Runs strategies and operations on one sample, whose media it loads once.

    Attributes:
        sample: The question and its known answers.
        errors: The errors of its failed runs.
    """

    def __init__(
        self,
        resolved_sample: ResolvedSample,
        store: EvaluationStore,
        settings: EvaluationSettings,
        models: ModelsByRole,
    ) -> None:
        self.sample = resolved_sample.sample
        self.errors: list[HgivrError] = []
        self._resolved_sample = resolved_sample
        self._store = store
        self._settings = settings
        self._models = models
        self._uncached_tool_seconds: dict[tuple[str, str | None], float] = {}

    @cached_property
    def _media(self) -> Media:
        return self._resolved_sample.load_media()

    def create_task(self, variant: StrategyVariant) -> Cancellable[Task]:
        """Return the task of `variant` on the sample.

        Raises:
            InputError: The media cannot be read.
        """
        yield None  # Loading media can be slow, so the caller can cancel first.
        strategy = get_strategy(variant.strategy)
        return Task(
            media=self._media,
            question=self.sample.question,
            strategy=strategy,
            options=strategy.parse_options(variant.options),
            detail=variant.detail or self._settings.detail,
            seed=self._settings.seed,
            expected=self.sample.expected,
        )

    def execute_operation[T](
        self, task: Task, operation: Callable[[Run], Steps[T]], verifier_role: str = "main"
    ) -> Cancellable[T]:
        """Run `operation` on the task's media and question, without recording it.

        Args:
            task: The inputs.
            operation: A generator function of the run.
            verifier_role: The role of the model that gets the operation's verifier calls.
                If no model has that role, the main model gets them.
        """
        verifier = self._models.get(verifier_role)
        return execute_operation(task, operation, self._models["main"], verifier)

    def record_run(
        self, record: RunRecord, task_source: Cancellable[Task], post_process: PostProcessor
    ) -> Cancellable[None]:
        """Execute one run, and store its record with the results or the error.

        Args:
            record: A record that identifies the run and has no results yet.
            task_source: Returns the task. Its errors count as the run's.
            post_process: Adds the experiment's own analysis to the record.
        """
        try:
            task = yield from task_source
            trace = yield from self._load_or_execute(record, task)
            analyzed_record = yield from post_process(record, task, trace)
            record = analyzed_record.with_results(trace, self._compute_saved_seconds(trace))
        except HgivrError as error:
            self.errors.append(error)
            record = record.replace(error=redact_message(str(error)))
        self._store.add_record(record)

    def _compute_saved_seconds(self, trace: Trace) -> float:
        """Return the time that the run saved because an earlier run had filled a cache."""
        saved_seconds = sum(call.reply.saved_seconds for call in trace.get_events(ModelCallEvent))
        first_call_seconds = {
            (call.request.tool, call.request.picture): call.seconds
            for call in reversed(trace.get_events(ToolCallEvent))
        }
        for key, seconds in first_call_seconds.items():
            saved_seconds += max(self._uncached_tool_seconds.setdefault(key, seconds) - seconds, 0)
        return saved_seconds

    def _load_or_execute(self, record: RunRecord, task: Task) -> Cancellable[Trace]:
        path = self._store.get_trace_path(record)
        # A process may have been killed after it wrote the trace and before it wrote the record.
        with suppress(InputError):
            stored_trace = load_trace(path)
            if stored_trace.finished and stored_trace.finished.status != "failed":
                return stored_trace
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        events = []
        with closing(execute(task, self._models["main"], self._models.get("verifier"))) as stream:
            for event in record_events(stream, path, share_images=True):
                events.append(event)
                yield event
        return Trace.from_events(events)
