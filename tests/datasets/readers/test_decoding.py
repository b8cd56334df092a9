import json

import pytest

from hgivr_core import InputError
from hgivr_core.datasets import Reading, load_dataset
from tests.datasets.helpers import (
    BASE_ROW,
    get_answers,
)


@pytest.mark.parametrize("answer", ["€9.99", "£5", "20°", "é", "½", "~{ab~}", "Да", "猫", "✅"])
@pytest.mark.parametrize("row_count", [1, 6])
def test_decoding_reads_valid_utf8_as_utf8(load_csv, answer, row_count):
    dataset = load_csv(*[{"answer": answer}] * row_count)
    assert (get_answers(dataset), dataset.notices) == ([(answer,)] * row_count, ())


def test_decoding_examines_whole_file(load_csv):
    rows = [{"answer": "cat", "context": "x " * 10_000}] * 20 + [{"answer": "café"}]
    assert get_answers(load_csv(*rows))[-1] == ("café",)


def test_decoding_names_detected_encoding(load_csv):
    [notice] = load_csv({"answer": "Müller"}, file_encoding="cp1252").notices
    assert notice.startswith('set.csv was read as Windows-1252, which gives "Müller"; --encoding')


def test_decoding_uses_explicit_encoding(load_csv):
    dataset = load_csv({"answer": "Нет"}, file_encoding="cp1251", encoding="windows-1251")
    assert get_answers(dataset) == [("Нет",)]


@pytest.mark.parametrize(
    ("encoding", "message"), [("utf-8", "line 2 is not valid utf-8"), ("utf-9", "Unknown encoding")]
)
def test_decoding_rejects_wrong_encoding(load_csv, encoding, message):
    with pytest.raises(InputError, match=message):
        load_csv({"answer": "Нет"}, file_encoding="cp1251", encoding=encoding)


def test_decoding_requires_utf8_json(tmp_path):
    text, path = json.dumps(BASE_ROW | {"answer": "é"}, ensure_ascii=False), tmp_path / "set.jsonl"
    path.write_text(text, "utf-8-sig")
    assert get_answers(load_dataset(path, Reading(encoding="cp1251"))) == [("é",)]
    path.write_text(text, "cp1252")
    with pytest.raises(InputError, match="not UTF-8"):
        load_dataset(path)
