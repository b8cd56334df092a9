"""Starts the web app in a subprocess, and a browser that visits it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

HGIVR_EXECUTABLE = Path(sys.executable).with_name("hgivr")
SERVER_PORT = 7871
SERVER_URL = f"http://127.0.0.1:{SERVER_PORT}"
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@contextmanager
def run_server(*flags: str) -> Iterator[psutil.Process]:
    """Run `hgivr serve` with `flags` at `SERVER_URL`, and yield its process once it listens.

    The site is public because a private one prefetches uploads, which hides part of a run's time.
    """
    with subprocess.Popen(
        [HGIVR_EXECUTABLE, "serve", "--public", "--port", str(SERVER_PORT), *flags],
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
    ) as server:
        try:
            assert server.stdout is not None
            if not server.stdout.readline():
                raise RuntimeError(f"hgivr serve exited before it listened on {SERVER_URL}.")
            yield psutil.Process(server.pid)
        finally:
            server.kill()


@contextmanager
def open_browser_page() -> Iterator[Page]:
    """Yield a page of a new headless Chromium."""
    with sync_playwright() as playwright:
        executable_path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=executable_path, args=CHROMIUM_FLAGS)
        yield browser.new_page()
