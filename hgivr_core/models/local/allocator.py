"""Tunes glibc's allocator for tensors, and returns freed memory to the system."""

import ctypes
import gc
import platform

import torch

_GLIBC = ctypes.CDLL("libc.so.6") if platform.libc_ver()[0] == "glibc" else None
# The parameter numbers of mallopt.
_TRIM_THRESHOLD = -1
_MMAP_THRESHOLD = -3
_ARENA_MAX = -8


def configure_allocator() -> None:
    """Make glibc reuse large freed blocks.

    By default each large activation is mapped anew, and page faults slow a prefill by a third.
    """
    if _GLIBC:
        _GLIBC.mallopt(_MMAP_THRESHOLD, 32 << 20)
        _GLIBC.mallopt(_TRIM_THRESHOLD, 128 << 20)
        _GLIBC.mallopt(_ARENA_MAX, 1)


def trim_heap() -> None:
    """Return the free pages of the heap to the operating system."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def release_device_memory() -> None:
    """Collect unreachable tensors, and return their memory on the CPU and the GPU."""
    gc.collect()
    trim_heap()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    elif torch.backends.mps.is_available():
        torch.mps.empty_cache()
