"""The pages of an image file. Opening one reads sizes only; decoding is a second step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from PIL import Image, ImageSequence, TiffImagePlugin

from hgivr_core import limits
from hgivr_core.media.image_conversion import convert_to_upright_rgb
from hgivr_core.media.sections import MAX_UNSPLIT_SIDE, is_elongated

# A JPEG decodes far faster at half its size, which for 48 megapixels is just under `MAX_SIDE`.
MIN_DECODED_SIDE = 4000
# TIFF's NewSubfileType tag, and its bits for a thumbnail or pyramid level, and for a mask.
SUBFILE_TYPE_TAG = 254
AUXILIARY_SUBFILE_BITS = 0b101


class Document(Protocol):
    """One or more pages. An ordinary image is a document of one page."""

    @property
    def page_megapixels(self) -> tuple[float, ...]:
        """The size of each page, as it will be decoded."""

    def decode_pages(self) -> Iterator[Image.Image]:
        """Yield each page as an upright RGB image."""

    def verify_pages(self) -> None:
        """Raise the errors that `decode_pages` would, with the least possible decoding."""


@dataclass(frozen=True)
class ImageDocument:
    """An open image file. Only a TIFF has several pages."""

    image: Image.Image
    frame_indices: tuple[int, ...]
    page_megapixels: tuple[float, ...]

    @classmethod
    def open(cls, image: Image.Image, name: str) -> Self:
        """List the pages of an image that has not been loaded.

        Raises:
            InputError: The file called `name` has too many pages or pixels.
        """
        megapixels = {image.tell(): compute_megapixels(image.size)}
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            megapixels = _measure_tiff_pages(image, name) or megapixels
        check_page_sizes(name, list(megapixels.values()))
        return cls(image, tuple(megapixels), tuple(megapixels.values()))

    def decode_pages(self) -> Iterator[Image.Image]:
        width, height = self.image.size
        scale = MIN_DECODED_SIDE / max(width, height)
        if is_elongated((width, height)):
            scale = max(scale, MAX_UNSPLIT_SIDE / min(width, height))
        self.image.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
        for index in self.frame_indices:
            self.image.seek(index)
            yield convert_to_upright_rgb(self.image)

    def verify_pages(self) -> None:
        # A JPEG at an eighth of its size still reads every byte.
        self.image.draft(None, (1, 1))
        for index in self.frame_indices:
            self.image.seek(index)
            convert_to_upright_rgb(self.image)


def _measure_tiff_pages(image: TiffImagePlugin.TiffImageFile, name: str) -> dict[int, float]:
    megapixels = {}
    for index, frame in enumerate(ImageSequence.Iterator(image)):
        if not image.tag_v2.get(SUBFILE_TYPE_TAG, 0) & AUXILIARY_SUBFILE_BITS:
            megapixels[index] = compute_megapixels(frame.size)
            limits.PAGES.check(name, len(megapixels))
    return megapixels


def compute_megapixels(size: Sequence[float]) -> float:
    """Return the area of `size`, a width and a height in pixels, in megapixels."""
    return size[0] * size[1] / limits.MEGA


def check_page_sizes(name: str, megapixels: Sequence[float]) -> None:
    """Raise InputError if the page sizes `megapixels` of the file `name` exceed a limit."""
    limits.PIXELS.check(name, max(megapixels))
    limits.DOCUMENT_PIXELS.check(name, sum(megapixels))
