"""Loads and checks a site's models at start-up, and publishes the status to subscribers."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hgivr_core.errors import HgivrError, summarize_error
from hgivr_core.models import MODEL_CACHE, ModelSpec
from hgivr_core.models.remote.base import RemoteModel
from hgivr_core.trace.events import ProgressEvent

STATUS_HEARTBEAT_SECONDS = 1.0


@dataclass(frozen=True)
class StartupStatus:
    """A snapshot of the start-up.

    Attributes:
        errors: One message for each model that failed.
        progress: The progress of the default model, until its load ends.
        is_complete: Whether every model has been checked.
    """

    errors: tuple[str, ...] = ()
    progress: ProgressEvent | None = None
    is_complete: bool = True


class ModelPreloader:
    """Uses one thread for each model, so that a hung server delays no other model."""

    def __init__(self) -> None:
        self._errors: dict[ModelSpec, str] = {}
        self._progress: ProgressEvent | None = None
        self._pending_count = 0
        self._changed = threading.Condition()

    def start(self, specs: Sequence[ModelSpec]) -> None:
        """In the background, load the first of `specs` and check that the others exist."""
        self._pending_count = len(specs)
        for spec in specs:
            arguments = {"spec": spec, "is_default": spec == specs[0]}
            threading.Thread(target=self._preload, kwargs=arguments, daemon=True).start()

    def stream_status(self) -> Iterator[StartupStatus]:
        """Yield the status now, and then at each change or heartbeat until it is complete."""
        status = None
        while status is None or not status.is_complete:
            with self._changed:
                if status == self._create_status():
                    self._changed.wait(STATUS_HEARTBEAT_SECONDS)
                status = self._create_status()
            yield status

    def clear_errors(self, specs: Sequence[ModelSpec]) -> None:
        """Withdraw the start-up errors of `specs`, which have since worked."""
        with self._changed:
            for spec in specs:
                self._errors.pop(spec, None)
            self._changed.notify_all()

    def _create_status(self) -> StartupStatus:
        return StartupStatus(
            errors=tuple(self._errors.values()),
            progress=self._progress,
            is_complete=self._pending_count == 0,
        )

    def _publish_progress(self, progress: ProgressEvent | None) -> None:
        with self._changed:
            self._progress = progress
            self._changed.notify_all()

    def _preload(self, spec: ModelSpec, is_default: bool) -> None:
        errors = {}
        try:
            _check_local_name(spec)
            if is_default:
                for progress in MODEL_CACHE.stream_load([spec]):
                    self._publish_progress(progress)
            if spec.is_remote and isinstance(model := MODEL_CACHE.load(spec), RemoteModel):
                model.check_name()
        except Exception as error:
            is_expected = isinstance(error, HgivrError)
            cause = str(error) if is_expected else summarize_error(error)
            errors[spec] = f"{spec.public_name} cannot be loaded. {cause}"
            logging.getLogger(__name__).error(errors[spec], exc_info=not is_expected)
        with self._changed:
            self._errors |= errors
            self._pending_count -= 1
            self._publish_progress(None if is_default else self._progress)


def _check_local_name(spec: ModelSpec) -> None:
    """Raise for an unknown local model, without importing torch or downloading weights."""
    if not spec.is_remote and MODEL_CACHE.get(spec) is None:
        from hgivr_core.models.local.hub import resolve_model_directory

        resolve_model_directory(spec.resolved_name, ("config.json",), lambda _: None)
