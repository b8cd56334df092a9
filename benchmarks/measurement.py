"""Measures time and memory, and isolates a measurement in its own process."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def get_peak_memory_bytes() -> int:
    """Return this process's peak resident memory."""
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit


def measure_seconds(function: Callable[[], object]) -> float:
    """Call `function`, and return the elapsed wall-clock time."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def run_in_subprocess[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `function` in a new process, which has its own peak memory and global settings."""
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        return executor.submit(function, *args, **kwargs).result()
