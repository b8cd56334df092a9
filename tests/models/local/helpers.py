"""Requests and images for the tests of local models."""

from PIL import Image

from hgivr_core.media import EncodedImage
from hgivr_core.messages import ImageReference, ModelRequest
from hgivr_core.models.base import CompletedResponse, ModelSession

IMAGES = [
    EncodedImage.from_pil(
        Image.effect_mandelbrot(size, (-2, -1, 1, 1), 20).convert("RGB").rotate(angle)
    )
    for size, angle in (((112, 84), 0), ((112, 84), 180), ((56, 140), 0))
]


def create_session():
    return ModelSession({image.id: image for image in IMAGES})


def create_view(index):
    return ImageReference(picture=IMAGES[index].id, caption=f"No. {index}:")


def create_request(text, *image_indexes, **fields):
    views = tuple(map(create_view, image_indexes))
    return ModelRequest.from_prompt("test", text, views=views, **{"max_tokens": 14} | fields)


def get_responses(model, requests, session=None):
    updates = model.generate(requests, session or create_session())
    completed = [update for update in updates if isinstance(update, CompletedResponse)]
    return [update.response for update in sorted(completed, key=lambda update: update.index)]
