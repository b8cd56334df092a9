"""Reads the text in an image with RapidOCR."""

import os
from functools import cache, lru_cache
from typing import Any

import onnxruntime
from rapidocr import RapidOCR

from hgivr_core.media import EncodedImage
from hgivr_core.messages import ToolResultItem


@cache
def _load_engine(_process_id: int) -> Any:
    """Return this process's engine. An ONNX Runtime thread pool does not survive a fork."""
    onnxruntime.disable_telemetry_events()
    # Images are already upright, so the classifier for upside-down lines is not needed.
    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


@lru_cache(maxsize=16)
def read_text(image: EncodedImage) -> tuple[ToolResultItem, ...]:
    """Return the lines of text in `image` in reading order, each with a score and a box."""
    result = _load_engine(os.getpid())(image.decode())
    if not getattr(result, "txts", None):
        return ()
    size = (image.width, image.height)
    lines = []
    for text, score, corners in zip(result.txts, result.scores, result.boxes, strict=True):
        (left, top), (right, bottom) = corners.min(0) / size, corners.max(0) / size
        box = (round(left, 4), round(top, 4), round(right, 4), round(bottom, 4))
        lines.append(ToolResultItem(text=text, score=round(score, 3), box=box))
    return tuple(lines)
