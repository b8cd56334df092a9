"""The interface to ZeroGPU, which runs a decorated generator on a GPU in a forked process."""

import logging
import os
from collections.abc import Callable
from typing import Any

from hgivr_core.errors import ModelError

IS_ACTIVE = os.environ.get("SPACES_ZERO_GPU", "").lower() in {"1", "t", "true"}
if IS_ACTIVE:
    import spaces
    from spaces import zero

_LESSONS_HINT = "the lessons are recorded runs that need none"


def wrap_for_gpu[Function: Callable[..., Any]](
    function: Function, duration: Callable[..., int]
) -> Function:
    """Return `function`, run on ZeroGPU if it is active. `duration` takes the same arguments."""
    decorated: Function = spaces.GPU(duration=duration)(function) if IS_ACTIVE else function
    return decorated


def translate_error(error: Exception) -> Exception:
    """Return the worker's own exception, a ModelError for a ZeroGPU refusal, or else `error`."""
    if not IS_ACTIVE:
        return error
    # The messages of `spaces` can hold HTML, so none is passed on.
    match error:
        case zero.ZeroGPUTaskException():
            original: Exception = error.exception
            return original
        case zero.ZeroGPUQuotaExceeded() | zero.ZeroGPUIllegalDuration():
            message = f"Too little of your GPU quota is left for this run; {_LESSONS_HINT}."
        case zero.ZeroGPUPendingCreditsExceeded():
            message = "Your other GPU tasks hold your ZeroGPU credits; retry when they end."
        case zero.ZeroGPUClientError() if "Expired" in error.detail["message"]:
            message = "This page's ZeroGPU token has expired; reload the page and retry."
        case zero.ZeroGPUClientError():
            message = f"No GPU is available right now, so retry in a minute; {_LESSONS_HINT}."
        case zero.ZeroGPUTaskAborted():
            message = "ZeroGPU aborted the run; retry with a lower detail or a cheaper strategy."
        case zero.ZeroGPUWorkerError() if not isinstance(error, zero.ZeroGPUSerializationError):
            logging.getLogger(__name__).error("The ZeroGPU worker failed", exc_info=error)
            message = "ZeroGPU could not start its worker; retry in a minute."
        case _:
            return error
    return ModelError(message)
