"""A run that is ready for the queue, and its execution once it has a slot."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from hgivr_core.engine import Task, execute
from hgivr_core.errors import HgivrError
from hgivr_core.media.video import Animation, Excerpt, Video
from hgivr_core.models import MODEL_CACHE, ModelSpec
from hgivr_core.models.profile import get_profile
from hgivr_core.serving.gpu_duration import DeadlineTokenLimit, estimate_run_seconds
from hgivr_core.trace.events import Event, RunEndEvent

type IndexedEvents = Generator[tuple[int, Event], None, None]
"""Events, each with the index of its job."""


@dataclass(frozen=True)
class RunJob:
    """A task and its models. It is picklable, so that a ZeroGPU worker can run it."""

    task: Task
    model: ModelSpec
    verifier: ModelSpec | None = None

    @property
    def specs(self) -> list[ModelSpec]:
        """The main model, and then the verifier if there is one."""
        return [self.model] if self.verifier is None else [self.model, self.verifier]

    @property
    def is_remote(self) -> bool:
        """Whether the job needs no local model."""
        return all(spec.is_remote for spec in self.specs)

    @property
    def video_path(self) -> Path | None:
        """The file from which the run decodes frames, if it is on a video."""
        source = self.task.media.video
        while isinstance(source, Excerpt):
            source = source.source
        return source.path if isinstance(source, Video | Animation) else None

    def estimate_seconds(self) -> float:
        """Return the job's estimated time on a ZeroGPU worker."""
        task = self.task
        profile = get_profile(self.model.public_name)
        return estimate_run_seconds(task.strategy, task.options, task.question, profile)

    def create_task(self, deadline: float | None) -> Task:
        """Return the task, with its responses limited to end by `deadline` if there is one."""
        if deadline is None:
            return self.task
        return replace(self.task, middleware=(*self.task.middleware, DeadlineTokenLimit(deadline)))


def execute_jobs(jobs: Mapping[int, RunJob], deadline: float | None) -> IndexedEvents:
    """Load the models of each job and run it, one job after another.

    Args:
        jobs: The jobs by index.
        deadline: The `time.monotonic` value at which a run gives its best answer so far.

    Raises:
        HgivrError: A job failed in a way that none of its events reports.
    """
    for index, job in jobs.items():
        for progress in MODEL_CACHE.stream_load(job.specs):
            yield index, progress
        has_ended = False
        try:
            # The models are not bound to a name, so that the next job's load can free them.
            with closing(
                execute(
                    job.create_task(deadline), *MODEL_CACHE.load_all(job.specs), deadline=deadline
                )
            ) as events:
                for event in events:
                    has_ended = isinstance(event, RunEndEvent)
                    yield index, event
        except HgivrError:
            # A RunEndEvent has reported the error, so the other jobs can still run.
            if not has_ended:
                raise
