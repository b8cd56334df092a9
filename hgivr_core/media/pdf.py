"""The pages of a PDF.

A small PDF can take hours to parse or render, and a PDFium call cannot be interrupted. Each call
therefore runs in a child process, `pdf_worker.py`, which is killed after `limits.PDF_TIME`.
"""

import io
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from PIL import Image

from hgivr_core import limits
from hgivr_core.errors import InputError
from hgivr_core.media import pdf_worker
from hgivr_core.media.pages import check_page_sizes, compute_megapixels
from hgivr_core.media.sections import MAX_UNSPLIT_SIDE, is_elongated

# The rendered size in pixels of a page that is split into sections.
LONG_PAGE_WIDTH = 1280
MAX_PAGE_LENGTH = 40_000


@dataclass(frozen=True)
class PdfDocument:
    """A PDF file. A page's size is that of its rendering or of its largest embedded image."""

    path: Path
    page_megapixels: tuple[float, ...]
    render_scales: tuple[float, ...]
    """The pixels per point of each page."""

    @classmethod
    def open(cls, path: Path) -> Self:
        """Measure the pages of the PDF at `path`.

        Raises:
            InputError: The file is damaged, needs a password, or is over a limit.
        """
        arguments = ["measure", str(limits.PAGES.maximum)]
        measurements = json.loads(_run_worker(path, arguments, limits.PDF_TIME.maximum))
        limits.PAGES.check(path.name, measurements["page_count"])
        megapixels, scales = [], []
        for page in measurements["pages"]:
            scale = _compute_render_scale(*page["size"])
            rendered_megapixels = compute_megapixels(page["size"]) * scale**2
            megapixels.append(max(rendered_megapixels, page["max_image_pixels"] / limits.MEGA))
            scales.append(scale)
        check_page_sizes(path.name, megapixels)
        return cls(path, tuple(megapixels), tuple(scales))

    def decode_pages(self) -> Iterator[Image.Image]:
        """Yield each page as an RGB image. All pages share one `limits.PDF_TIME`."""
        remaining_seconds: float = limits.PDF_TIME.maximum
        for index, scale in enumerate(self.render_scales):
            start_time = time.monotonic()
            data = _run_worker(self.path, ["render", str(index), repr(scale)], remaining_seconds)
            remaining_seconds -= time.monotonic() - start_time
            yield Image.open(io.BytesIO(data), formats=["PPM"]).convert("RGB")

    def verify_pages(self) -> None:
        """Do nothing, since `open` has already parsed every page."""


def _compute_render_scale(width: float, height: float) -> float:
    if is_elongated((width, height)):
        return min(LONG_PAGE_WIDTH / min(width, height), MAX_PAGE_LENGTH / max(width, height))
    # The renderer rounds up, so an integer side could gain a pixel.
    return (MAX_UNSPLIT_SIDE - 0.5) / max(width, height)


def _run_worker(path: Path, arguments: Sequence[str], timeout_seconds: float) -> bytes:
    # -P keeps this package's directory off the worker's import path.
    command = [sys.executable, "-P", pdf_worker.__file__, str(path), *arguments]
    try:
        process = subprocess.run(command, capture_output=True, timeout=timeout_seconds, check=False)
    except subprocess.TimeoutExpired as error:
        raise limits.PDF_TIME.create_error(f"The time to read {path.name}") from error
    if process.returncode == pdf_worker.ENCRYPTED_STATUS:
        raise InputError(f"{path.name} is an encrypted PDF; save a copy without a password.")
    if process.returncode == pdf_worker.DAMAGED_STATUS:
        raise InputError(f"{path.name} is a damaged or empty PDF; export it again.")
    if process.returncode:
        last_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(f"PDFium exited with status {process.returncode} {last_line}")
    return process.stdout
