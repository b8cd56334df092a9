"""Combines several images into one, for models that accept a single image."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageOps

from hgivr_core.media.image import EncodedImage

SHEET_SIDE = 1568
CAPTION_HEIGHT = 30


def create_contact_sheet(cells: Sequence[tuple[str, EncodedImage]]) -> EncodedImage:
    """Arrange `cells`, each a caption and an image, in a grid in reading order."""
    column_count = math.ceil(math.sqrt(len(cells)))
    first_image = cells[0][1]
    scale = SHEET_SIDE / column_count / max(first_image.width, first_image.height)
    width, height = round(first_image.width * scale), round(first_image.height * scale)
    row_count = math.ceil(len(cells) / column_count)
    sheet = Image.new("RGB", (column_count * width, row_count * (height + CAPTION_HEIGHT)), "white")
    for index, (caption, image) in enumerate(cells):
        left, top = index % column_count * width, index // column_count * (height + CAPTION_HEIGHT)
        ImageDraw.Draw(sheet).text((left + 4, top + 3), caption, fill="black", font_size=22)
        cell = ImageOps.pad(image.decode(), (width - 4, height), color="white")
        sheet.paste(cell, (left, top + CAPTION_HEIGHT))
    return EncodedImage.from_pil(sheet)
