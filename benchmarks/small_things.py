"""Generates a dataset of large images, each with one small target among many distractors."""

import json
import random
from pathlib import Path
from typing import Annotated, Any

import typer
from PIL import Image, ImageDraw, ImageOps

from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY

IMAGE_SIZE = (4096, 3072)
TARGET_SIZE = 150
DISTRACTOR_COUNT = 90
COLORS = {"red": "#d62020", "blue": "#1f5fe0", "yellow": "#ffd500", "purple": "#8a2be2"}
BACKGROUND_COLORS = ("#7fae6a", "#d8c79a", "#b9c4cc")


def main(
    output_directory: Annotated[Path, typer.Argument(help="Write items.jsonl and images here.")],
    count: int = 20,
    seed: int = 0,
) -> None:
    """Write `count` questions, which alternate between a sign and a framed cat."""
    output_directory.mkdir(parents=True, exist_ok=True)
    lines = []
    for index in range(count):
        rng = random.Random(f"{seed}/{index}")
        image = _draw_distractors(rng)
        x, y = (rng.randrange(TARGET_SIZE, side - 2 * TARGET_SIZE) for side in IMAGE_SIZE)
        draw_target = _draw_sign if index % 2 == 0 else _draw_framed_cat
        fields = draw_target(image, x, y, rng)
        image.save(output_directory / f"{index}.png")
        lines.append(json.dumps({"id": index, "media": f"{index}.png", **fields}))
    (output_directory / "items.jsonl").write_text("\n".join(lines) + "\n")


def _draw_distractors(rng: random.Random) -> Image.Image:
    image = Image.new("RGB", IMAGE_SIZE, rng.choice(BACKGROUND_COLORS))
    draw = ImageDraw.Draw(image)
    for _ in range(DISTRACTOR_COUNT):
        circle = (*map(rng.randrange, IMAGE_SIZE), rng.randrange(TARGET_SIZE // 3, TARGET_SIZE))
        color = rng.choice(list(COLORS.values()))
        draw.regular_polygon(
            circle, n_sides=rng.choice((3, 4, 40)), rotation=rng.randrange(90), fill=color
        )
    return image


def _draw_sign(image: Image.Image, x: int, y: int, rng: random.Random) -> dict[str, Any]:
    number = str(rng.randrange(1000, 10_000))
    draw = ImageDraw.Draw(image)
    center_x = x + TARGET_SIZE // 2
    draw.line((center_x, y, center_x, y + TARGET_SIZE), fill="#5b3a1e", width=10)
    board = (x, y, x + TARGET_SIZE, y + TARGET_SIZE // 2)
    draw.rectangle(board, fill="white", outline="black", width=5)
    font_size = TARGET_SIZE // 4
    draw.text((center_x, y + font_size), number, fill="black", font_size=font_size, anchor="mm")
    return {"question": "What number is on the sign?", "answer": number, "category": "sign"}


def _draw_framed_cat(image: Image.Image, x: int, y: int, rng: random.Random) -> dict[str, Any]:
    color_name = rng.choice(list(COLORS))
    with Image.open(ASSETS_DIRECTORY / "examples" / "cat.jpg") as photograph:
        cat = ImageOps.fit(photograph, (TARGET_SIZE, TARGET_SIZE))
    image.paste(ImageOps.expand(cat, border=TARGET_SIZE // 8, fill=COLORS[color_name]), (x, y))
    question = "The cat is in a frame of which colour?"
    return {"question": question, "choices": list(COLORS), "answer": color_name, "category": "cat"}


if __name__ == "__main__":
    typer.run(main)
