"""Chooses the device, the number format and the default model for this machine."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil
import torch

from hgivr_core.models.local.cpu.kernels import Kernels, detect_best_kernels
from hgivr_core.models.names import DEFAULT_CPU_MODEL

GIB = 2**30
# The strongest general model whose 16-bit weights and cache fit in this much free memory.
GPU_DEFAULTS = (
    (22 * GIB, "Qwen/Qwen3-VL-8B-Instruct"),
    (12 * GIB, "Qwen/Qwen3-VL-4B-Instruct"),
    (7 * GIB, "Qwen/Qwen3-VL-2B-Instruct"),
)
# Prefixes of the decoder types whose activations exceed the range of fp16.
FP16_UNSAFE_DECODERS = ("gemma", "glm4")


@dataclass(frozen=True)
class Hardware:
    """The device that local models run on.

    Attributes:
        device: `cuda`, `mps` or `cpu`.
        dtype: The fastest number format on the device.
        kernels: The CPU kernels, which are `stock` on a GPU.
        free_bytes: The device's free memory.
    """

    device: str
    dtype: torch.dtype
    kernels: Kernels
    free_bytes: int

    def select_dtype(self, decoder_type: str) -> torch.dtype:
        """Return `dtype`, or fp32 if a decoder of this `model_type` would overflow it."""
        if self.dtype is torch.float16 and decoder_type.startswith(FP16_UNSAFE_DECODERS):
            return torch.float32
        return self.dtype


@cache
def get_default_model() -> str:
    """Choose the default model from the memory that is free at the first call.

    Returns:
        A Hub id, the same for the life of the process. `load_local_model` calls this before it
        loads anything, so H-GIVR's own models never count as memory in use.
    """
    hardware = detect_hardware()
    if hardware.device == "cpu":
        return DEFAULT_CPU_MODEL
    names = (name for min_bytes, name in GPU_DEFAULTS if hardware.free_bytes >= min_bytes)
    return next(names, DEFAULT_CPU_MODEL)


def detect_hardware() -> Hardware:
    """Return the best available device: CUDA, then MPS, then the CPU."""
    if torch.cuda.is_available():
        has_native_bf16 = torch.cuda.get_device_capability()[0] >= 8
        dtype = torch.bfloat16 if has_native_bf16 else torch.float16
        return Hardware(
            device="cuda", dtype=dtype, kernels="stock", free_bytes=torch.cuda.mem_get_info()[0]
        )
    if torch.backends.mps.is_available():
        free_bytes = min(torch.mps.recommended_max_memory(), _get_free_host_memory())
        dtype = torch.bfloat16 if torch.backends.mps.is_macos_or_newer(14, 0) else torch.float16
        return Hardware(device="mps", dtype=dtype, kernels="stock", free_bytes=free_bytes)
    kernels = "stock" if os.environ.get("HGIVR_KERNELS") == "stock" else detect_best_kernels()
    dtype = torch.float32 if kernels == "stock" else torch.bfloat16
    return Hardware(device="cpu", dtype=dtype, kernels=kernels, free_bytes=_get_free_host_memory())


def _get_free_host_memory() -> int:
    free_bytes: int = psutil.virtual_memory().available
    # In a container, psutil reports the host's memory.
    with suppress(OSError, ValueError):
        free_bytes = min(free_bytes, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free_bytes
