"""Compares the fast kernels with fp32 in accuracy and agreement, and measures peak memory."""

import json
import os
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer

from benchmarks.measurement import get_peak_memory_bytes, run_in_subprocess
from hgivr_core import load_model, run
from hgivr_core.answers import Question

Row = dict[str, Any]
Answers = list[str | None]
ANSWER_TYPE_GROUPS = {"option choices": {"choice", "yes-no"}, "open answers": {"number", "short"}}


def main(
    directories: Annotated[list[Path], typer.Argument(help="Each must hold an items.jsonl.")],
    count: int = 200,
    detail: str = "low",
    reference_path: Annotated[
        Path | None, typer.Option("--reference", help="Cache the slow fp32 answers in this file.")
    ] = None,
) -> None:
    """Answer `count` questions with each set of kernels, and print the comparison."""
    rows = _interleave_datasets(directories)[:count]
    reference_answers = _get_reference_answers(rows, detail, reference_path)
    fast_answers, peak_bytes = run_in_subprocess(_answer_questions, rows, detail, kernels="")
    questions = [Question.from_input(row["question"], row.get("choices"), None) for row in rows]
    for name, answers in (("fp32", reference_answers), ("fast", fast_answers)):
        accuracy = fmean(
            answer is not None
            and question.get_answer_key(answer) == question.get_answer_key(row["answer"])
            for answer, question, row in zip(answers, questions, rows, strict=True)
        )
        print(f"{name}: {accuracy:.1%} correct of {len(rows)}")
    for label, answer_types in ANSWER_TYPE_GROUPS.items():
        matches = [
            expected == actual
            for expected, actual, question in zip(
                reference_answers, fast_answers, questions, strict=True
            )
            if question.resolved_type in answer_types
        ]
        print(f"{label} the same: {sum(matches)} of {len(matches)}")
    print(f"peak memory: {peak_bytes / 1e9:.2f} GB")


def _interleave_datasets(directories: list[Path]) -> list[Row]:
    """Return one row for each image, taken from each of `directories` in turn."""
    datasets = []
    for directory in directories:
        rows = map(json.loads, (directory / "items.jsonl").read_text().splitlines())
        rows_by_media = {row["media"]: row | {"media": directory / row["media"]} for row in rows}
        datasets.append(rows_by_media.values())
    return [row for row in chain.from_iterable(zip_longest(*datasets)) if row]


def _get_reference_answers(rows: list[Row], detail: str, cache_path: Path | None) -> Answers:
    cache_key = [detail, *(row["id"] for row in rows)]
    cached = json.loads(cache_path.read_text()) if cache_path and cache_path.exists() else {}
    if cached.get("ids") == cache_key:
        return list(cached["answers"])
    answers, _ = run_in_subprocess(_answer_questions, rows, detail, kernels="stock")
    if cache_path:
        cache_path.write_text(json.dumps({"ids": cache_key, "answers": answers}))
    return answers


def _answer_questions(rows: list[Row], detail: str, kernels: str) -> tuple[Answers, int]:
    """Return the direct answer to each of `rows`, and the peak memory in bytes."""
    os.environ["HGIVR_KERNELS"] = kernels
    model = load_model()
    answers = [
        run(
            row["media"],
            row["question"],
            choices=row.get("choices"),
            context=row.get("context"),
            strategy="direct",
            model=model,
            detail=detail,
        ).answer
        for row in rows
    ]
    return answers, get_peak_memory_bytes()


if __name__ == "__main__":
    typer.run(main)
