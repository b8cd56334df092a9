"""Path expansion and atomic file writes."""

import os
import shutil
import uuid
from pathlib import Path


def expand_path(path: str | os.PathLike[str]) -> Path:
    """Expand a leading ~ in `path`. Unlike Path.expanduser, accept a name such as "~draft.png"."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that a killed process or a full disk leaves the old or the new content.

    Args:
        path: The destination. Missing parent directories are created, symbolic links are
            followed, and an existing file keeps its permissions.
        data: The new content.
    """
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A device or a pipe must not be replaced.
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        temporary_path.touch()
        if path.exists():
            shutil.copymode(path, temporary_path)
        temporary_path.write_bytes(data)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
