"""When uploads are deleted."""

import os
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from hgivr_core.web.uploads import UploadStore
from tests.web.conftest import (
    REPOSITORY_ROOT,
    click_button,
    fill_form,
    start_app,
    wait_for_answer,
    wait_until,
)

# The expiry becomes short only when the test creates the file `expire`.
START_WITH_SHORT_EXPIRY = f"""
import os, runpy, threading, time
from hgivr_core.web import uploads

def shorten_expiry():
    while not os.path.exists("expire"):
        time.sleep(0.1)
    uploads.MAX_IDLE_SECONDS = 4

uploads.SWEEP_INTERVAL_SECONDS = 0.3
threading.Thread(target=shorten_expiry, daemon=True).start()
runpy.run_path({str(REPOSITORY_ROOT / "app.py")!r}, run_name="__main__")
"""


def create_file(path, age_seconds=7200):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("content")
    os.utime(path, (time.time() - age_seconds,) * 2)
    return path


def test_sweep_deletes_only_unused_expired_uploads(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    store = UploadStore(lambda: [paths["queued"], paths["../../foreign"]])
    names = ("open", "closed", "queued", "tmp-partial", "../crashed/hash/upload", "../../foreign")
    paths = {name: str(create_file(store.directory / name)) for name in names}
    create_file(store.directory / "recent", age_seconds=60)
    store.heartbeat_counts["open"] = 1
    for name in ("open", "closed"):
        store.create_listener(0)(paths[name], SimpleNamespace(session_hash=name))
    store.delete_expired_files()
    remaining = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert remaining == {"open", "queued", "recent", "foreign"}
    assert (tmp_path / "foreign").stat().st_mtime < time.time() - 3600


def test_interrupted_upload_is_deleted_at_once(private_url, private_directory):
    def find_partial_files():
        return [path for path in private_directory.glob("hgivr/*/tmp*") if path.stat().st_size]

    request = (
        b"POST /gradio_api/upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n"
        b"Content-Type: multipart/form-data; boundary=b\r\n\r\n"
        b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.mp4"\r\n\r\n'
    )
    with socket.create_connection(("127.0.0.1", httpx.URL(private_url).port)) as connection:
        connection.sendall(request + bytes(1_000_000))
        wait_until(find_partial_files)
        (path,) = find_partial_files()
    wait_until(lambda: not path.exists())


@pytest.mark.browser
def test_files_are_kept_until_page_closes(visit, server, photo, tmp_path):
    directory = tmp_path / "app"
    directory.mkdir()
    (directory / "start.py").write_text(START_WITH_SHORT_EXPIRY)
    variables = {"HGIVR_MODELS": "openai:one", "HGIVR_BASE_URL": server.url}

    def list_file_names():
        return {path.name for path in directory.glob("hgivr/*/*/*")}

    def wait_until_renewed(name):
        start_time = time.time()
        pattern = f"hgivr/*/*/{name}"
        wait_until(
            lambda: any(path.stat().st_mtime > start_time for path in directory.glob(pattern))
        )

    with start_app(directory, directory / "start.py", **variables) as url:
        page = visit(url)
        fill_form(page, photo)
        page.get_by_role("tab", name="Benchmark").click()
        page.get_by_label("Question limit").fill("1")
        click_button(page, "Evaluate")
        expect(page.get_by_role("link").filter(has_text="MB").first).to_be_visible()
        (unused_path,) = httpx.post(f"{url}/gradio_api/upload", files={"files": b"x"}).json()
        wait_until_renewed(photo.name)
        wait_until_renewed("runs.csv")
        (directory / "expire").touch()
        wait_until(lambda: not Path(unused_path).exists())
        assert {photo.name, "runs.csv"} <= list_file_names()
        page.get_by_role("tab", name="Run").click()
        click_button(page, "Run")
        expect(wait_for_answer(page)).to_have_text("dog")
        page.close()
        wait_until(lambda: not list_file_names())
