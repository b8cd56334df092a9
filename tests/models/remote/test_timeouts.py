"""Timeouts, cancellation and the concurrency limit."""

import io
import multiprocessing
import select
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import repeat

import pytest
from rich.console import Console

from hgivr_core import InputError, ModelError, stream
from hgivr_core.models.base import ModelSession
from hgivr_core.models.remote.base import watchdog
from hgivr_core.render.terminal import render_events
from tests.fake_server import HttpError, get_prompt
from tests.models.remote.conftest import (
    BACKENDS,
    get_response,
    get_responses,
    make_chunk,
    make_request,
)
from tests.scripted_model import IMAGE

TIMEOUT_SECONDS = 1.5


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setenv("HGIVR_TIMEOUT", str(TIMEOUT_SECONDS))


@pytest.fixture
def hang():
    """Blocks its caller until the test ends."""
    released = threading.Event()
    yield lambda *_: released.wait() and []
    released.set()


def is_closed_by_client(connection):
    readable, _, _ = select.select([connection], [], [], 10)
    return bool(readable) and connection.recv(1) == b""


def generate_slowly(backend, token_count, field="text"):
    for _ in range(token_count):
        time.sleep(0.2)
        yield make_chunk(backend, **{field: "word "})
    yield make_chunk(backend, "B", "stop")


@pytest.mark.usefixtures("short_timeout")
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("behavior", ["silent", "comments", "empty chunks", "spaces"])
def test_hung_server_fails_within_timeout(server, connect, hang, monkeypatch, backend, behavior):
    monkeypatch.setenv("HGIVR_MAX_REQUESTS", "2")
    server.chunk_delay_seconds = 0.02
    server.respond = {
        "silent": hang,
        "comments": lambda body: repeat(b": keep-alive\n\n"),
        "empty chunks": lambda body: repeat(make_chunk(backend)),
        "spaces": lambda body: repeat(make_chunk(backend, " ")),
    }[behavior]
    model = connect(backend)
    start_time = time.monotonic()
    # Eight runs on two slots: the wait for a slot counts towards the timeout.
    with ThreadPoolExecutor(8) as executor:
        errors = [f.exception() for f in [executor.submit(get_response, model) for _ in range(8)]]
    assert TIMEOUT_SECONDS < time.monotonic() - start_time < 3 * TIMEOUT_SECONDS
    assert all("no token in 1.5 s" in str(error) for error in errors)
    assert all("HGIVR_TIMEOUT" in str(error) for error in errors)


@pytest.mark.usefixtures("short_timeout")
def test_timeout_covers_retries(server, connect):
    def respond(body):
        raise HttpError(503, {"error": "busy"}, {"Retry-After": "50"})

    server.respond = respond
    with pytest.raises(ModelError, match="stopped answering"):
        get_response(connect())
    assert len(server.bodies) == 1


@pytest.mark.usefixtures("short_timeout")
@pytest.mark.parametrize(("backend", "field"), [("openai", "reasoning"), ("ollama", "text")])
def test_slow_model_outlasts_timeout(server, connect, backend, field):
    server.respond = lambda body: generate_slowly(backend, 12, field)
    assert get_response(connect(backend)).content.endswith("B")


@pytest.mark.usefixtures("short_timeout")
def test_requests_queued_on_one_slot_outlast_timeout(server, connect):
    slot = threading.Lock()

    def respond(body):
        with slot:
            yield from generate_slowly("ollama", 4)

    server.respond = respond
    models = [connect("ollama", name) for name in ("main", "verifier", "judge", "parser")]
    with ThreadPoolExecutor(4) as executor:
        assert len(list(executor.map(get_response, models))) == 4


@pytest.mark.usefixtures("short_timeout")
def test_later_requests_do_not_extend_timeout(server, connect, hang, monkeypatch):
    monkeypatch.setattr(watchdog, "REORDER_SECONDS", 0.1)
    server.respond = lambda body: hang() if get_prompt(body) == "lost" else "B"
    model, deadline = connect(), time.monotonic() + 4 * TIMEOUT_SECONDS
    with ThreadPoolExecutor(1) as executor:
        lost = executor.submit(get_response, model, text="lost")
        while not lost.done():
            assert time.monotonic() < deadline
            get_response(model)
    assert "stopped answering" in str(lost.exception())


@pytest.mark.usefixtures("short_timeout")
@pytest.mark.parametrize("backend", BACKENDS)
def test_load_model_fails_when_metadata_hangs(server, connect, hang, backend):
    server.before_metadata = hang
    with pytest.raises(ModelError, match=r"no model \w+ in 1.5 s"):
        connect(backend)


@pytest.mark.parametrize("value", ["soon", "0", "-1", "nan"])
def test_invalid_timeout_names_variable(connect, monkeypatch, value):
    monkeypatch.setenv("HGIVR_TIMEOUT", value)
    with pytest.raises(InputError, match=f"Invalid HGIVR_TIMEOUT={value}"):
        connect()


@pytest.mark.parametrize("backend", BACKENDS)
def test_close_disconnects_from_silent_server(server, connect, hang, backend):
    server.respond = hang
    with closing(connect(backend).generate([make_request()], ModelSession({}))) as updates:
        while not server.connections:
            next(updates)
    assert is_closed_by_client(server.connections[0])


def test_concurrency_limit_spans_batches(server, connect, monkeypatch):
    monkeypatch.setenv("HGIVR_MAX_REQUESTS", "3")
    active, active_counts, barrier = [], [], threading.Barrier(3, timeout=20)

    def respond(body):
        active.append(body)
        barrier.wait()
        time.sleep(0.1)
        active_counts.append(len(active))
        active.pop()
        return "B"

    server.respond, model = respond, connect()
    with ThreadPoolExecutor(3) as executor:
        list(executor.map(get_responses, [model] * 3, [[make_request()] * 3] * 3))
    assert (len(active_counts), max(active_counts)) == (9, 3)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("backend", BACKENDS)
def test_model_works_after_fork_with_all_slots_taken(server, connect, hang, monkeypatch, backend):
    monkeypatch.setenv("HGIVR_MAX_REQUESTS", "1")
    server.respond = lambda body: hang() if get_prompt(body) == "parent" else "B"
    model = connect(backend)
    with closing(model.generate([make_request(text="parent")], ModelSession({}))) as updates:
        while not server.bodies:
            next(updates)
        context = multiprocessing.get_context("fork")
        child = context.Process(target=get_response, args=(model,), daemon=True)
        child.start()
        child.join(30)
    assert child.exitcode == 0


@pytest.mark.usefixtures("short_timeout")
def test_terminal_clock_advances_while_server_is_silent(server, connect, hang):
    server.respond = hang
    console = Console(file=io.StringIO(), force_terminal=True, force_interactive=True)
    with pytest.raises(ModelError, match="stopped answering"):
        render_events(stream(IMAGE, "What is it?", model=connect()), console)
    assert "Working, 1 s" in console.file.getvalue()
