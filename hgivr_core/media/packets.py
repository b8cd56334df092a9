"""Measures a video by its packets, since headers often lack or misstate its length."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hgivr_core import limits

if TYPE_CHECKING:
    import av

# FFmpeg estimates the duration of other containers from their content.
CONTAINERS_WITH_DURATION = {"mov", "matroska", "avi", "flv", "asf", "mxf"}
# Muxers round the declared duration, and some count the codec's delay in it.
DURATION_TOLERANCE_SECONDS = 0.5
# The Matroska demuxer skips damaged data without an error. A jump in time over this many bytes
# that belong to no packet is such a skip; block and cluster headers are far smaller.
MAX_UNREAD_BYTES = 512
MAX_FRAME_GAP_SECONDS = 0.5


@dataclass
class PacketSummary:
    """The extent of a video stream. Times are the container's timestamps in seconds."""

    start: float = math.inf
    end: float = -math.inf
    frame_count: int = 0
    # The file offset of the last packet, if the file ends inside it.
    partial_packet_offset: int | None = None
    # The declared duration, if the packets of all streams end before it.
    unreached_duration: float | None = None
    skipped_range: tuple[float, float] | None = None

    def list_notices(self) -> tuple[str, ...]:
        """Return a sentence for each part of the video that is missing from the file."""
        notices, duration = [], self.end - self.start
        if self.unreached_duration:
            notices.append(
                f"The video file ends early: only the first {duration:.1f} of its "
                f"{self.unreached_duration:.1f} seconds can be read and are used."
            )
        elif self.partial_packet_offset is not None:
            notices.append(
                f"The video file ends early, after {duration:.1f} seconds; only that part is used."
            )
        if self.skipped_range:
            start, end = (time - self.start for time in self.skipped_range)
            notices.append(
                f"The video file is damaged: frames between {start:.1f} and {end:.1f} seconds "
                "cannot be read."
            )
        return tuple(notices)


def scan_packets(
    container: "av.container.InputContainer", stream: "av.VideoStream", name: str
) -> PacketSummary:
    """Read every packet of a container without decoding it.

    Args:
        container: An open container at its start.
        stream: The video stream to measure.
        name: The file's name, for error messages.

    Returns:
        The stream's time range and frame count, and any missing part.

    Raises:
        InputError: The video is over `limits.VIDEO_LENGTH`.
    """
    summary, format_name = PacketSummary(), container.format.name.split(",")[0]
    # Audio can outlast the video, so the declared duration is compared with every stream.
    container_end = -math.inf
    packet_count = unread_bytes = next_offset = 0
    for packet in container.demux():
        timestamp = packet.dts if packet.pts is None else packet.pts
        if not packet.size or timestamp is None or packet.time_base is None:
            continue
        start = float(timestamp * packet.time_base)
        end = start + float((packet.duration or 0) * packet.time_base)
        container_end = max(container_end, end)
        summary.partial_packet_offset = packet.pos if packet.is_corrupt else None
        if packet.pos is not None:
            unread_bytes += max(packet.pos - next_offset, 0)
            next_offset = max(packet.pos, next_offset) + packet.size
        if packet.stream_index != stream.index:
            continue
        packet_count += 1
        if packet.is_discard or packet.is_corrupt:
            continue
        if (
            format_name == "matroska"
            and summary.frame_count
            and unread_bytes > MAX_UNREAD_BYTES
            and start - summary.end > MAX_FRAME_GAP_SECONDS
        ):
            summary.skipped_range = ((summary.skipped_range or (summary.end,))[0], start)
        unread_bytes = 0
        summary.start, summary.end = min(summary.start, start), max(summary.end, end)
        summary.frame_count += 1
        limits.VIDEO_LENGTH.check(name, (summary.end - summary.start) / 3600)
    declared_duration = _get_declared_duration(container, stream, format_name)
    has_all_frames = 0 < stream.frames <= packet_count and summary.partial_packet_offset is None
    # Some containers give packets no duration, so the last frame's is missing from the end.
    frame_interval = (summary.end - summary.start) / max(summary.frame_count - 1, 1)
    tolerance = max(frame_interval, 0) + DURATION_TOLERANCE_SECONDS
    if not has_all_frames and declared_duration - container_end > tolerance:
        summary.unreached_duration = declared_duration
    return summary


def _get_declared_duration(
    container: "av.container.InputContainer", stream: "av.VideoStream", format_name: str
) -> float:
    if format_name == "avi":
        # FFmpeg scales the duration of a truncated AVI to its size, but not the frame count.
        return float(stream.frames * (stream.time_base or 0))
    if format_name in CONTAINERS_WITH_DURATION:
        return (container.duration or 0) / 1_000_000
    return 0.0
