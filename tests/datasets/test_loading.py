import json

import pytest

from hgivr_core import InputError
from hgivr_core.datasets import Reading
from tests.datasets.helpers import (
    load_row,
    load_summaries,
    write_jsonl,
    write_text,
)


@pytest.mark.usefixtures("image_paths")
def test_load_dataset_reports_all_invalid_rows(tmp_path):
    row = {"id": 1, "media": "pics/a.png", "question": "What?", "answer": "x"}
    path = write_text(tmp_path / "set.jsonl", f"{json.dumps(row)}\n{{oops\n\n{json.dumps(row)}\n")
    with pytest.raises(InputError, match=r"line 2: it is not JSON.*\n.*line 4: its id.*line 1"):
        load_summaries(path)


@pytest.mark.usefixtures("image_paths")
def test_load_dataset_accepts_non_latin_text(tmp_path):
    row = {"media": "pics/a.png", "question": "这是什么？", "choices": ["猫", "狗"], "answer": "狗"}
    assert load_summaries(write_jsonl(tmp_path / "set.jsonl", [row]))[0][1:3] == (
        ("猫", "狗"),
        ("狗",),
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"Possible answers": "cat|dog"}, "possible_answers, which may be choices"),
        ({"Answer 1": "cat", "Answer 2": "dog"}, "answer_1, answer_2, which may be choices"),
        ({"clip_end": 3}, "a start and an end"),
        ({"clip_start": "0:01", "clip_end": "0:03"}, "both in seconds"),
        ({"question": "Which \ud83d?"}, "unpaired surrogate"),
        ({"reading": Reading(split="dev"), "set": "train"}, "no column called split"),
    ],
)
def test_load_dataset_rejects_ambiguous_row(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        load_row(tmp_path, **cells)
