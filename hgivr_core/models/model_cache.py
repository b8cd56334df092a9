"""The cache of loaded models, which Python, the terminal and the page share."""

import gc
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from hgivr_core.models.base import Model
from hgivr_core.models.loading import TORCH_IMPORT_PROGRESS, ProgressCallback, load_model
from hgivr_core.models.spec import ModelSpec
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.utils.concurrency import HEARTBEAT_SECONDS, DaemonThreadExecutor


@dataclass
class _PendingLoad:
    future: Future[Model] = field(default_factory=Future)
    callbacks: list[ProgressCallback] = field(default_factory=list)


class ModelCache:
    """Loads each model once. All methods are thread-safe.

    A load blocks only the callers that need the same model, and other local loads. Before a
    local model loads, every local model that nothing else references is freed.

    Args:
        keep_all: Whether unused local models stay in memory.
    """

    def __init__(self, *, keep_all: bool = False) -> None:
        self.keep_all = keep_all
        self._models: WeakValueDictionary[ModelSpec, Model] = WeakValueDictionary()
        self._strong_references: dict[ModelSpec, Model] = {}
        self._pending_loads: dict[ModelSpec, _PendingLoad] = {}
        # Guards the dictionaries, and is never held during a load.
        self._lock = threading.Lock()
        # Local loads are serial: each measures the free memory and changes torch's global state.
        self._local_load_lock = threading.Lock()

    def get(self, spec: ModelSpec) -> Model | None:
        """Return the model for `spec` if it is loaded, without loading it or waiting."""
        return self._models.get(_get_key(spec))

    def load(self, spec: ModelSpec, progress: ProgressCallback = lambda _: None) -> Model:
        """Return the model for `spec`, loading it on the calling thread if necessary.

        Concurrent calls for one model share a load and its outcome. A failure is not cached.

        Args:
            spec: The model.
            progress: Receives the progress of the load.

        Raises:
            HgivrError: As `load_model` does.
        """
        spec.validate()
        if spec.name is None:
            progress(TORCH_IMPORT_PROGRESS)
        key = _get_key(spec)
        with self._lock:
            if (model := self._models.get(key)) is not None:
                return model
            is_first_caller = key not in self._pending_loads
            pending_load = self._pending_loads.setdefault(key, _PendingLoad())
            pending_load.callbacks.append(progress)
        if is_first_caller:
            self._execute_load(key, pending_load)
        return pending_load.future.result()

    def load_all(
        self, specs: Sequence[ModelSpec], progress: ProgressCallback = lambda _: None
    ) -> list[Model]:
        """Return the models for `specs`, in order. Loading one never frees another of them."""
        if any(spec.name is None for spec in specs):
            progress(TORCH_IMPORT_PROGRESS)
        cached_models = [self.get(spec) for spec in specs]
        return [
            model or self.load(spec, progress)
            for spec, model in zip(specs, cached_models, strict=True)
        ]

    def stream_load(self, specs: Sequence[ModelSpec]) -> Iterator[ProgressEvent]:
        """Load `specs` on another thread, and yield the latest progress at each heartbeat.

        The load continues if the consumer stops iterating. Its error is raised here.
        """
        cached_models = [self.get(spec) for spec in specs]
        for index, spec in enumerate(specs):
            if cached_models[index] is None:
                cached_models[index] = yield from self._stream_one_load(spec)

    def clear(self) -> None:
        """Forget all loaded models."""
        with self._lock:
            self._models.clear()
            self._strong_references.clear()

    def _stream_one_load(self, spec: ModelSpec) -> Generator[ProgressEvent, None, Model]:
        action = "Connecting to" if spec.is_remote else "Preparing"
        latest_progress = deque([ProgressEvent(label=f"{action} {spec.public_name}")], maxlen=1)
        future = DaemonThreadExecutor(1).submit(self.load, spec, latest_progress.append)
        while wait([future], HEARTBEAT_SECONDS).not_done:
            yield latest_progress[0]
        return future.result()

    def _execute_load(self, key: ModelSpec, pending_load: _PendingLoad) -> None:
        def report_progress(event: ProgressEvent) -> None:
            for callback in pending_load.callbacks:
                callback(event)

        try:
            with nullcontext() if key.is_remote else self._local_load_lock:
                if not (key.is_remote or self.keep_all):
                    self._free_unused_local_models()
                model = load_model(
                    key.name, base_url=key.base_url, bits=key.bits, progress=report_progress
                )
        except BaseException as error:
            with self._lock:
                del self._pending_loads[key]
            pending_load.future.set_exception(error)
        else:
            with self._lock:
                self._models[key] = self._strong_references[key] = model
                del self._pending_loads[key]
            pending_load.future.set_result(model)

    def _free_unused_local_models(self) -> None:
        """Drop the references to local models, and restore those that survive a collection."""
        with self._lock:
            local_keys = [key for key in self._strong_references if not key.is_remote]
            for key in local_keys:
                del self._strong_references[key]
        if local_keys:
            gc.collect()
        with self._lock:
            self._strong_references.update(self._models)


def _get_key(spec: ModelSpec) -> ModelSpec:
    """Return `spec` with the default model's name filled in, so that both forms share a model."""
    return replace(spec, name=spec.resolved_name)


MODEL_CACHE = ModelCache()
"""The process's shared cache."""
