"""Images as encoded bytes, so that a model, a server and a trace all get the same pixels."""

import hashlib
import io
import math
from base64 import b64encode
from typing import Literal, Self

from PIL import Image, ImageOps
from pydantic import Field, model_validator

from hgivr_core.utils.frozen_model import FrozenModel

MAX_SIDE = 4096
# Some image processors reject a higher aspect ratio, and the others distort the image.
MAX_ASPECT = 8
# Charts and screenshots have few colors and are encoded as PNG; photographs as JPEG.
MAX_GRAPHIC_COLORS = 8192

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the image's width and height."""


def _hash_content(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


class EncodedImage(FrozenModel):
    """An upright RGB image without metadata. `id` is the hash of `data`."""

    id: str
    mime: Literal["image/png", "image/jpeg"]
    width: int = Field(gt=0, le=MAX_SIDE)
    height: int = Field(gt=0, le=MAX_SIDE)
    data: bytes = Field(repr=False)

    @model_validator(mode="after")
    def _validate_data(self) -> Self:
        # Caches are keyed by id, so a trace must not be able to reuse another image's id.
        if self.id != _hash_content(self.data):
            raise ValueError("image data does not match its hash")
        try:
            size = Image.open(io.BytesIO(self.data), formats=["PNG", "JPEG"]).size
        except (OSError, Image.DecompressionBombError):
            size = None
        if size != (self.width, self.height):
            raise ValueError(f"image data is not a PNG or JPEG of {self.width}x{self.height}")
        return self

    @classmethod
    def from_pil(cls, image: Image.Image, max_side: int = MAX_SIDE) -> Self:
        """Encode an upright RGB `image`, downscaled to `max_side` and padded to `MAX_ASPECT`."""
        image = _pad_image(_downscale_image(image, max_side))
        image.info = {}
        buffer = io.BytesIO()
        has_few_colors = image.getcolors(MAX_GRAPHIC_COLORS) is not None
        if has_few_colors:
            image.save(buffer, "PNG", compress_level=3)
        else:
            image.save(buffer, "JPEG", quality=95, subsampling=0)
        data = buffer.getvalue()
        return cls(
            id=_hash_content(data),
            mime="image/png" if has_few_colors else "image/jpeg",
            width=image.width,
            height=image.height,
            data=data,
        )

    @property
    def has_many_colors(self) -> bool:
        """Whether the image had more than `MAX_GRAPHIC_COLORS` colors when it was encoded."""
        return self.mime == "image/jpeg"

    def decode(self) -> Image.Image:
        """Return the pixels as a PIL image."""
        return Image.open(io.BytesIO(self.data), formats=["PNG", "JPEG"]).convert("RGB")

    def to_base64(self) -> str:
        """Return `data` in Base64."""
        return b64encode(self.data).decode()

    def to_data_url(self) -> str:
        """Return `data` as a data URL."""
        return f"data:{self.mime};base64,{self.to_base64()}"

    def downscale(self, max_side: int) -> "EncodedImage":
        """Return the image with its longer side at most `max_side` pixels."""
        if max(self.width, self.height) <= max_side:
            return self
        return EncodedImage.from_pil(self.decode(), max_side)

    def crop(self, box: Box) -> "EncodedImage":
        """Return the region `box`, which is at least one pixel wide and high."""
        left = min(round(box[0] * self.width), self.width - 1)
        top = min(round(box[1] * self.height), self.height - 1)
        right = max(round(box[2] * self.width), left + 1)
        bottom = max(round(box[3] * self.height), top + 1)
        return EncodedImage.from_pil(self.decode().crop((left, top, right, bottom)))


def _downscale_image(image: Image.Image, max_side: int) -> Image.Image:
    scale = min(max_side / max(image.size), 1)
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2.0)


def _pad_image(image: Image.Image) -> Image.Image:
    min_side = math.ceil(max(image.size) / MAX_ASPECT)
    if min(image.size) >= min_side:
        return image
    size = (max(image.width, min_side), max(image.height, min_side))
    return ImageOps.pad(image, size, color=tuple(image.crop((0, 0, 1, 1)).tobytes()))
