import gc
import multiprocessing
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from hgivr_core import InputError
from hgivr_core.models import MODEL_CACHE, model_cache
from hgivr_core.serving.fair_queue import Client, QueueFullError
from hgivr_core.serving.run_service import (
    INPUT_SLOT_COUNT,
    REMOTE_SLOT_COUNT,
    QueuePositionEvent,
)
from hgivr_core.trace.events import ProgressEvent, RunEndEvent, RunStartEvent
from tests.scripted_model import CHOICES, ScriptedModel, run_strategy
from tests.serving.conftest import CLIENT, create_job


def open_run(service, model, verifier=None, client=CLIENT):
    return closing(service.stream_runs(client, [create_job(service, model, verifier)]))


def read_until(events, event_class):
    return next(event for _, event in events if isinstance(event, event_class))


def test_serving_package_does_not_import_gradio():
    code = "import sys, hgivr_core.serving.evaluation_jobs; sys.exit('gradio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("blocked_models", "other_model"),
    [
        (["openai:hung"], "openai:x"),
        (["openai:hung"], "local"),
        (["local", "openai:hung"], "local"),
        (["hung"], "openai:x"),
    ],
)
def test_hung_load_does_not_block_other_model(service, blocked_models, other_model):
    with open_run(service, *blocked_models) as blocked_run:
        assert next(blocked_run)[1].label.endswith("hung")
        with open_run(service, other_model) as other_run:
            assert list(other_run)[-1][1].answer == "dog"
        assert isinstance(next(blocked_run)[1], ProgressEvent)


@pytest.mark.parametrize(("model", "slot_count"), [("local", 1), ("openai:x", REMOTE_SLOT_COUNT)])
def test_run_waits_with_position_until_slot_is_released(service, model, slot_count):
    with ExitStack() as stack:
        runs = [stack.enter_context(open_run(service, model)) for _ in range(slot_count + 2)]
        first_events = [read_until(run, RunStartEvent | QueuePositionEvent) for run in runs]
        assert [event.kind for event in first_events[:slot_count]] == ["started"] * slot_count
        assert [event.position for event in first_events[slot_count:]] == [1, 2]
        runs[0].close()
        assert next(runs[-1])[1].position == 1
        assert list(runs[-2])[-1][1].answer == "dog"
        assert list(runs[-1])[-1][1].answer == "dog"


def test_session_limit_counts_local_and_remote_runs_but_not_inputs(public_service):
    with ExitStack() as stack:
        for model in ("local", "local", "openai:x", "openai:x"):
            next(stack.enter_context(open_run(public_service, model)))
        with pytest.raises(QueueFullError, match="Your session"):
            public_service.check_capacity(CLIENT)
        with pytest.raises(QueueFullError), open_run(public_service, "openai:x") as run:
            next(run)
        with (
            public_service.acquire_input_slot(CLIENT),
            open_run(public_service, "openai:x", client=replace(CLIENT, session="other")) as run,
        ):
            assert read_until(run, RunEndEvent).answer == "dog"
    public_service.check_capacity(CLIENT)


def test_acquire_input_slot_blocks_while_all_slots_are_held(service):
    def use_slot():
        with service.acquire_input_slot(Client("192.0.2.2")):
            return "done"

    with ThreadPoolExecutor(1) as executor:
        with ExitStack() as stack:
            for _ in range(INPUT_SLOT_COUNT):
                stack.enter_context(service.acquire_input_slot(CLIENT))
            future = executor.submit(use_slot)
            assert wait([future], timeout=0.3).not_done
        assert future.result(timeout=30) == "done"


def test_stream_runs_indexes_events_of_local_and_remote_jobs(service):
    jobs = [create_job(service, model) for model in ("local", "openai:x", "local")]
    events = service.stream_runs(CLIENT, jobs)
    assert [index for index, event in events if isinstance(event, RunEndEvent)] == [0, 1, 2]


def test_next_job_frees_previous_local_model(service):
    jobs = [create_job(service, "first"), create_job(service, "second")]
    first_model = weakref.ref(MODEL_CACHE.load(jobs[0].model))
    list(service.stream_runs(CLIENT, jobs))
    gc.collect()
    assert first_model() is None


def test_list_files_in_use_holds_video_until_run_ends(service, clip):
    with closing(service.stream_runs(CLIENT, [create_job(service, media=clip)])) as run:
        next(run)
        assert service.list_files_in_use() == [clip]
    assert service.list_files_in_use() == []


@pytest.mark.parametrize(
    ("recorded_name", "expected_name"), [("local", "local"), ("openai:costly", "openai:selected")]
)
def test_create_fork_job_uses_recorded_model_only_if_offered(service, recorded_name, expected_name):
    model = ScriptedModel(default="B")
    model.name = recorded_name
    trace = run_strategy(model, "direct").trace
    place = next(event.place for event in trace.events if event.kind == "answered")
    job = service.create_fork_job(trace, place, "A", model="openai:selected", verifier="local")
    assert (job.model.name, job.verifier) == (expected_name, None)


def test_failed_run_releases_slot(service, monkeypatch):
    def fail_to_start(*_, **__):
        raise InputError("The video is damaged.")

    with monkeypatch.context() as patch:
        patch.setattr("hgivr_core.serving.run_jobs.execute", fail_to_start)
        with pytest.raises(InputError, match="damaged"), open_run(service, "local") as run:
            list(run)
    with open_run(service, "local") as run:
        assert read_until(run, RunStartEvent | QueuePositionEvent).kind == "started"


def send_events(service, pickled_jobs, connection):
    events = service.stream_runs(CLIENT, pickle.loads(pickled_jobs))
    connection.send([event for _, event in events])


@pytest.mark.real
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_stream_runs_works_on_real_model_in_forked_process(service, small_model, monkeypatch):
    monkeypatch.setattr(model_cache, "load_model", lambda *_, **__: small_model)
    MODEL_CACHE.load(service.models.default)
    context = multiprocessing.get_context("fork")
    parent_connection, child_connection = context.Pipe()
    jobs = [create_job(service, strategy="hgivr", options={"describe": False})]
    arguments = (service, pickle.dumps(jobs), child_connection)
    context.Process(target=send_events, args=arguments, daemon=True).start()
    assert parent_connection.poll(120)
    assert parent_connection.recv()[-1].answer in CHOICES
