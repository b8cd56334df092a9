"""Decodes a dataset file's bytes."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path

import chardet

from hgivr_core import limits
from hgivr_core.errors import InputError


def _read_bytes(path: Path) -> bytes:
    limits.TABLE_FILE.check(path.name, path.stat().st_size / limits.MEGA)
    return path.read_bytes()


def read_text(path: Path, encoding: str | None, notify: Callable[[str], object]) -> str:
    """Read a delimited text file.

    Args:
        path: The file.
        encoding: Its encoding, or None to detect it.
        notify: Receives a sentence that names the encoding, unless that is UTF-8.

    Returns:
        The text, without a byte-order mark.

    Raises:
        InputError: If the file is too large, or `encoding` is unknown or does not decode it.
    """
    data = _read_bytes(path)
    # With DOS and Macintosh code pages as candidates, short Windows-1252 files are misread.
    encoding = (
        encoding
        or chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            max_bytes=len(data) or 1,
            prefer_superset=False,
        )["encoding"]
    )
    if encoding is None:
        raise InputError(f"{path.name} is not text; save it as UTF-8, or pass --encoding NAME.")
    try:
        text = data.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except LookupError as error:
        raise InputError(
            f"Unknown encoding {encoding!r}; use a name such as utf-8 or windows-1251."
        ) from error
    except UnicodeDecodeError as error:
        line_number = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path.name}, line {line_number} is not valid {encoding}; pass another --encoding."
        ) from error
    if codecs.lookup(encoding).name not in {"ascii", "utf-8", "utf-8-sig"}:
        word = re.search(r"\w{0,20}[^\0-\x7f][^\s,;|\"]{0,20}", text[:100_000])
        example = f', which gives "{word[0]}"' if word else ""
        notify(f"{path.name} was read as {encoding}{example}; --encoding NAME overrides that")
    return text


def read_json_text(path: Path) -> str:
    """Read a JSON or JSON Lines file, and raise InputError unless it is UTF-8 (RFC 8259)."""
    try:
        return _read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path.name} is not UTF-8, which JSON requires; save it as UTF-8."
        ) from error
