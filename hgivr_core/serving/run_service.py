"""Runs the work of a server's clients, within its queue and its limits.

A client validates its input in an input slot, and then streams the events of its jobs:

    with service.acquire_input_slot(client):
        job = service.create_job(create_task(media, question), model=label)
    for index, event in service.stream_runs(client, [job]):
        ...

Closing the stream stops the run, or withdraws it from the queue.
"""

import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic import Field

from hgivr_core.engine import Task
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.errors import HgivrError
from hgivr_core.forking import create_fork_task
from hgivr_core.media import Media
from hgivr_core.models import MODEL_CACHE, ModelSpec
from hgivr_core.run_parameters import parse_detail
from hgivr_core.serving import public_limits, zerogpu
from hgivr_core.serving.fair_queue import Client, FairQueue, QueueLimits, Ticket
from hgivr_core.serving.gpu_duration import FINAL_ANSWER_SECONDS, compute_slot_seconds
from hgivr_core.serving.offered_models import OfferedModels
from hgivr_core.serving.preloader import ModelPreloader
from hgivr_core.serving.run_jobs import IndexedEvents, RunJob, execute_jobs
from hgivr_core.serving.settings import ServerSettings
from hgivr_core.tools import preload_tools
from hgivr_core.trace import Trace
from hgivr_core.trace.events import ProgressEvent, RunEndEvent

PUBLIC_QUEUE_LIMITS = QueueLimits(per_session=4, per_address=40, total=160)
PRIVATE_QUEUE_LIMITS = QueueLimits(total=40)
LOCAL_SLOT_COUNT = 1
REMOTE_SLOT_COUNT = 8
INPUT_SLOT_COUNT = 4
POSITION_INTERVAL_SECONDS = 1.0

type Work[T] = Callable[[float | None], Generator[T, None, None]]
"""A picklable generator function. On ZeroGPU it receives its `time.monotonic` deadline."""


class QueuePositionEvent(ProgressEvent):
    """A request is waiting for a slot."""

    position: int = Field(description="The request's position in the queue; 1 is next.")


class RunService:
    """Admits, orders and runs requests. All methods are thread-safe.

    Attributes:
        settings: The operator's settings.
        models: The models that clients can select.
        preloader: The source of the start-up status.
        max_request_count: The most requests that can wait or run at once, in both queues.
    """

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.models = OfferedModels(settings)
        self.preloader = ModelPreloader()
        limits = PUBLIC_QUEUE_LIMITS if settings.public else PRIVATE_QUEUE_LIMITS
        # The queues are separate, so that a backlog of runs blocks no preview.
        self._input_queue = FairQueue(limits, {"input": INPUT_SLOT_COUNT})
        self._run_queue = FairQueue(
            limits, {"local": LOCAL_SLOT_COUNT, "remote": REMOTE_SLOT_COUNT}
        )
        self.max_request_count = 2 * limits.total
        self._admitted_jobs: dict[Ticket, Sequence[RunJob]] = {}
        self._execute_locally = zerogpu.wrap_for_gpu(
            _execute_local_work, lambda _, gpu_seconds: gpu_seconds
        )

    def start(self) -> None:
        """Start loading the models. On ZeroGPU, return only when all local ones are loaded."""
        specs = list(self.models.specs.values())
        local_specs = [spec for spec in specs if not spec.is_remote]
        if zerogpu.IS_ACTIVE and local_specs:
            # ZeroGPU patches torch only on this thread. Whatever a forked worker downloads or
            # loads is charged to the visitor, and then lost.
            MODEL_CACHE.keep_all = True
            MODEL_CACHE.load_all(local_specs)
            preload_tools(lambda _: None)
        self.preloader.start(specs if self.settings.models else specs[:1])

    def check_capacity(self, client: Client) -> None:
        """Raise `QueueFullError` if a run of `client` would be refused now."""
        self._input_queue.check_capacity(client)
        self._run_queue.check_capacity(client)

    @contextmanager
    def acquire_input_slot(self, client: Client) -> Iterator[None]:
        """Block until `client` may decode media or parse a file, and hold that slot for the block.

        Raises:
            QueueFullError: The request is over a limit of the queue.
        """
        queue = self._input_queue
        with queue.admit(client) as ticket, queue.request_slot(ticket, "input"):
            ticket.has_slot.wait()
            yield

    def create_job(
        self,
        task: Task,
        model: str | None = None,
        verifier: str | None = None,
        base_url: str | None = None,
    ) -> RunJob:
        """Check a client's task against the site's limits, and resolve its models.

        Args:
            task: The result of `create_task` or `create_fork_task`.
            model: The main model's label; by default the first offered model.
            verifier: The verifier model's label, if there is one.
            base_url: The server of the remote models, which only a private site takes.

        Raises:
            InputError: A public site does not allow the task or a model.
        """
        if self.settings.public:
            public_limits.check_task(task)
        return RunJob(
            task=task,
            model=self.models.resolve_spec(model, base_url),
            verifier=self.models.resolve_spec(verifier, base_url) if verifier else None,
        )

    def create_fork_job(
        self,
        trace: Trace,
        place: str,
        text: str,
        *,
        media_path: str | Path | None = None,
        model: str | None = None,
        verifier: str | None = None,
        base_url: str | None = None,
    ) -> RunJob:
        """Return the job that continues `trace` after an edit.

        A trace is untrusted, so a model that it names is used only if the site offers it.

        Args:
            trace: The original run.
            place: The `place` of the event to replace.
            text: The replacement text.
            media_path: The video file, if the run was on a video.
            model: The label to use if the trace's main model is not offered.
            verifier: The label to use if the trace's verifier is not offered.
            base_url: As for `create_job`.

        Raises:
            InputError: The edit is invalid, or a public site does not allow the run.
        """
        start_event = trace.started
        if self.settings.public and start_event.video_hash and media_path:
            public_limits.check_media_file(Path(media_path))
        if start_event.model in self.models.specs:
            model = start_event.model
        if start_event.verifier is None or start_event.verifier in self.models.specs:
            verifier = start_event.verifier
        task = create_fork_task(trace, place, text, media_path)
        return self.create_job(task, model, verifier, base_url)

    def stream_runs(self, client: Client, jobs: Sequence[RunJob]) -> IndexedEvents:
        """Run `jobs` in order, as one request of `client`, and yield each event with its index.

        Raises:
            QueueFullError: The request is over a limit of the queue.
            HgivrError: A job failed in a way that none of its events reports.
        """
        with self._admit_request(client, jobs) as ticket:
            # Consecutive local jobs share a slot, since ZeroGPU charges for each start-up.
            for _, members in groupby(enumerate(jobs), key=lambda member: member[1].is_remote):
                batch = dict(members)
                specs = [spec for job in batch.values() for spec in job.specs]
                gpu_seconds = compute_slot_seconds(map(RunJob.estimate_seconds, batch.values()))
                work = partial(execute_jobs, batch)
                with closing(self._execute_in_slot(ticket, work, specs, gpu_seconds)) as updates:
                    for update in updates:
                        is_waiting = isinstance(update, ProgressEvent)
                        index, event = (min(batch), update) if is_waiting else update
                        if isinstance(event, RunEndEvent) and not event.error:
                            self.preloader.clear_errors(jobs[index].specs)
                        yield index, event

    def stream_work[T](
        self,
        client: Client,
        work: Work[T],
        *,
        specs: Sequence[ModelSpec],
        gpu_seconds: int,
        jobs: Sequence[RunJob] = (),
    ) -> Generator[T | ProgressEvent, None, None]:
        """Run any other `work` on a model as one request, such as an evaluation.

        Args:
            client: The sender of the request.
            work: The generator function to run.
            specs: The models that it loads.
            gpu_seconds: The duration to request from ZeroGPU.
            jobs: The jobs whose video files it reads.

        Yields:
            Progress while the request waits, and then whatever `work` yields.

        Raises:
            QueueFullError: The request is over a limit of the queue.
        """
        with self._admit_request(client, jobs) as ticket:
            yield from self._execute_in_slot(ticket, work, specs, gpu_seconds)

    def list_files_in_use(self) -> list[Path]:
        """Return the video files of waiting and running jobs. A job's images are in memory."""
        jobs = [job for jobs in self._admitted_jobs.copy().values() for job in jobs]
        return [job.video_path for job in jobs if job.video_path]

    def prefetch_media(self, media: Media, spec: ModelSpec, detail: str) -> None:
        """Encode `media` at `detail` ahead of its run, on a private site where `spec` is loaded."""
        if self.settings.public or (model := MODEL_CACHE.get(spec)) is None:
            return
        try:
            for _ in MediaContext(media, parse_detail(detail)).prefetch(model):
                pass
        except HgivrError as error:
            # A run repeats this work and reports the error to the client.
            logging.getLogger(__name__).warning("The upload could not be encoded: %s", error)

    @contextmanager
    def _admit_request(self, client: Client, jobs: Sequence[RunJob]) -> Iterator[Ticket]:
        with self._run_queue.admit(client) as ticket:
            self._admitted_jobs[ticket] = jobs
            try:
                yield ticket
            finally:
                del self._admitted_jobs[ticket]

    def _execute_in_slot(
        self, ticket: Ticket, work: Work[Any], specs: Sequence[ModelSpec], gpu_seconds: int
    ) -> Generator[Any, None, None]:
        # Connecting comes first, so that an unreachable server holds no slot.
        yield from MODEL_CACHE.stream_load([spec for spec in specs if spec.is_remote])
        is_remote = all(spec.is_remote for spec in specs)
        with self._run_queue.request_slot(ticket, "remote" if is_remote else "local"):
            while position := self._run_queue.get_position(ticket):
                label = f"Waiting in the queue at position {position}"
                yield QueuePositionEvent(label=label, position=position)
                ticket.has_slot.wait(POSITION_INTERVAL_SECONDS)
            yield from work(None) if is_remote else self._execute_locally(work, gpu_seconds)


def _execute_local_work[T](work: Work[T], gpu_seconds: int) -> Generator[T, None, None]:
    """On ZeroGPU this runs in a forked worker, which inherits the loaded models."""
    deadline = time.monotonic() + gpu_seconds - FINAL_ANSWER_SECONDS
    yield from work(deadline if zerogpu.IS_ACTIVE else None)
