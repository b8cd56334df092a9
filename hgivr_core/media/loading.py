"""Loads paths and PIL images as `Media`: a sequence of images, or one video."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from hgivr_core import limits
from hgivr_core.errors import InputError
from hgivr_core.media.detail import FRAME_COUNT
from hgivr_core.media.formats import open_media_file, translate_decoder_errors
from hgivr_core.media.image import EncodedImage
from hgivr_core.media.image_conversion import convert_to_upright_rgb
from hgivr_core.media.sections import count_sections, split_image
from hgivr_core.media.source_file import SourceFile
from hgivr_core.media.video import Animation, Excerpt, FrameSource, TimedImage, Video
from hgivr_core.utils.filesystem import expand_path

MAX_FRAME_SIDE = 1024

SingleMediaSource = str | os.PathLike[str] | Image.Image
MediaSource = SingleMediaSource | Sequence[SingleMediaSource]


@dataclass(frozen=True)
class Frame:
    """A decoded video frame. `time` is in seconds from the start of the video."""

    time: float
    image: EncodedImage


@dataclass(frozen=True)
class Media:
    """One or more images, or one video with the hash of its file as `digest`."""

    images: tuple[EncodedImage, ...] = ()
    video: FrameSource | None = None
    digest: str | None = None
    notices: tuple[str, ...] = ()
    """Messages for the user about content that could not be read in full."""
    captions: tuple[str, ...] = ()
    """The text that precedes each image in a prompt. If empty, several images are numbered."""
    source_file: SourceFile | None = None

    def __post_init__(self) -> None:
        limits.IMAGES.check("The media", len(self.images))

    @property
    def has_pages(self) -> bool:
        """Whether any image is one of several pages, or a section of a page."""
        return bool(self.captions) and self.captions != self._get_default_captions()

    def get_captions(self) -> tuple[str, ...]:
        """Return the text that precedes each image in a prompt."""
        return self.captions or self._get_default_captions()

    def _get_default_captions(self) -> tuple[str, ...]:
        count = len(self.images)
        return tuple(_format_caption(_format_image_label(index, count)) for index in range(count))

    def select_window(self, start: float, end: float) -> "Media":
        """Select the part of the video from `start` to `end`, in seconds.

        Raises:
            InputError: The media is not a video, or the window is outside it.
        """
        check_window(start, end, self.video.duration if self.video else None)
        assert self.video is not None
        excerpt = Excerpt(self.video, start, min(end, self.video.duration) - start)
        # repr is exact, so restore_window selects the same frames.
        window = f"{float(start)!r}-{float(end)!r}"
        return replace(self, video=excerpt, digest=f"{self.digest}:{window}")

    def restore_window(self, recorded_digest: str) -> "Media | None":
        """Select the part of this video that a trace recorded.

        Args:
            recorded_digest: The trace's `video_hash`: a file hash, then any `:START-END` windows.

        Returns:
            The whole video or the excerpt, with `recorded_digest` as its digest. None if the
            digest is malformed or belongs to another file.
        """
        recorded_hash, *windows = recorded_digest.split(":")
        if recorded_hash != self.digest:
            return None
        media = self
        for window in windows:
            try:
                # The sign of an exponent, as in 1e-05, is not the separator.
                start, end = map(float, re.split(r"(?<=[\d.])-", window))
                media = media.select_window(start, end)
            except (ValueError, InputError):
                return None
        return replace(media, digest=recorded_digest)

    def decode_frames(self, count: int, window: tuple[float, float] | None = None) -> list[Frame]:
        """Decode up to `count` distinct frames, spread evenly over `window` or the whole video.

        Raises:
            InputError: The video is damaged, or was deleted or changed after loading.
        """
        assert self.video is not None
        with translate_decoder_errors("The video"):
            if self.source_file:
                self.source_file.check_unchanged()
            return [
                Frame(round(time, 3), EncodedImage.from_pil(image, MAX_FRAME_SIDE))
                for time, image in _sample_frames(self.video, count, window)
            ]


def check_window(start: float, end: float, duration: float | None) -> None:
    """Raise InputError unless `start` to `end` overlaps a video's `duration` (None for images)."""
    if duration is None or not 0 <= start < min(end, duration):
        reason = "it is not a video" if duration is None else f"its duration is {duration:g} s"
        raise InputError(f"The media has no frames from {start:g} to {end:g} s; {reason}.")


def _sample_frames(
    video: FrameSource, count: int, window: tuple[float, float] | None = None
) -> Iterator[TimedImage]:
    start, end = window or (0.0, video.duration)
    times = [start + (index + 0.5) * (end - start) / count for index in range(count)]
    frames = video.decode_frames(None if window is None and video.frame_count <= count else times)
    if (first_frame := next(frames, None)) is None:
        raise InputError("No frame of the video can be decoded; save it again as an MP4.")
    yield first_frame
    yield from frames


def load_media(source: MediaSource) -> Media:
    """Read an image, a PDF, a video, or a list of images and PDFs.

    Args:
        source: A path or a PIL image, or a sequence of them.

    Returns:
        A video, or one image for each image, page and section of a long page.

    Raises:
        InputError: A file is missing, unsupported, damaged or over a limit.
    """
    return _load_sources(source, limits.IMAGES.maximum)


def check_media(path: Path) -> float | None:
    """Check that a run can read a file, without resizing or encoding its pixels.

    Args:
        path: The file. Of a video, only the frames of the default detail are decoded.

    Returns:
        The duration in seconds of a video or an animation; None for an image or a document.

    Raises:
        InputError: The file is missing, unsupported, damaged or over a limit.
    """
    with open_media_file(path) as reader:
        if isinstance(reader, Video | Animation):
            for _ in _sample_frames(reader, FRAME_COUNT["medium"]):
                pass
            return reader.duration
        reader.verify_pages()
        return None


def _load_sources(source: MediaSource, max_image_count: int) -> Media:
    if isinstance(source, Image.Image):
        limits.PIXELS.check("The image", source.width * source.height / limits.MEGA)
        with translate_decoder_errors("The image"):
            return _encode_pages([convert_to_upright_rgb(source)], 1, max_image_count)
    if isinstance(source, str | os.PathLike):
        return _load_file(expand_path(source), max_image_count)
    if not isinstance(source, Sequence) or isinstance(source, bytes) or not source:
        raise InputError("There is no media; pass a path, a PIL image or a list of images.")
    limits.IMAGES.check("The media", len(source))
    if len(source) == 1:
        return _load_sources(source[0], max_image_count)
    media = Media()
    for index, element in enumerate(source):
        available_count = (max_image_count - len(media.images)) // (len(source) - index)
        part = _load_sources(element, available_count)
        if part.video:
            raise InputError("A video cannot be mixed with other media; pass it alone.")
        label = _format_image_label(index, len(source))
        media = Media(
            images=media.images + part.images,
            captions=media.captions + tuple(_format_caption(label, text) for text in part.captions),
            notices=media.notices + tuple(f"{label}: {notice}" for notice in part.notices),
        )
    return media


def _load_file(path: Path, max_image_count: int) -> Media:
    with open_media_file(path) as reader:
        if not isinstance(reader, Video | Animation):
            page_count = len(reader.page_megapixels)
            return _encode_pages(reader.decode_pages(), page_count, max_image_count)
        if isinstance(reader, Animation):
            _ = reader.duration  # Decodes every frame, so that damage is reported now.
        notices = reader.packets.list_notices() if isinstance(reader, Video) else ()
        source_file = SourceFile.from_path(reader.path)
        return Media(
            video=reader, digest=source_file.sha256, notices=notices, source_file=source_file
        )


def _encode_pages(pages: Iterable[Image.Image], page_count: int, max_image_count: int) -> Media:
    images: list[EncodedImage] = []
    captions, notices = [], []
    for page_index, page in enumerate(pages):
        page_label = f"page {page_index + 1} of {page_count}" if page_count > 1 else ""
        required_count = count_sections(page)
        available_count = (max_image_count - len(images)) // (page_count - page_index)
        section_count = min(required_count, max(available_count, 1))
        if section_count < required_count:
            notices.append(
                f"{page_label.capitalize() or 'The page'} needs {required_count} sections, but the "
                f"limit of {limits.IMAGES.maximum} images allows {section_count}, so small text "
                "may be illegible; crop it to the relevant part."
            )
        order = "top to bottom" if page.height > page.width else "left to right"
        for index, section in enumerate(split_image(page, section_count)):
            section_label = f"section {index + 1} of {section_count} of one page, {order}"
            images.append(EncodedImage.from_pil(section))
            captions.append(_format_caption(page_label, section_label if section_count > 1 else ""))
    return Media(images=tuple(images), captions=tuple(captions), notices=tuple(notices))


def _format_image_label(index: int, count: int) -> str:
    return f"Image {index + 1}" if count > 1 else ""


def _format_caption(*labels: str) -> str:
    text = ", ".join(label.removesuffix(":") for label in labels if label)
    return f"{text.capitalize()}:" if text else ""
