"""Runs HTTP requests on an event loop, for synchronous callers.

A blocking read cannot be interrupted. Cancelling a task closes its connection at any stage:
while it waits for headers, between chunks, or before a retry.
"""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Generator
from concurrent.futures import Future
from contextlib import aclosing
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from hgivr_core.errors import InputError
from hgivr_core.utils.concurrency import HEARTBEAT_SECONDS

MAX_BUFFERED_ITEMS = 4096
MAX_LINE_BYTES = 2**25


class ProcessLocal[T]:
    """A value that each process creates on first use. Threads and sockets do not survive a fork."""

    def __init__(self, factory: Callable[[], T]) -> None:
        self._factory = factory
        self._values: dict[int, T] = {}

    def get(self) -> T:
        """Return the value of the current process."""
        process_id = os.getpid()
        if process_id not in self._values:
            self._values.setdefault(process_id, self._factory())
        return self._values[process_id]


def _start_event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="hgivr-http", daemon=True).start()
    return loop


_event_loop = ProcessLocal(_start_event_loop)


def run_coroutine[T](coroutine: Coroutine[Any, Any, T], timeout_seconds: float) -> T:
    """Run `coroutine` on the event loop and return its result.

    Raises:
        TimeoutError: It did not finish within `timeout_seconds`, and was cancelled.
    """
    bounded_coroutine = asyncio.wait_for(coroutine, timeout_seconds)
    return asyncio.run_coroutine_threadsafe(bounded_coroutine, _event_loop.get()).result()


def poll_items[T](items: AsyncGenerator[T, None]) -> Generator[T | None, None, None]:
    """Yield each of `items`, and None as a heartbeat while none arrives.

    Closing the returned generator cancels `items`.
    """
    queue: SimpleQueue[T | Future[None]] = SimpleQueue()

    async def forward_items() -> None:
        async with aclosing(items):
            async for item in items:
                queue.put(item)
                while queue.qsize() > MAX_BUFFERED_ITEMS:
                    await asyncio.sleep(HEARTBEAT_SECONDS)

    future = asyncio.run_coroutine_threadsafe(forward_items(), _event_loop.get())
    future.add_done_callback(queue.put)
    try:
        while True:
            try:
                item = queue.get(timeout=HEARTBEAT_SECONDS)
            except Empty:
                yield None
                continue
            if isinstance(item, Future):
                item.result()  # Raises the exception of `items`, if any.
                return
            yield item
    finally:
        future.cancel()


async def split_lines(blocks: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    """Yield the lines in `blocks`. httpx's `aiter_lines` also splits at U+2028 inside a string.

    Raises:
        ValueError: A line is longer than MAX_LINE_BYTES.
    """
    remainder = b""
    async for block in blocks:
        *lines, remainder = (remainder + block).split(b"\n")
        if len(remainder) > MAX_LINE_BYTES:
            raise ValueError(f"a line exceeds {MAX_LINE_BYTES} bytes")
        for line in lines:
            yield line
    yield remainder


def get_host(url: str) -> str:
    """Return the host and port of `url`, without its credentials, path or query.

    Raises:
        InputError: `url` is not a valid HTTP or HTTPS URL.
    """
    try:
        parts = urlsplit(url)
        if parts.scheme in {"http", "https"} and parts.hostname:
            return parts.hostname + (f":{parts.port}" if parts.port else "")
    except ValueError:
        pass
    raise InputError(
        "The base URL is not a valid HTTP URL; write it like http://localhost:8000/v1."
    )
