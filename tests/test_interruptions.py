"""Ctrl-C, a full disk and a broken download. Other faults are tested beside their features."""

import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from huggingface_hub import constants

from hgivr_core import InputError, load_trace, run
from hgivr_core.evaluation import evaluate
from hgivr_core.models.local import hub
from hgivr_core.models.names import SMALLEST_CPU_MODEL
from hgivr_core.trace.events import DescriptionEvent
from tests.evaluation.conftest import write_pet_dataset
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel


def test_ask_exits_on_sigint_and_keeps_trace(server, photo, tmp_path):
    server.set_responses("A pet.", "word " * 2000)
    server.chunk_delay_seconds, trace = 0.02, tmp_path / "t.jsonl"
    model = ["--model", "openai:stand-in", "--base-url", server.url]
    command = [Path(sys.executable).with_name("hgivr"), "ask", photo, "What?", "--trace", trace]
    with subprocess.Popen(
        [*command, *model],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        while len(server.bodies) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == 130
    assert load_trace(trace).get_events(DescriptionEvent)[0].text == "A pet."


@contextmanager
def limit_file_size(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_run_on_full_disk_leaves_readable_trace(tmp_path):
    model, path = ScriptedModel(describe="A pet.", answer=["A", "B", "B"]), tmp_path / "t.jsonl"
    with limit_file_size(3000), pytest.raises(InputError, match="cannot be written"):
        run(IMAGE, "Which?", choices=CHOICES, model=model, trace=path)
    assert load_trace(path).get_events(DescriptionEvent)
    assert load_trace(path).finished is None


def test_trace_save_on_full_disk_keeps_old_file(tmp_path):
    trace = run(IMAGE, "Which?", model=ScriptedModel(default="A pet.")).trace
    trace.save(tmp_path / "t.jsonl")
    with limit_file_size(500), pytest.raises(InputError, match="cannot be written"):
        trace.save(tmp_path / "t.jsonl")
    assert load_trace(tmp_path / "t.jsonl") == trace
    assert [path.name for path in tmp_path.iterdir()] == ["t.jsonl"]


def test_evaluate_resumes_after_full_disk(tmp_path):
    dataset, settings = write_pet_dataset(tmp_path), {"model": ScriptedModel(default="B")}
    with limit_file_size(1500), pytest.raises(InputError, match="cannot be written"):
        evaluate(dataset, tmp_path / "out", **settings)
    resumed, clean = (evaluate(dataset, tmp_path / name, **settings) for name in ("out", "clean"))
    assert resumed.strategies["hgivr"].accuracy == clean.strategies["hgivr"].accuracy > 0


@pytest.mark.real
def test_resolve_model_directory_completes_download_then_works_offline(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    file_names = ("config.json", "chat_template.json")
    directory = hub.resolve_model_directory(SMALLEST_CPU_MODEL, file_names, lambda _: None)
    (directory / file_names[1]).resolve().unlink()
    (directory / file_names[1]).unlink(missing_ok=True)
    assert (
        hub.resolve_model_directory(SMALLEST_CPU_MODEL, file_names, lambda _: None) / file_names[1]
    ).is_file()
    monkeypatch.setattr(socket.socket, "send", lambda *_: pytest.fail("the network was used"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    assert hub.resolve_model_directory(SMALLEST_CPU_MODEL, file_names, lambda _: None) == directory
