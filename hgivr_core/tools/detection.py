"""Open-vocabulary object detection with OWL-ViT."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import torch
from torchvision.ops import box_convert, nms
from transformers import OwlViTForObjectDetection, OwlViTProcessor, logging

from hgivr_core.media import EncodedImage
from hgivr_core.messages import ToolResultItem
from hgivr_core.models.local.cpu.kernels import detect_best_kernels
from hgivr_core.models.local.hub import (
    CONFIG_FILE_PATTERNS,
    WEIGHT_FILE_PATTERNS,
    resolve_model_directory,
)
from hgivr_core.tools.thresholds import PRESENT_ABOVE
from hgivr_core.trace.events import ProgressEvent

DETECTOR_MODEL = "google/owlvit-base-patch32"
MAX_BOXES_PER_NAME = 8
NMS_IOU_THRESHOLD = 0.3


def load_detector(progress: Callable[[ProgressEvent], None]) -> Path:
    """Download the detector unless it is cached, and load its weights into CPU memory.

    Args:
        progress: Receives the download progress.

    Returns:
        The directory that holds the detector's files.

    Raises:
        ModelError: The download failed.
    """
    directory = resolve_model_directory(
        DETECTOR_MODEL, (*WEIGHT_FILE_PATTERNS, *CONFIG_FILE_PATTERNS), progress
    )
    _load_network(directory)
    return directory


@torch.inference_mode()
def detect_objects(
    image: EncodedImage, names: Sequence[str], report: Callable[[ProgressEvent], None]
) -> tuple[ToolResultItem, ...]:
    """Find objects in an image.

    Args:
        image: The image.
        names: The objects to find.
        report: Receives the download progress.

    Returns:
        For each name, its best box whatever the score, so that absence has a score too, and then
        its other boxes that score at least PRESENT_ABOVE.
    """
    directory = load_detector(report)
    network, processor = _load_network(directory)
    features, boxes = _encode_image(directory, image)
    texts = processor.tokenizer(
        [f"a photo of a {name}" for name in names],
        padding=True,
        truncation=True,
        max_length=network.config.text_config.max_position_embeddings,
        return_tensors="pt",
    )
    queries = network.owlvit.get_text_features(**texts, return_dict=True).pooler_output
    scores = network.class_predictor(features, queries[None])[0][0].float().sigmoid()
    detections = []
    for name, name_scores in zip(names, scores.T, strict=True):
        for rank, index in enumerate(
            nms(boxes, name_scores, NMS_IOU_THRESHOLD)[:MAX_BOXES_PER_NAME]
        ):
            if rank == 0 or name_scores[index] >= PRESENT_ABOVE:
                left, top, right, bottom = (round(edge, 4) for edge in boxes[index].tolist())
                box = (left, top, right, bottom)
                detections.append(
                    ToolResultItem(text=name, score=round(float(name_scores[index]), 4), box=box)
                )
    return tuple(detections)


@cache
def _load_network(directory: Path) -> tuple[Any, Any]:
    logging.disable_progress_bar()
    dtype = torch.bfloat16 if detect_best_kernels() == "bf16" else torch.float32
    # use_kernels defaults to True, which allows transformers to download code from the Hub.
    network = OwlViTForObjectDetection.from_pretrained(directory, dtype=dtype, use_kernels=False)
    return network, OwlViTProcessor.from_pretrained(directory)


@lru_cache(maxsize=16)
def _encode_image(directory: Path, image: EncodedImage) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the patch features and their boxes, which do not depend on the queried names."""
    network, processor = _load_network(directory)
    pixels = processor(images=image.decode(), return_tensors="pt").pixel_values
    grid = network.image_embedder(pixel_values=pixels.to(network.dtype))[0]
    features = grid.flatten(1, 2)
    center_boxes = network.box_predictor(features, grid)[0].float()
    return features, box_convert(center_boxes, "cxcywh", "xyxy").clamp(0, 1)
