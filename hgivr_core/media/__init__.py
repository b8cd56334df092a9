"""Decodes files into upright images and timestamped video frames."""

from hgivr_core.media.detail import (
    FRAME_COUNT,
    LONGEST_SIDE,
    Detail,
    DetailChoice,
    estimate_required_detail,
    is_graphic,
)
from hgivr_core.media.header import MediaHeader, read_media_header
from hgivr_core.media.image import Box, EncodedImage
from hgivr_core.media.loading import Frame, Media, MediaSource, load_media

__all__ = [
    "FRAME_COUNT",
    "LONGEST_SIDE",
    "Box",
    "Detail",
    "DetailChoice",
    "EncodedImage",
    "Frame",
    "Media",
    "MediaHeader",
    "MediaSource",
    "estimate_required_detail",
    "is_graphic",
    "load_media",
    "read_media_header",
]
