"""Converts any PIL image to upright, opaque, 8-bit sRGB."""

import io
import math
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageFilter

from hgivr_core.media.intensity import convert_to_8_bit

# White, black and gray, in order of preference.
BACKGROUND_LEVELS = (255, 0, 128)
MIN_CONTRAST = 60
# A few low-contrast pixels must not rule out a white background.
LOW_CONTRAST_TOLERANCE = 0.03
THUMBNAIL_SIDE = 768
# ImageOps.exif_transpose also rewrites the EXIF tags, and fails if one has the wrong type.
TRANSPOSE_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def convert_to_upright_rgb(image: Image.Image) -> Image.Image:
    """Return `image` in mode RGB, with its EXIF orientation and its color profile applied."""
    image.load()  # Loading a TIFF applies its orientation and removes the tag.
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if orientation in TRANSPOSE_BY_ORIENTATION:
        image = image.transpose(TRANSPOSE_BY_ORIENTATION[orientation])
    if image.mode.startswith(("I", "F")):
        image = convert_to_8_bit(image)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode not in {mode, "CMYK"}:
        image = image.convert(mode)
    if profile := image.info.get("icc_profile"):
        # Image viewers ignore a damaged profile too.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode)
            image = converted or image
    return _flatten_transparency(image) if mode == "RGBA" else image.convert(mode)


def _flatten_transparency(image: Image.Image) -> Image.Image:
    """Composite `image` on the background level that contrasts best with its outlines."""
    thumbnail = image.reduce(math.ceil(max(image.size) / THUMBNAIL_SIDE))
    alpha = thumbnail.getchannel("A")
    is_visible = np.asarray(alpha) >= max(int(np.asarray(alpha).max()) // 2, 1)
    is_near_transparency = np.asarray(alpha.filter(ImageFilter.MinFilter(5))) < 250
    outline = np.asarray(thumbnail.convert("L"), dtype=int)[is_visible & is_near_transparency]

    def measure_low_contrast(level: int) -> float:
        fraction = float((abs(outline - level) < MIN_CONTRAST).mean()) if outline.size else 0.0
        return max(fraction, LOW_CONTRAST_TOLERANCE)

    level = min(BACKGROUND_LEVELS, key=measure_low_contrast)
    background = Image.new("RGB", image.size, (level, level, level))
    background.paste(image, mask=image.getchannel("A"))
    return background
