import pytest

from hgivr_core import InputError
from hgivr_core.answers import Question
from hgivr_core.datasets import Reading, load_dataset
from hgivr_core.datasets.cells import get_spellings, parse_integer, parse_window
from tests.datasets.helpers import get_answers, load_row


@pytest.mark.parametrize(
    ("cells", "answers"),
    [
        ({"answer": "1,2"}, ("1,2", "1.2")),
        ({"answer": False}, ("False", "no")),
        ({"answer": 0.00001}, ("0.00001",)),
        (
            {"answers": "dog", "truth": "cat", "reading": Reading(columns={"answer": "truth"})},
            ("cat",),
        ),
        ({"split": "Test ", "reading": Reading(split="test")}, ("B",)),
    ],
)
def test_known_answer_has_equivalent_spellings(tmp_path, cells, answers):
    assert load_row(tmp_path, **cells).sample.answers == answers


@pytest.mark.parametrize("answer", ["1.20", "02134", "1", "N", "true", "3,5", "[2014, 2016]"])
@pytest.mark.parametrize("question", ["Is it 1?", "How many?", "Which?"])
def test_known_answer_stays_as_written(load_csv, question, answer):
    assert get_answers(load_csv({"question": question, "answer": answer}))[0][0] == answer


def test_known_answer_keeps_json_decimals(tmp_path):
    path = tmp_path / "set.json"
    path.write_text('[{"image": "a.png", "question": "How far?", "answer": 1.20}]')
    assert get_answers(load_dataset(path)) == [("1.20",)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("2", 2), ("2.0", 2), ("2,0", 2), ("02", 2), (2.0, 2), ("0", 0), (" ", None), (None, None)],
)
def test_parse_integer_accepts_exported_integer(cell, expected):
    assert parse_integer(cell, "answer_index") == expected


@pytest.mark.parametrize("cell", ["-1", "1.5", "1,000", "2%", "1k", "1 2", "B", True])
def test_parse_integer_rejects_other_values(cell):
    with pytest.raises(InputError, match=r"answer_index is .*expected an integer"):
        parse_integer(cell, "answer_index")


@pytest.mark.parametrize(
    ("end", "decimal_comma", "expected"),
    [("1,5", False, 1.5), ("1,500", True, 1.5), ("1,500", False, 1500), ("05", False, 5)],
)
def test_parse_window_follows_locale(end, decimal_comma, expected):
    assert parse_window("0", end, decimal_comma=decimal_comma) == (0, expected)


@pytest.mark.parametrize(("start", "end"), [(-1, 2), (2, 2), (3, 2), (0, "inf"), ("nan", 2)])
def test_parse_window_rejects_invalid_range(start, end):
    with pytest.raises(InputError, match="0 <= start < end"):
        parse_window(start, end, decimal_comma=False)


@pytest.mark.parametrize(
    ("cell", "decimal_comma", "expected"),
    [
        ("3,50", True, ("3.50",)),
        ("-1.234,5", True, ("-1234.5",)),
        ("12,345%", True, ("12.345%",)),
        ("1,234.5", True, ("1,234.5",)),
        ("1,2,3", True, ("1,2,3",)),
        ("0,125", False, ("0,125", "0.125")),
        ("1,234", False, ("1,234",)),
    ],
)
def test_get_spellings_converts_decimal_comma(cell, decimal_comma, expected):
    assert get_spellings(cell, Question(text="How far?"), decimal_comma=decimal_comma) == expected
