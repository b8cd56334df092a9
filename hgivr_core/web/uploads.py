"""Deletes uploads that no open page or admitted job has used for an hour.

Gradio's `delete_cache` deletes by age alone, and misses the partial file of an interrupted upload.
"""

import asyncio
import logging
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder
from starlette.formparsers import MultiPartException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SWEEP_INTERVAL_SECONDS = 600
MAX_IDLE_SECONDS = 3600


class UploadStore:
    """This process's upload directory. Create it before any Gradio component.

    It lies beside those of other H-GIVR processes, so a sweep also removes what a crash left,
    and never the files of another Gradio app.

    Args:
        list_files_in_use: Returns the files that waiting and running jobs still have to read.

    Attributes:
        directory: Where Gradio stores this process's uploads.
        heartbeat_counts: Open heartbeat connections by session hash; every open page holds one.
    """

    def __init__(self, list_files_in_use: Callable[[], Iterable[Path]]) -> None:
        self._list_files_in_use = list_files_in_use
        parent = Path(get_upload_folder(), "hgivr").resolve()
        parent.mkdir(parents=True, exist_ok=True)
        self.directory = Path(tempfile.mkdtemp(dir=parent))
        os.environ["GRADIO_TEMP_DIR"] = str(self.directory)
        self.heartbeat_counts: Counter[str] = Counter()
        self._held_paths: dict[tuple[str | None, int], list[str]] = {}

    def track_file_controls(self, page: Any) -> None:
        """Record, for each session, the files in every File control that `page` has so far."""
        for index, control in list(page.blocks.items()):
            if isinstance(control, gr.File):
                listener = self.create_listener(index)
                control.change(listener, control, api_visibility="private", show_progress="hidden")

    def create_listener(self, index: int) -> Callable[..., None]:
        """Return a listener that keeps the files of the control `index` while its page is open."""

        def hold_files(value: str | list[str] | None, request: gr.Request) -> None:
            paths = [value] if isinstance(value, str) else value or []
            self._held_paths[request.session_hash, index] = paths

        return hold_files

    def delete_expired_files(self) -> None:
        """Renew the files of open pages and admitted jobs, and then delete the expired ones."""
        used_paths = [str(self.directory), *map(str, self._list_files_in_use())]
        for (session_hash, index), paths in self._held_paths.copy().items():
            if session_hash in self.heartbeat_counts:
                used_paths += paths
            elif not any(map(os.path.exists, paths)):
                self._held_paths.pop((session_hash, index), None)
        for path in used_paths:
            # A job can also read a bundled example.
            if Path(os.path.realpath(path)).is_relative_to(self.directory):
                with suppress(FileNotFoundError):
                    os.utime(path)
        expiry_time = time.time() - MAX_IDLE_SECONDS
        for entry in sorted(self.directory.parent.rglob("*"), reverse=True):
            with suppress(FileNotFoundError):  # Another process swept it first.
                if entry.lstat().st_mtime >= expiry_time:
                    continue
                if not entry.is_dir():
                    entry.unlink()
                elif not any(entry.iterdir()):
                    entry.rmdir()

    @asynccontextmanager
    async def sweep_periodically(self, app: Any) -> AsyncIterator[None]:
        """The lifespan of Gradio's `app`: sweep while it runs, and delete all when it stops."""

        async def run_sweeps() -> None:
            while True:
                try:
                    await asyncio.to_thread(self.delete_expired_files)
                except Exception:
                    logging.getLogger(__name__).exception("The upload sweep failed")
                await asyncio.sleep(SWEEP_INTERVAL_SECONDS)

        task = asyncio.create_task(run_sweeps())
        try:
            yield
        finally:
            task.cancel()
            shutil.rmtree(self.directory, ignore_errors=True)


class UploadMiddleware:
    """Tells an `UploadStore` which pages are open, and discards an interrupted upload at once."""

    def __init__(self, app: ASGIApp, store: UploadStore) -> None:
        self._app = app
        self._heartbeat_counts = store.heartbeat_counts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route, _, last_segment = scope.get("path", "").rpartition("/")
        if route.endswith("/gradio_api/heartbeat"):
            self._heartbeat_counts[last_segment] += 1
            try:
                await self._app(scope, receive, send)
            finally:
                self._heartbeat_counts -= Counter([last_segment])
        elif route.endswith("/gradio_api") and last_segment == "upload":
            await self._app(scope, partial(_receive_upload, receive), send)
        else:
            await self._app(scope, receive, send)


async def _receive_upload(receive: Receive) -> Message:
    message = await receive()
    if message["type"] == "http.disconnect":
        # Gradio's parser deletes its partial files for this exception, but not for a disconnect.
        raise MultiPartException("The upload was interrupted.")
    return message
