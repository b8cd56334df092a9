"""The identity of a file that is read again during a run."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hgivr_core.errors import InputError


def hash_file(path: Path) -> str:
    """Return the SHA-256 digest of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class SourceFile:
    """A video file's path, with its content hash and file status at the time of loading."""

    path: Path
    status: tuple[int, ...]
    sha256: str

    @classmethod
    def from_path(cls, path: Path) -> Self:
        """Record the current state of the file at `path`."""
        return cls(path, _read_status(path), hash_file(path))

    def check_unchanged(self) -> None:
        """Raise InputError if the file is gone or has other content. The message has no path."""
        if not self.path.is_file():
            raise InputError("The video file was deleted or moved after loading; supply it again.")
        if _read_status(self.path) != self.status and hash_file(self.path) != self.sha256:
            raise InputError("The video file was changed after loading; supply it again.")


def _read_status(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
