import pytest

from hgivr_core import InputError
from hgivr_core.datasets import load_dataset
from tests.datasets.helpers import (
    BASE_ROW,
    get_answers,
    get_samples,
    load_summaries,
    write_jsonl,
    write_text,
)


@pytest.mark.usefixtures("image_paths")
def test_columns_apply_user_mapping(tmp_path):
    path = write_text(tmp_path / "set.csv", "Bild,Frage,Wahl,Nr\npics/a.png,Was?,eins|zwei,1\n")
    columns = {"media": "Bild", "question": "Frage", "choices": "Wahl", "answer_index": "Nr"}
    assert load_summaries(path, columns=columns) == [("Was?", ("eins", "zwei"), ("zwei",), 40)]
    with pytest.raises(InputError, match="--column question=NAME"):
        load_summaries(path)


@pytest.mark.parametrize(
    "headings",
    [
        ("Answer 1", "Answer 2"),
        ("First choice", "Second choice"),
        ("Alternative I", "Alternative II"),
    ],
)
def test_columns_reject_unread_choices(load_csv, headings):
    row = dict(zip(headings, ("tea", "milk"), strict=True)) | {"correct": "milk"}
    keys = ",".join(heading.lower().replace(" ", "_") for heading in headings)
    with pytest.raises(InputError, match=f"--column choices={keys},"):
        load_csv(row)
    for mapping, expected in ((keys, ("tea", "milk")), ("", ())):
        [sample] = get_samples(load_csv(row, columns={"choices": mapping}))
        assert (sample.question.choices, sample.answers) == (expected, ("milk",))


def test_columns_map_one_based_position(load_csv):
    row = {"option_1": "tea", "option_2": "milk", "correct": "1"}
    with pytest.raises(InputError, match="answer_number=NAME"):
        load_csv(row)
    assert get_answers(load_csv(row, columns={"answer_number": "correct"})) == [("tea",)]
    with pytest.raises(InputError, match="position 0; count from 1"):
        load_csv(row | {"correct": "0"}, columns={"answer_number": "correct"})


def test_columns_are_chosen_once(load_csv, tmp_path):
    rows = [{"label": "fruit"}, {"answer": "pear", "label": "fruit"}]
    with pytest.raises(InputError, match="line 2: it has no answer in column answer"):
        load_csv(*rows)
    path = write_jsonl(tmp_path / "set.jsonl", [BASE_ROW | row for row in rows])
    with pytest.raises(InputError, match="line 1: it has no answer in column answer"):
        load_dataset(path)
    assert load_csv(rows[1]).notices == ("columns not read: label",)


def test_columns_allow_image_or_video(load_csv):
    dataset = load_csv({"answer": "x"}, {"image": "", "video": "b.mp4", "answer": "x"})
    assert [sample_row.files[0].name for sample_row in dataset.sample_rows] == ["a.png", "b.mp4"]


def test_columns_report_missing_question(tmp_path):
    with pytest.raises(InputError, match="no column called question, only image, frage"):
        load_dataset(write_jsonl(tmp_path / "set.jsonl", [{"image": "a.png", "Frage": "Was?"}]))


def test_answer_type_column_overrides_default(load_csv):
    rows = [{"answer": "1", "answer_type": value} for value in ("Yes/No", "", "integer")]
    dataset = load_csv(*rows, {"choices": "x|y", "answer": "x"}, answer_type="long")
    answer_types = [sample.question.answer_type for sample in get_samples(dataset)]
    assert answer_types == ["yes-no", "long", "long", "auto"]
    assert get_answers(dataset)[:2] == [("yes",), ("1",)]
    assert "answer_type values not used: integer" in dataset.notices[0]


def test_answer_type_column_does_not_select_vqa_layout(load_csv):
    [sample] = get_samples(load_csv({"question_id": 1, "answers": "x|y", "answer_type": "short"}))
    assert (sample.metric, sample.question.answer_type) == ("accuracy", "short")
