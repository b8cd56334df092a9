"""The decoding cost of a media file, measured before any pixel is decoded."""

from dataclasses import dataclass
from pathlib import Path

from hgivr_core.media.formats import open_media_file
from hgivr_core.media.video import Animation, Video


@dataclass(frozen=True)
class MediaHeader:
    """The dimensions of a media file.

    Attributes:
        megapixels: The size of the largest image, frame or page, at its full resolution.
        frame_count: The number of frames or pages; 1 for a single image.
        duration_seconds: The length of a video. It is None for images, documents and
            animations, which are decoded in full and cost `megapixels * frame_count`.
    """

    megapixels: float
    frame_count: int = 1
    duration_seconds: float | None = None


def read_media_header(path: Path) -> MediaHeader:
    """Measure a media file without decoding its pixels.

    Args:
        path: An image, animation, video or PDF file.

    Returns:
        The dimensions. A video is measured by its packets, since its header can misstate them.

    Raises:
        InputError: The file is missing, unsupported, damaged, or over a limit of `limits`.
    """
    with open_media_file(path) as reader:
        if isinstance(reader, Video):
            return MediaHeader(reader.megapixels, reader.frame_count, reader.duration)
        if isinstance(reader, Animation):
            return MediaHeader(reader.megapixels, reader.frame_count)
        return MediaHeader(max(reader.page_megapixels), len(reader.page_megapixels))
