"""Runs blocking jobs on worker threads and streams their updates through a generator.

The consumer can pause, change threads or close the generator at any yield, so only the worker
holds locks and torch modes. Closing the generator cancels each job at its next update.
"""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

type Job[T] = Callable[[Callable[[T], None]], object]
"""A function that is called with a callback, to which it passes each update."""

HEARTBEAT_SECONDS = 0.1


class JobCanceled(BaseException):
    """Raised in a job after its generator is closed. `except Exception` does not catch it."""


@cache
def get_compute_executor() -> Executor:
    """Return the single thread for local models and tools. Each thread starts an OpenMP team."""
    return ThreadPoolExecutor(1, thread_name_prefix="hgivr-compute")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=get_compute_executor.cache_clear)


class DaemonThreadExecutor(Executor):
    """An executor for network calls, whose threads do not block the process from exiting.

    Args:
        limit: The maximum number of functions that run concurrently.
    """

    def __init__(self, limit: int) -> None:
        self._semaphore = threading.Semaphore(limit)

    def submit[T](self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Schedule `function(*args, **kwargs)` on a new daemon thread, and return its future."""
        future: Future[T] = Future()

        def run_function() -> None:
            with self._semaphore:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(function(*args, **kwargs))
                    except BaseException as error:
                        future.set_exception(error)

        threading.Thread(target=run_function, daemon=True).start()
        return future


def stream_updates[T](
    jobs: Sequence[Job[T]], executor: Executor
) -> Generator[T | None, None, None]:
    """Run jobs and stream their updates.

    Args:
        jobs: The jobs, which are all submitted at once.
        executor: The executor that runs them.

    Yields:
        Each update in order of arrival, and None after `HEARTBEAT_SECONDS` without one.

    Raises:
        BaseException: The first exception that a job raises. The other jobs are cancelled.
    """
    queue: SimpleQueue[T | Future[Any]] = SimpleQueue()
    is_closed = threading.Event()

    def send_update(update: T) -> None:
        if is_closed.is_set():
            raise JobCanceled
        queue.put(update)

    futures = [executor.submit(job, send_update) for job in jobs]
    for future in futures:
        future.add_done_callback(queue.put)
    running_count = len(futures)
    try:
        while running_count:
            try:
                update = queue.get(timeout=HEARTBEAT_SECONDS)
            except Empty:
                yield None
                continue
            if isinstance(update, Future):
                update.result()
                running_count -= 1
            else:
                yield update
    finally:
        is_closed.set()
        for future in futures:
            future.cancel()
