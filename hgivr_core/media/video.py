"""Readers for videos and animations, which decode frames on demand by timestamp."""

import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from PIL import Image, ImageSequence

from hgivr_core import limits
from hgivr_core.errors import InputError
from hgivr_core.media.image_conversion import convert_to_upright_rgb
from hgivr_core.media.packets import PacketSummary, scan_packets

if TYPE_CHECKING:
    import av

# Only self-contained formats: a playlist would make FFmpeg open other files.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,ivf,dv,yuv4mpegpipe"
# For a shorter distance, decoding the frames in between is faster than seeking.
MIN_SEEK_SECONDS = 2.0
# The codes of ITU-T H.273: PQ and HLG, which phones record; sRGB's curve and primaries.
HDR_TRANSFERS = {16, 18}
SRGB_OPTIONS = {"dst_color_trc": 13, "dst_color_primaries": 1}
# The duration that browsers use for an animation frame without one.
DEFAULT_DELAY_MS = 100
REPAIR_ADVICE = "copy or export the file again"

TimedImage = tuple[float, Image.Image]


class UnrecognizedContainerError(InputError):
    """FFmpeg cannot open the file as one of `CONTAINERS`."""


class FrameSource(Protocol):
    """A video, an animation, or an excerpt of one."""

    @property
    def duration(self) -> float:
        """The length in seconds."""

    @property
    def frame_count(self) -> int:
        """The number of frames."""

    def decode_frames(self, times: list[float] | None) -> Iterator[TimedImage]:
        """Yield the distinct frames displayed at ascending `times`, or all frames if None."""


@dataclass(frozen=True)
class Excerpt:
    """A time window of a video. Times are relative to `start`."""

    source: FrameSource
    start: float
    duration: float
    # The count is unknown. This value makes callers select frames by time.
    frame_count: int = sys.maxsize

    def decode_frames(self, times: list[float] | None) -> Iterator[TimedImage]:
        for time, image in self.source.decode_frames([self.start + time for time in times or ()]):
            yield max(time - self.start, 0.0), image


@dataclass(frozen=True)
class Animation:
    """An animated GIF, WebP, PNG or AVIF."""

    path: Path
    frame_count: int
    megapixels: float

    @classmethod
    def open(cls, path: Path) -> Self:
        """Measure the animation at `path`, and raise InputError if it is over a limit."""
        with Image.open(path) as image:
            frame_count = getattr(image, "n_frames", 1)
            megapixels = image.width * image.height / limits.MEGA
        limits.ANIMATION_PIXELS.check(path.name, megapixels * frame_count)
        return cls(path.absolute(), frame_count, megapixels)

    @cached_property
    def duration(self) -> float:
        """The length in seconds. The first access decodes every frame."""
        return max(end for _, end, _ in _decode_animation(self.path))

    def decode_frames(self, times: list[float] | None) -> Iterator[TimedImage]:
        for start, end, frame in _decode_animation(self.path):
            if times is None or any(start <= time < end for time in times):
                yield start, convert_to_upright_rgb(frame)


def _decode_animation(path: Path) -> Iterator[tuple[float, float, Image.Image]]:
    start = 0.0
    with Image.open(path) as image:
        for frame in ImageSequence.Iterator(image):
            frame.load()  # WebP states a frame's delay only once it is decoded.
            end = start + (frame.info.get("duration") or DEFAULT_DELAY_MS) / 1000
            yield start, end, frame
            start = end


@dataclass(frozen=True)
class Video:
    """A video file. Times are relative to its first frame."""

    path: Path
    packets: PacketSummary
    megapixels: float

    @classmethod
    def open(cls, path: Path) -> Self:
        """Measure a video without decoding it.

        Raises:
            UnrecognizedContainerError: The file is not a video, or its header is damaged.
            InputError: The file has no video frames, is damaged or is over a limit.
        """
        with _open_video_stream(path, path.name) as (container, stream):
            codec = stream.codec_context
            pixel_aspect = max(float(stream.sample_aspect_ratio or 1), 1)
            megapixels = codec.width * pixel_aspect * codec.height / limits.MEGA if codec else 0
            limits.FRAME_PIXELS.check(path.name, megapixels)
            packets = scan_packets(container, stream, path.name)
        if not packets.frame_count:
            raise InputError(f"{path.name} contains no video frames; choose an image or a video.")
        if not codec:
            raise InputError(f"{path.name} has an unsupported video codec; convert it to H.264.")
        return cls(path.absolute(), packets, megapixels)

    @property
    def duration(self) -> float:
        return self.packets.end - self.packets.start

    @property
    def frame_count(self) -> int:
        return self.packets.frame_count

    def decode_frames(self, times: list[float] | None) -> Iterator[TimedImage]:
        # An error here can be recorded in a trace, which contains no file name.
        with _open_video_stream(self.path, "The video") as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            frames = (
                self._decode_packets(container, stream)
                if times is None
                else self._select_frames(container, stream, times)
            )
            for frame in frames:
                time = max(self._get_frame_time(frame), 0.0)
                if frame.is_corrupt:
                    raise InputError(f"The video is damaged at {time:.1f} s; {REPAIR_ADVICE}.")
                yield time, _convert_for_display(frame, stream)

    def _decode_packets(
        self, container: "av.container.InputContainer", stream: "av.VideoStream"
    ) -> Iterator["av.VideoFrame"]:
        """Decode from the current position, without the partial packet of a truncated file."""
        for packet in container.demux(stream):
            if not (packet.is_corrupt and packet.pos == self.packets.partial_packet_offset):
                yield from packet.decode()

    def _get_frame_time(self, frame: "av.VideoFrame") -> float:
        return (self.packets.start if frame.time is None else frame.time) - self.packets.start

    def _select_frames(
        self, container: "av.container.InputContainer", stream: "av.VideoStream", times: list[float]
    ) -> Iterator["av.VideoFrame"]:
        frames = self._decode_packets(container, stream)
        next_frame, current_frame, yielded_time = next(frames, None), None, None
        for time in times:
            if next_frame and time - self._get_frame_time(next_frame) > MIN_SEEK_SECONDS:
                frames, next_frame = self._seek_frame(container, stream, time)
            while next_frame and (
                current_frame is None or self._get_frame_time(next_frame) <= time
            ):
                current_frame, next_frame = next_frame, next(frames, None)
            if current_frame and (
                yielded_time is None or self._get_frame_time(current_frame) > yielded_time
            ):
                yielded_time = self._get_frame_time(current_frame)
                yield current_frame

    def _seek_frame(
        self, container: "av.container.InputContainer", stream: "av.VideoStream", time: float
    ) -> tuple[Iterator["av.VideoFrame"], "av.VideoFrame | None"]:
        """Seek to a frame at or before `time`. Some demuxers overshoot, so retry earlier."""
        margin = 0.0
        while True:
            target = self.packets.start + time - margin
            container.seek(int(target / (stream.time_base or 1)), stream=stream)
            frames = self._decode_packets(container, stream)
            frame = next(frames, None)
            if margin > time or (frame and self._get_frame_time(frame) <= time):
                return frames, frame
            margin = max(margin * 2, 1.0)


@contextmanager
def _open_video_stream(
    path: Path, name: str
) -> Iterator[tuple["av.container.InputContainer", "av.VideoStream"]]:
    import av

    with path.open("rb") as file:
        try:
            container = av.open(file, "r", options={"format_whitelist": CONTAINERS})
        except av.FFmpegError as error:
            raise UnrecognizedContainerError(f"{name} cannot be opened as a video.") from error
        with container:
            cover_art = av.stream.Disposition.attached_pic
            streams = [
                stream for stream in container.streams.video if not stream.disposition & cover_art
            ]
            if not streams:
                raise InputError(
                    f"{name} has no video track, and audio is unsupported; "
                    "choose an image or a video."
                )
            try:
                yield container, streams[0]
            except av.FFmpegError as error:
                raise InputError(
                    f"{name} is damaged: part of it cannot be decoded; {REPAIR_ADVICE}."
                ) from error


def _convert_for_display(frame: "av.VideoFrame", stream: "av.VideoStream") -> Image.Image:
    width = round(frame.width * (stream.sample_aspect_ratio or 1))
    color_options: dict[str, Any] = SRGB_OPTIONS if frame.color_trc in HDR_TRANSFERS else {}
    image: Image.Image = frame.to_image(width=width, height=frame.height, **color_options)
    if matrix := frame.side_data.get("DISPLAYMATRIX"):
        m11, m12, _, m21, m22, *_ = struct.unpack("9i", bytes(matrix))
        # A negative determinant is a reflection. A vertical flip preserves `frame.rotation`.
        if m11 * m22 < m12 * m21:
            image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return image.rotate(frame.rotation, expand=True)
