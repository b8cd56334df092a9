"""Finds a model's files: in a directory, in the Hub's cache, or by downloading them."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
)
from tqdm import tqdm

from hgivr_core.errors import InputError, ModelError, summarize_error
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.utils.filesystem import expand_path

CONFIG_FILE_PATTERNS = ("*.json", "*.txt", "*.jinja", "*.model")
WEIGHT_FILE_PATTERNS = ("*.safetensors",)
# Without a token, the Hub answers 401 for a model that does not exist.
NOT_FOUND_STATUSES = {401, 404}


def resolve_model_directory(
    name: str, files: tuple[str, ...], report: Callable[[ProgressEvent], None]
) -> Path:
    """Return a directory with a model's files. A cached model needs no network access.

    Args:
        name: A directory or a Hub id.
        files: Glob patterns of the files to download. The cache counts if it has the first.
        report: Receives the download's progress.

    Raises:
        InputError: No model has this `name`, or the model is gated.
        ModelError: The download failed.
    """
    if (directory := expand_path(name)).is_dir():
        return directory
    patterns: dict[str, Any] = {"allow_patterns": list(files), "ignore_patterns": ["*/*"]}
    try:
        with suppress(LocalEntryNotFoundError):
            directory = Path(snapshot_download(name, local_files_only=True, **patterns))
            if any(directory.glob(files[0])):
                return directory
        return Path(
            snapshot_download(name, tqdm_class=_create_progress_bar_class(name, report), **patterns)
        )
    except GatedRepoError as error:
        raise InputError(
            f"{name} is gated; accept its licence on the Hub and run `hf auth login`."
        ) from error
    except Exception as error:
        http_error = error if isinstance(error, HfHubHTTPError) else error.__cause__
        is_not_found = (
            isinstance(http_error, HfHubHTTPError)
            and http_error.response.status_code in NOT_FOUND_STATUSES
        )
        if is_not_found or isinstance(error, HFValidationError):
            raise InputError(
                f"There is no model called {name}; "
                "give a Hub id, a directory, ollama:NAME or openai:NAME."
            ) from error
        raise ModelError(
            f"{name} could not be downloaded ({summarize_error(error)}); "
            "check the network and the free disk space, then retry."
        ) from error


def _create_progress_bar_class(name: str, report: Callable[[ProgressEvent], None]) -> Any:
    class ReportingProgressBar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **kwargs)

        def display(self, *_: object, **__: object) -> None:
            if self.unit == "B" and self.n and self.total:
                label = f"Downloading {name}: {self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB"
                report(ProgressEvent(label=label, share=min(self.n / self.total, 1)))

    return ReportingProgressBar
