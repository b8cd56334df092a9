"""Requests for new images from a run's media."""

from hgivr_core.media import Box
from hgivr_core.messages.parts import ImageReference
from hgivr_core.utils.frozen_model import FrozenModel


class CropRequest(FrozenModel):
    """Requests the region `box` of `image`."""

    image: ImageReference
    box: Box


class FramesRequest(FrozenModel):
    """Requests up to `count` evenly spaced frames of `window`, or of the whole video."""

    count: int
    window: tuple[float, float] | None = None


class ResizeRequest(FrozenModel):
    """Requests a copy of `image` whose longest side is at most `longest_side` pixels."""

    image: ImageReference
    longest_side: int


MediaRequest = CropRequest | FramesRequest | ResizeRequest
