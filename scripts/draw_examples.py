"""Draws the examples that are not photographs: `python scripts/draw_examples.py`."""

import math

import av
from PIL import Image, ImageDraw

from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY

EXAMPLES_DIRECTORY = ASSETS_DIRECTORY / "examples"
TEXT_COLOR = "#1a2230"
BLUE = "#2b7bd6"
FRAME_RATE = 15
FRAME_COUNT = 60


def draw_chart() -> Image.Image:
    """Draw a horizontal bar chart with printed values."""
    image = Image.new("RGB", (720, 480), "white")
    draw = ImageDraw.Draw(image)
    draw.text((36, 26), "Books borrowed per day", fill=TEXT_COLOR, font_size=32)
    loans = {"Monday": 47, "Tuesday": 83, "Wednesday": 29, "Thursday": 68, "Friday": 56}
    for row, (day, count) in enumerate(loans.items()):
        top, right = 100 + 72 * row, 190 + 5 * count
        draw.text((174, top + 24), day, fill=TEXT_COLOR, font_size=24, anchor="rm")
        draw.rectangle((190, top, right, top + 48), fill=BLUE)
        draw.text((right + 12, top + 24), str(count), fill=TEXT_COLOR, font_size=26, anchor="lm")
    return image


def draw_shapes() -> Image.Image:
    """Draw five circles, three squares and a triangle."""
    image = Image.new("RGB", (512, 384), "#f7f4ec")
    draw = ImageDraw.Draw(image)
    for center in ((80, 80), (300, 70), (430, 190), (190, 200), (330, 310)):
        draw.circle(center, 38, fill="#d5402b")
    for center in ((190, 75), (75, 290), (310, 190)):
        draw.regular_polygon((center, 48), 4, fill=BLUE)
    draw.regular_polygon(((200, 320), 44), 3, fill="#1f9d63")
    return image


def draw_sailing_frame(progress: float) -> Image.Image:
    """Draw the frame at `progress`, from 0 to 1. It is supersampled for antialiasing."""
    image = Image.new("RGB", (1024, 640), "#bfe3fa")
    draw = ImageDraw.Draw(image)
    draw.circle((860, 110), 62, fill="#ffd23f")
    for x, y in ((170, 110), (230, 90), (290, 115)):
        draw.circle((x + 60 * progress, y), 44, fill="white")
    draw.rectangle((0, 420, 1024, 640), fill="#1f6fb5")
    for row, y in enumerate(range(470, 640, 48)):
        for x in range(-120, 1024, 150):
            left = x + 70 * (row % 2) + 50 * progress
            draw.arc((left, y - 14, left + 70, y + 14), 20, 160, fill="#8cc4f0", width=5)
    boat_x = 190 + 620 * progress
    boat_y = 440 + 6 * math.sin(progress * 14)

    def translate_points(*offsets: tuple[int, int]) -> list[tuple[float, float]]:
        return [(boat_x + dx, boat_y + dy) for dx, dy in offsets]

    draw.polygon(translate_points((-150, -20), (160, -20), (105, 45), (-115, 45)), fill="#b5352a")
    draw.line(translate_points((0, -20), (0, -300)), fill="#5b3a1e", width=10)
    draw.polygon(translate_points((-10, -290), (-10, -40), (-140, -40)), fill="white")
    draw.polygon(translate_points((10, -260), (10, -40), (135, -40)), fill="#fff3d6")
    return image.reduce(2)


def main() -> None:
    """Overwrite the drawn examples in `EXAMPLES_DIRECTORY`."""
    draw_chart().save(EXAMPLES_DIRECTORY / "chart.png", optimize=True)
    draw_shapes().save(EXAMPLES_DIRECTORY / "shapes.png", optimize=True)
    with av.open(str(EXAMPLES_DIRECTORY / "sailing.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=FRAME_RATE)
        stream.codec_context.width, stream.codec_context.height = draw_sailing_frame(0).size
        for index in range(FRAME_COUNT):
            image = draw_sailing_frame(index / (FRAME_COUNT - 1))
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())


if __name__ == "__main__":
    main()
