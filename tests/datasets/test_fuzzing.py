"""Seeded fuzzing: a dataset either gives samples that can run, or raises InputError."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hgivr_core import InputError
from hgivr_core.datasets import load_dataset, select_samples
from hgivr_core.datasets.sample import Sample
from hgivr_core.datasets.schemas import DEFAULT_COLUMNS, SCHEMAS
from hgivr_core.evaluation.metrics import score_answer
from tests.conftest import write_video
from tests.datasets.helpers import write_image, write_jsonl, write_text

SEEDED = settings(derandomize=True, max_examples=300, deadline=None)
FRAGMENTS = [
    *("a.png", "a.mp4", "Which?", "cat|dog", "cat", "B", "1", "1,5", "-", "e99", "inf"),
    *(",", ";", '"', "'", "[", "]", "(", ")", "{", "}", "|", "\\", " ", "\n", "\r", "\0"),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=8).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "bytes", "path", "A", "1"]), values, max_size=2)
    ),
    max_leaves=4,
)
# Derived from the loader's table, so that a renamed column is still fuzzed.
COLUMNS = [columns[0] for columns in DEFAULT_COLUMNS.values() if columns]
VALID_ROW = {"media": "a.mp4", "question": "Which?", "choices": ["cat", "dog"], "answer": "cat"}
VALID_ROW |= {"clip_start": 0.1, "clip_end": 0.3}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzzing")
    write_image(path / "a.png")
    write_video(path / "a.mp4", range(0, 400, 40))
    return path


def assert_runnable_or_rejected(path):
    try:
        resolved_samples = select_samples([load_dataset(path)])
    except InputError:
        return
    for resolved_sample in resolved_samples:
        sample = resolved_sample.sample
        assert Sample.model_validate_json(sample.model_dump_json()) == sample
        assert sample.question.text
        assert all(sample.answers)
        assert not sample.question.choices or set(sample.answers) <= set(sample.question.choices)
        assert 0 <= score_answer(sample, "1.5") <= 1
        media = resolved_sample.load_media()
        assert media.decode_frames(1) if media.video else media.images


def test_load_dataset_reads_window_of_unmodified_row(directory):
    [resolved_sample] = select_samples(
        [load_dataset(write_jsonl(directory / "a.jsonl", [VALID_ROW]))]
    )
    assert resolved_sample.sample.window == (0.1, 0.3)


@SEEDED
@given(st.dictionaries(st.sampled_from(COLUMNS), VALUES, min_size=1, max_size=2), st.booleans())
@example({"clip_start": 5, "clip_end": 6}, False)
@example({"media": "a.png"}, False)
def test_load_dataset_handles_arbitrary_json_values(directory, cells, is_open):
    row = VALID_ROW | ({"choices": None} if is_open else {}) | cells
    assert_runnable_or_rejected(write_jsonl(directory / "set.jsonl", [row]))


@SEEDED
@given(st.sampled_from([schema for schema in SCHEMAS if schema.required_columns]), st.data())
def test_load_dataset_handles_arbitrary_benchmark_values(directory, schema, data):
    columns = [*schema.required_columns, *schema.alternative_columns, "image", "split"]
    cells = data.draw(st.dictionaries(st.sampled_from(columns), VALUES, max_size=3))
    row = dict.fromkeys(schema.required_columns, "1") | VALID_ROW | cells
    assert_runnable_or_rejected(write_jsonl(directory / "set.jsonl", [row]))


@SEEDED
@given(TEXTS, TEXTS, st.sampled_from(",;"))
def test_load_dataset_handles_arbitrary_csv_text(directory, choices, answer, delimiter):
    rows = [("image", "question", "choices", "answer"), ("a.png", "Which?", choices, answer)]
    text = "\n".join(map(delimiter.join, rows))
    assert_runnable_or_rejected(write_text(directory / "set.csv", text))
