"""Resolves a row's media cell to local files."""

import base64
import binascii
import hashlib
import re
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from hgivr_core.datasets.cells import parse_list, parse_text
from hgivr_core.errors import InputError

# The minimum length tells an image from a reference to another row, as in VLMEvalKit.
_BASE64_IMAGE = re.compile(r"(?:data:[\w/+.-]+;base64,)?((?:/9j/|iVBOR|R0lGO|UklGR)[\w+/=\s]{60,})")
# In a list literal, the backslash in "pics\tiny.png" would be parsed as a tab.
_WINDOWS_SEPARATOR = re.compile(r"\\+(?!\\|u[0-9a-f]{4}|['\"])")
# Gradio removes these characters from the name of an uploaded file.
_STRIPPED_CHARACTERS = re.compile(r'[<>:"|?*`$!{}]')


@cache
def _get_temporary_directory() -> tempfile.TemporaryDirectory[str]:
    """Return the directory for embedded images, which is deleted when the process exits."""
    return tempfile.TemporaryDirectory(prefix="hgivr-")


class MediaResolver:
    """Resolves the media cells of one dataset.

    Args:
        directories: The directories in which relative paths are searched, in order.
        uploaded: Whether the dataset was uploaded. If so, only the base name of a path is used,
            and no file outside `directories[0]` is read.
    """

    def __init__(self, directories: Sequence[Path], *, uploaded: bool) -> None:
        self._directories = directories
        self._is_uploaded = uploaded
        self._cell_paths: dict[Path, str] = {}

    def resolve_files(self, cell: Any) -> tuple[Path, ...]:
        """Resolve a media cell, and write its embedded images to files.

        Args:
            cell: A path, a Base64 image, bytes, a Hub image, or a list of these.

        Returns:
            The paths, which might not exist.

        Raises:
            InputError: If a value is a URL or invalid Base64, or two paths resolve to one file.
        """
        is_path_text = isinstance(cell, str) and not _BASE64_IMAGE.match(cell)
        if is_path_text and cell.startswith("["):
            cell = _WINDOWS_SEPARATOR.sub("/", cell)
        values = parse_list(cell)
        if is_path_text and values == [cell]:
            values = re.split(r"[\n|;]", re.sub(r"^\[([^\[\]()]*)\]$", r"\1", cell.strip()))
        return tuple(self._resolve_value(value) for value in values if value not in (None, ""))

    def _resolve_value(self, value: Any) -> Path:
        if isinstance(value, Mapping):
            value = value.get("bytes") or value.get("path")
        if isinstance(value, str) and (match := _BASE64_IMAGE.fullmatch(value)):
            try:
                value = base64.b64decode(match[1])
            except binascii.Error as error:
                raise InputError("its Base64 image is truncated; export it again") from error
        if isinstance(value, bytes):
            root = self._directories[0] if self._is_uploaded else _get_temporary_directory().name
            path = Path(root, f"embedded-{hashlib.sha256(value).hexdigest()[:24]}")
            if not path.exists():
                path.write_bytes(value)
            return path
        return self._resolve_path(parse_text(value).strip('"'))

    def _resolve_path(self, text: str) -> Path:
        if re.match(r"https?://", text) or "\0" in text:
            raise InputError(f"{text[:60]} is not a file path; download it, and write its path")
        cell_path = PureWindowsPath(text)  # It accepts both path separators.
        root = self._directories[0]
        if self._is_uploaded:
            path = root / _STRIPPED_CHARACTERS.sub("", cell_path.name)
        else:
            candidates = [directory / cell_path.as_posix() for directory in self._directories]
            if cell_path.anchor:
                # For an absolute path from another machine, try each suffix under the root.
                parts = cell_path.parts
                candidates += [root.joinpath(*parts[index:]) for index in range(1, len(parts))]
            path = next(filter(Path.is_file, candidates), candidates[0])
        if self._is_uploaded or cell_path.anchor:
            self._check_collision(path, cell_path)
        return path

    def _check_collision(self, path: Path, cell_path: PureWindowsPath) -> None:
        first_cell_path = self._cell_paths.setdefault(path, cell_path.as_posix())
        if first_cell_path != cell_path.as_posix():
            raise InputError(
                f"{cell_path} and {first_cell_path} resolve to the same file; rename one"
            )
