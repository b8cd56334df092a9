import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from gradio_client import Client
from playwright.sync_api import expect, sync_playwright

from hgivr_core.evaluation import evaluate
from tests.evaluation.conftest import write_pet_dataset
from tests.fake_server import FakeServer
from tests.scripted_model import ScriptedModel
from tests.serving.conftest import large_image, other_server, scripted_loads, service  # noqa: F401

REPOSITORY_ROOT = Path(__file__).parents[2]
BROWSER_COMMANDS = ("chromium", "chromium-browser", "google-chrome")
BROWSER_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LOCAL_URL_PREFIXES = ("http://127.0.0.1", "blob:", "data:", "file:")
MARKUP = "<img src=x onerror=window.hacked=1> ${window.hacked=1} {{x}} </script><b>bold</b>"
expect.set_options(timeout=30_000)


@contextmanager
def start_app(
    directory, script=REPOSITORY_ROOT / "app.py", arguments=(), stderr=None, **environment
):
    """Run `script` in a subprocess with `directory` as its working directory, and yield its URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    variables = {
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_TEMP_DIR": str(directory),
    }
    url = f"http://127.0.0.1:{port}"
    process = subprocess.Popen(
        [sys.executable, script, *arguments],
        cwd=directory,
        env=os.environ | variables | environment,
        stderr=stderr,
    )
    try:
        while not _is_serving(url):
            assert process.poll() is None, "the app did not start"
            time.sleep(0.2)
        yield url
    finally:
        with suppress(psutil.NoSuchProcess):
            for worker in psutil.Process(process.pid).children(recursive=True):
                worker.kill()
        process.kill()
        process.wait()


def _is_serving(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="package")
def shared_server():
    server = FakeServer()
    yield server
    server.close()


@pytest.fixture
def server(shared_server):
    shared_server.reset()
    return shared_server


@pytest.fixture(scope="package")
def listed_report(tmp_path_factory):
    directory = tmp_path_factory.mktemp("listed")
    evaluate(write_pet_dataset(directory), directory / "results", model=ScriptedModel(default="B"))
    return directory / "results"


@pytest.fixture(scope="package")
def public_url(shared_server, listed_report, tmp_path_factory):
    """A public site whose two models are on the fake server."""
    variables = {
        "HGIVR_MODELS": "openai:one,openai:two",
        "HGIVR_BASE_URL": shared_server.url,
        "HGIVR_REPORTS": str(listed_report),
        "SPACE_ID": "a/b",
    }
    with start_app(tmp_path_factory.mktemp("site"), **variables) as url:
        yield url


@pytest.fixture(scope="package")
def private_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("private")


@pytest.fixture(scope="package")
def private_url(shared_server, private_directory):
    """`hgivr serve` with a key and one misspelt model. Its stderr is `private_directory/log`."""
    script = private_directory / "start.py"
    script.write_text("from hgivr_core.cli import main\nmain()\n")
    arguments = ["serve", "--model", "openai:one", "--model", "no such model"]
    arguments += ["--base-url", shared_server.url, "--allow-host", "Lab.example"]
    with (
        (private_directory / "log").open("w") as log,
        start_app(private_directory, script, arguments, log, HGIVR_API_KEY="secret") as url,
    ):
        yield url


def wait_until(condition, timeout_seconds=30):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition was not met in time"
        time.sleep(0.05)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        candidates = (
            os.environ.get("HGIVR_BROWSER", ""),
            *BROWSER_COMMANDS,
            playwright.chromium.executable_path,
        )
        path = next(filter(None, map(shutil.which, candidates)), None)
        if not path:
            pytest.fail(
                "No browser was found. Run `.venv/bin/playwright install chromium` or "
                "`apt-get install chromium`, or set HGIVR_BROWSER to one.",
                pytrace=False,
            )
        yield playwright.chromium.launch(executable_path=path, args=BROWSER_ARGUMENTS)


@pytest.fixture
def visit(browser):
    """Opens a URL in a new session. A script error or an external request fails the test."""
    contexts = []
    problems = []

    def check_request(request):
        if not request.url.startswith(LOCAL_URL_PREFIXES):
            problems.append(request.url)

    def open_page(url, ready=".pane .heading h2", **context_options):
        contexts.append(
            browser.new_context(viewport={"width": 1400, "height": 900}, **context_options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("request", check_request)
        page.goto(url)
        expect(page.locator(ready).first).to_be_visible()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(visit, public_url, server):
    return visit(public_url)


def create_client(url, **arguments):
    return Client(url, verbose=False, analytics_enabled=False, **arguments)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def select_option(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def fill_form(page, media, question="Which animal?", choices="cat\ndog\nbird"):
    page.locator("#media input[type=file]").set_input_files(media)
    expect(page.locator(".preview, .problem")).to_be_visible()
    page.get_by_label("Question").fill(question)
    page.get_by_label("Choices").fill(choices)


def wait_for_answer(page, question="Which animal?"):
    """Wait until the run on `question` ends, and return the element of its answer."""
    expect(page.locator(".heading h2").last).to_have_text(question)
    expect(page.locator(".pane").last.locator(".answer.final")).to_be_visible()
    return page.locator(".answer.final .text").last
