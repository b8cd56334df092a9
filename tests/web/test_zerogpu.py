"""The real `spaces` package against a loopback scheduler. Only its calls into CUDA are replaced."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from tests.scripted_model import CHOICES
from tests.web.conftest import (
    REPOSITORY_ROOT,
    click_button,
    create_client,
    fill_form,
    start_app,
    wait_for_answer,
)

START_WITHOUT_CUDA = f"""
import os, runpy, spaces
spaces.zero.torch.init = spaces.zero.torch.move = lambda *_, **__: None
open("server.pid", "w").write(str(os.getpid()))

from hgivr_core import InputError
from hgivr_core.models import model_cache
from hgivr_core.serving import run_jobs, run_service
from tests.scripted_model import ScriptedModel

load_model = model_cache.load_model
execute = run_jobs.execute

def load_scripted_or_remote_model(name, **arguments):
    return ScriptedModel(default="B") if name == "local" else load_model(name, **arguments)

def execute_or_fail(task, *models, **arguments):
    if task.question.text == "Refuse?":
        raise InputError("The worker refuses this question.")
    if task.question.text == "Abort?":
        os._exit(1)
    return execute(task, *models, **arguments)

model_cache.load_model = load_scripted_or_remote_model
run_jobs.execute = execute_or_fail
run_service.preload_tools = lambda _: open("tools.pid", "w").write(str(os.getpid()))
runpy.run_path({str(REPOSITORY_ROOT / "app.py")!r}, run_name="__main__")
"""


class SchedulerHandler(BaseHTTPRequestHandler):
    state: SimpleNamespace

    def log_message(self, *args):
        pass

    def do_POST(self):
        url = urlsplit(self.path)
        status = self.state.schedule_status if url.path == "/schedule" else 200
        self.state.calls[url.path] = parse_qs(url.query)
        granted = {"idle": False, "nvidiaIndex": 0, "nvidiaUUID": "none", "allowToken": "token"}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps({"left": 0, "wait": 3600} if status == 429 else granted).encode()
        )


@pytest.fixture(scope="module")
def running_space(shared_server, tmp_path_factory):
    directory = tmp_path_factory.mktemp("space")
    state = SimpleNamespace(calls={}, schedule_status=200, directory=directory)
    handler_class = type("Handler", (SchedulerHandler,), {"state": state})
    scheduler = ThreadingHTTPServer(("127.0.0.1", 0), handler_class)
    threading.Thread(target=scheduler.serve_forever, daemon=True).start()
    (directory / "start.py").write_text(START_WITHOUT_CUDA)
    (directory / "cgroup").write_text("0::/test\n")
    variables = {
        "PYTHONPATH": str(REPOSITORY_ROOT),
        "SPACES_ZERO_GPU": "true",
        "SPACES_ZERO_DEVICE_API_URL": f"http://127.0.0.1:{scheduler.server_port}",
        "ZEROGPU_OFFLOAD_DIR": str(directory / "tensors"),
        "ZEROGPU_PROC_SELF_CGROUP_PATH": str(directory / "cgroup"),
        # By default, `spaces` deletes cached weights once it has packed them.
        "ZEROGPU_MMAP_AUTOPRUNE_PATTERN": str(directory / "nothing"),
        "HGIVR_MODELS": "local,openai:one",
        "HGIVR_BASE_URL": shared_server.url,
    }
    with start_app(directory, directory / "start.py", **variables) as state.url:
        assert "/startup-report" in state.calls
        yield state
    scheduler.shutdown()


@pytest.fixture
def space(running_space, server):
    running_space.calls, running_space.schedule_status = {}, 200
    return running_space


def ask_space(space, photo, question="Which?", **arguments):
    media = handle_file(photo)
    return create_client(space.url).predict(
        media, question, CHOICES, "direct", **arguments, api_name="/ask"
    )


def test_local_run_uses_short_slot_in_forked_worker(space, photo):
    assert ask_space(space, photo)["answer"] == "dog"
    assert 0 < int(space.calls["/schedule"]["durationSeconds"][0]) <= 20
    server_pid = (space.directory / "server.pid").read_text()
    assert space.calls["/allow"]["pid"] != [server_pid]
    assert (space.directory / "tools.pid").read_text() == server_pid


def test_remote_run_requests_no_slot(space, photo):
    assert ask_space(space, photo, model="openai:one")["answer"] == "dog"
    assert not space.calls


@pytest.mark.parametrize(
    ("status", "question", "message"),
    [
        (429, "Which?", "GPU quota"),
        (503, "Which?", "No GPU is available"),
        (401, "Which?", "reload the page"),
        (200, "Refuse?", "The worker refuses this question"),
        (200, "Abort?", "ZeroGPU aborted the run"),
    ],
)
def test_zerogpu_error_names_its_cause(space, photo, status, question, message):
    space.schedule_status = status
    with pytest.raises(AppError, match=message):
        ask_space(space, photo, question)


@pytest.mark.browser
def test_page_points_to_lessons_when_quota_is_spent(visit, space, photo):
    page = visit(space.url)
    fill_form(page, photo)
    click_button(page, "Run")
    expect(wait_for_answer(page)).to_have_text("dog")
    space.schedule_status = 429
    click_button(page, "Run")
    expect(page.locator(".status.failed")).to_contain_text("the lessons are recorded runs")
