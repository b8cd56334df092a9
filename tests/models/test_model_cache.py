import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from hgivr_core.errors import ModelError
from hgivr_core.models import MODEL_CACHE, ModelCache, ModelSpec, model_cache, resolve_model
from hgivr_core.models.urls import UntrustedUrl
from hgivr_core.trace.events import ProgressEvent
from tests.scripted_model import ScriptedModel

FIRST = ModelSpec("org/first")
SECOND = ModelSpec("org/second")
REMOTE = ModelSpec("openai:x", "http://127.0.0.1:1/v1")
SLOW = ModelSpec("org/slow")
TIMEOUT_SECONDS = 20


class FakeLoader:
    """Blocks in the load of SLOW until `release` is set."""

    def __init__(self):
        self.names = []
        self.error = None
        self.started = threading.Event()
        self.release = threading.Event()

    def __call__(self, name, *, base_url, bits, progress):
        self.names.append(name)
        progress(ProgressEvent(label=f"Loading {name}"))
        if name == SLOW.name:
            self.started.set()
            assert self.release.wait(TIMEOUT_SECONDS)
        if self.error:
            raise self.error
        return ScriptedModel()


@pytest.fixture
def loader(monkeypatch):
    fake_loader = FakeLoader()
    monkeypatch.setattr(model_cache, "load_model", fake_loader)
    yield fake_loader
    fake_loader.release.set()
    MODEL_CACHE.clear()


def test_load_caches_model_and_reports_progress(loader):
    cache, events = ModelCache(), []
    assert cache.get(FIRST) is None
    model = cache.load(FIRST, events.append)
    assert cache.load(FIRST) is cache.get(FIRST) is model
    assert loader.names == [FIRST.name]
    assert [event.label for event in events] == ["Loading org/first"]


@pytest.mark.parametrize("keep_all", [False, True])
def test_load_frees_unused_local_models_unless_keep_all(loader, keep_all):
    cache = ModelCache(keep_all=keep_all)
    cache.load(REMOTE)
    first_model = weakref.ref(cache.load(FIRST))
    was_alive_during_load = []
    cache.load(SECOND, lambda _: was_alive_during_load.append(first_model() is not None))
    assert was_alive_during_load == [keep_all]
    assert cache.get(REMOTE) is not None


def test_resolve_model_keeps_main_model_and_verifier_across_runs(loader):
    for _ in range(2):
        models = [resolve_model(spec.name) for spec in (FIRST, SECOND)]
        del models
    assert loader.names == [FIRST.name, SECOND.name]


@pytest.mark.parametrize("method", ["load_all", "stream_load"])
def test_multiple_load_keeps_cached_model_that_is_listed_later(loader, method):
    cache = ModelCache()
    cache.load(SECOND)
    list(getattr(cache, method)([FIRST, SECOND]))
    assert loader.names == [SECOND.name, FIRST.name]


def test_local_load_is_shared_and_does_not_block_remote_load(loader):
    cache = ModelCache()
    with ThreadPoolExecutor() as executor:
        futures = [executor.submit(cache.load, SLOW) for _ in range(3)]
        assert loader.started.wait(TIMEOUT_SECONDS)
        cache.load(REMOTE)
        assert not any(future.done() for future in futures)
        loader.release.set()
    assert len({id(future.result()) for future in futures}) == 1
    assert loader.names == [SLOW.name, REMOTE.name]


def test_stream_load_continues_after_consumer_closes(loader):
    cache = ModelCache()
    events = cache.stream_load([SLOW])
    assert any(event.label == "Loading org/slow" for event in events)
    events.close()
    loader.release.set()
    cache.load(SLOW)
    assert loader.names == [SLOW.name]


def test_load_failure_is_not_cached(loader):
    cache = ModelCache()
    loader.error = ModelError("The download failed.")
    with pytest.raises(ModelError, match="download failed"):
        list(cache.stream_load([FIRST]))
    loader.error = None
    assert cache.load(FIRST) is cache.get(FIRST)


def test_untrusted_url_does_not_share_model_with_configured_url(loader):
    cache = ModelCache()
    untrusted_spec = ModelSpec(REMOTE.name, UntrustedUrl(REMOTE.base_url))
    assert cache.load(REMOTE) is not cache.load(untrusted_spec)
