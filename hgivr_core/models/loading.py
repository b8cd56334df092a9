"""Creates a model from its name. Each backend is imported on its first use."""

from collections.abc import Callable

from hgivr_core.models.base import Model
from hgivr_core.models.names import Bits
from hgivr_core.models.registry import BACKENDS
from hgivr_core.models.spec import ModelSpec
from hgivr_core.trace.events import ProgressEvent

type ProgressCallback = Callable[[ProgressEvent], None]

TORCH_IMPORT_PROGRESS = ProgressEvent(label="Starting PyTorch")


def load_model(
    name: str | None = None,
    *,
    base_url: str | None = None,
    bits: Bits | None = None,
    progress: ProgressCallback = lambda _: None,
) -> Model:
    """Load a new instance of a model.

    Args:
        name: A Hub id, a directory, `ollama:NAME` or `openai:NAME`. The default is the best
            model that fits this machine.
        base_url: The server of a remote model.
        bits: 4 or 8, to quantize a local model's weights.
        progress: Receives the progress of downloading and loading.

    Raises:
        InputError: The arguments name no usable model, or the model does not fit in memory.
        ModelError: The download, the load or the server failed.
    """
    spec = ModelSpec(name, base_url, bits)
    spec.validate()
    if spec.backend is not None:
        served_name = spec.resolved_name.partition(":")[2]
        return BACKENDS[spec.backend](served_name, spec.base_url)
    progress(TORCH_IMPORT_PROGRESS)
    from hgivr_core.models.local.loading import load_local_model

    return load_local_model(spec, progress)
