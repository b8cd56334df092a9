"""Measures the evaluation runner's CPU time and memory, with a model that takes no time."""

import json
import tempfile
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import typer
from PIL import Image

from benchmarks.measurement import get_peak_memory_bytes, run_in_subprocess
from hgivr_core.evaluation import evaluate, load_report
from hgivr_core.messages import ModelRequest, ModelResponse
from hgivr_core.models.base import Abilities, CompletedResponse, Model, ModelSession, ModelUpdates


class InstantModel(Model):
    """Responds "B" to every request, immediately."""

    name = "instant"
    abilities = Abilities()

    def generate(self, requests: Sequence[ModelRequest], session: ModelSession) -> ModelUpdates:
        for index in range(len(requests)):
            yield CompletedResponse(index, ModelResponse(content="B"))


def main(sizes: list[int] = [1000, 10_000]) -> None:  # noqa: B006 - Typer reads the default
    """Print a Markdown table with a row for each dataset size."""
    print("|Questions|Run|Resume with nothing to do|Report|Memory added|\n|---|---|---|---|---|")
    for question_count in sizes:
        print(run_in_subprocess(_measure_evaluation, question_count), flush=True)


def _measure_evaluation(question_count: int) -> str:
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        _write_dataset(directory, question_count)
        initial_peak_bytes = get_peak_memory_bytes()
        cpu_times = [time.process_time()]
        for _ in ("run", "resume"):
            evaluate(directory, directory / "out", model=InstantModel())
            cpu_times.append(time.process_time())
        load_report(directory / "out")
        cpu_times.append(time.process_time())
    durations = "|".join(f"{end - start:.1f} s" for start, end in pairwise(cpu_times))
    added_bytes = get_peak_memory_bytes() - initial_peak_bytes
    return f"|{question_count:,}|{durations}|{added_bytes / 1e6:.0f} MB|"


def _write_dataset(directory: Path, question_count: int) -> None:
    with (directory / "items.jsonl").open("w") as file:
        for index in range(question_count):
            color = (index % 256, index // 256 % 256, 0)
            Image.new("RGB", (64, 48), color).save(directory / f"{index}.png")
            row = {"media": f"{index}.png", "question": f"What is {index}?", "choices": ["x", "y"]}
            print(json.dumps(row | {"answer": "y"}), file=file)


if __name__ == "__main__":
    typer.run(main)
