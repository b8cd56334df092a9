"""Writers of small dataset files."""

import json

import pyarrow as pa
from PIL import Image
from pyarrow import parquet

from hgivr_core.datasets import Reading, load_dataset, select_samples

BASE_ROW = {"image": "a.png", "question": "What?"}


def write_image(path, width=40):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (width, 30), "teal").save(path)
    return path


def write_text(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def write_jsonl(path, rows):
    return write_text(path, "".join(f"{json.dumps(row)}\n" for row in rows))


def write_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(rows), path)
    return path


def get_samples(dataset):
    return [sample_row.sample for sample_row in dataset.sample_rows]


def get_answers(dataset):
    return [sample.answers for sample in get_samples(dataset)]


def load_summaries(source, **options):
    """Return the question, choices, answers and first image's width of each sample."""
    return [
        (
            resolved_sample.sample.question.text,
            resolved_sample.sample.question.choices,
            resolved_sample.sample.answers,
            resolved_sample.load_media().images[0].width,
        )
        for resolved_sample in select_samples([load_dataset(source, Reading(**options))])
    ]


def load_row(tmp_path, reading=None, **cells):
    row = {"image": "pics/a.png", "question": "Which one?", "answer": "B"} | cells
    return load_dataset(
        write_jsonl(tmp_path / "set.jsonl", [row]), reading or Reading()
    ).sample_rows[0]
