"""Fails a model call whose server has stopped generating tokens."""

import threading
import time
from weakref import WeakSet

from hgivr_core.errors import ModelError
from hgivr_core.models.remote.base.settings import TIMEOUT_VARIABLE, get_timeout_seconds
from hgivr_core.models.remote.base.transport import ProcessLocal

# Requests that are submitted within this interval can reach the server's queue in any order.
REORDER_SECONDS = 2.0

_registry: ProcessLocal[tuple[threading.Lock, "WeakSet[Watchdog]"]] = ProcessLocal(
    lambda: (threading.Lock(), WeakSet())
)


class Watchdog:
    """The deadline of one request, which covers queueing, connecting and retries.

    Each generated token restarts it. Until the first one, so does a token of an earlier request
    to the same server, because this request may be queued behind that one.
    """

    def __init__(self, server_key: str) -> None:
        self._server_key = server_key
        self._timeout_seconds = get_timeout_seconds()
        self._creation_time = self._last_progress_time = time.monotonic()
        lock, queued_watchdogs = _registry.get()
        with lock:
            queued_watchdogs.add(self)

    def record_progress(self) -> None:
        """Restart this deadline, and those of the requests that may be queued behind it."""
        self._last_progress_time = time.monotonic()
        lock, queued_watchdogs = _registry.get()
        with lock:
            queued_watchdogs.discard(self)
            for other in queued_watchdogs:
                is_later = other._creation_time > self._creation_time - REORDER_SECONDS
                if is_later and other._server_key == self._server_key:
                    other._last_progress_time = self._last_progress_time

    def check_deadline(self, model_name: str) -> None:
        """Raise a ModelError that names `model_name` if the deadline has passed."""
        if time.monotonic() - self._last_progress_time > self._timeout_seconds:
            raise ModelError(
                f"{model_name} stopped answering (no token in {self._timeout_seconds:g} s); "
                f"check the server's load, or raise {TIMEOUT_VARIABLE}."
            )
