"""Splits datasets by image into a tuning half and a test half."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

SPLITS = ("tune", "test")


def main(
    directories: Annotated[list[Path], typer.Argument(help="Each must hold an items.jsonl.")],
    output_directory: Annotated[
        Path, typer.Option("--out", help="Write tune/NAME and test/NAME here for each dataset.")
    ],
) -> None:
    """Assign each question to a half by the hash of its image, and copy it there."""
    for directory in directories:
        targets = [output_directory / split / directory.name for split in SPLITS]
        lines_by_target: dict[Path, list[str]] = {target: [] for target in targets}
        for line in (directory / "items.jsonl").read_text().splitlines():
            media_path = json.loads(line)["media"]
            digest = hashlib.sha256((directory / media_path).read_bytes()).digest()
            target = targets[digest[0] % len(targets)]
            (target / media_path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(directory / media_path, target / media_path)
            lines_by_target[target].append(line)
        for target, lines in lines_by_target.items():
            target.mkdir(parents=True, exist_ok=True)
            (target / "items.jsonl").write_text("\n".join(lines) + "\n")
            print(f"{target}: {len(lines)} questions")


if __name__ == "__main__":
    typer.run(main)
