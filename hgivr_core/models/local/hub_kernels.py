"""Keeps transformers and bitsandbytes from downloading and running kernels from the Hub."""

import logging
import os
from typing import NoReturn

import kernels
from transformers.integrations import hub_kernels


def disable_hub_kernels() -> None:
    """Make every request for a Hub kernel in this process fail before it reaches the network.

    `USE_HUB_KERNELS` covers only the layer replacement of `from_pretrained`. bitsandbytes, the
    quantizers of transformers and a config's `attn_implementation` call `get_kernel` regardless.
    """
    os.environ["USE_HUB_KERNELS"] = "NO"
    vars(kernels)["get_kernel"] = vars(hub_kernels)["get_kernel_hub"] = _refuse_kernel
    # bitsandbytes falls back to its own kernel, with a warning that advises installing `kernels`.
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)


def _refuse_kernel(repo_id: str, *_: object, **__: object) -> NoReturn:
    raise ImportError(f"it needs the kernel {repo_id}, and H-GIVR runs no code from the Hub")
