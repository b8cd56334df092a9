import json
import time

import numpy as np
import pytest

from hgivr_core import InputError
from tests.datasets.helpers import get_answers, get_samples, load_row


@pytest.mark.parametrize(
    "cells",
    [
        {"A": "cat", "B": "dog", "x": 12, "y": 40},
        {"Opt A": "cat", "Opt B": "dog"},
        {"choices": [{"label": "A", "value": "cat"}, {"label": "B", "value": "dog"}]},
        {"choices": {"text": ["cat", "dog"], "label": ["A", "B"]}},
    ],
)
def test_choices_accept_columns_and_mappings(tmp_path, cells):
    sample = load_row(tmp_path, **cells).sample
    assert (sample.question.choices, sample.answers) == (("cat", "dog"), ("dog",))


LONG_VALUES = ["it's a long first value, with a comma", 'a "quoted" second value', "c:\\third" * 4]


@pytest.mark.parametrize(
    "serialize",
    [
        str,
        json.dumps,
        lambda values: str(tuple(values)),
        lambda values: str(np.array(values)),
        lambda values: repr(np.array(values, dtype=object)),
        lambda values: str(list(np.array(values))),
    ],
)
def test_lists_parse_serialized_values(load_csv, serialize):
    cell = serialize(LONG_VALUES)
    with_choices, without_choices = get_samples(
        load_csv({"choices": cell, "answer": "B"}, {"answers": cell})
    )
    assert list(with_choices.question.choices) == list(without_choices.answers) == LONG_VALUES


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("[10 20 30]", ["10", "20", "30"]),
        ("[1.20, 1.30]", ["1.20", "1.30"]),
        ("(0, 5), (6, 7)", ["(0, 5)", "(6, 7)"]),
        ("[0, 1), [1, 2]", ["[0, 1)", "[1, 2]"]),
        ("[[1,2],[3,4]]", ["[1,2]", "[3,4]"]),
        ("P(A|B)|P(B|A)", ["P(A|B)", "P(B|A)"]),
        ("|y|;-y;y", ["|y|", "-y", "y"]),
        ("int x;|int y;", ["int x;", "int y;"]),
        ("|cat|dog|", ["cat", "dog"]),
        ("cat|dog|", ["cat", "dog"]),
        ('"Oslo, Norway", "Lima, Peru"', ["Oslo, Norway", "Lima, Peru"]),
        ("A. Oslo, Norway B. Lima, Peru", ["Oslo, Norway", "Lima, Peru"]),
        ("(a) cat (b) dog", ["cat", "dog"]),
        ("John F. Kennedy, Harry S. Truman", ["John F. Kennedy", "Harry S. Truman"]),
        ("4,000, 5,000", ["4,000", "5,000"]),
        ("100,200,300,400", ["100", "200", "300", "400"]),
        ('5", 6"', ['5"', '6"']),
        (r"['$\frac{1}{2}$', '$\theta$']", [r"$\frac{1}{2}$", r"$\theta$"]),
        (r'["\ud83d\ude00", "b"]', ["😀", "b"]),
        ("[['x', 'y']]", ["x", "y"]),
    ],
)
def test_choices_split_cell(load_csv, cell, expected):
    [sample] = get_samples(load_csv({"choices": cell, "answer": "B"}))
    assert (list(sample.question.choices), sample.answers) == (expected, (expected[1],))


@pytest.mark.parametrize(
    "cell",
    [
        "4,000,5,000",
        "1,250,2,750",
        "salt, pepper,oil",
        "a||c",
        "Lyon, France, Nice, France",
        "['a' 'b' ... 'z']",
        "['it''s', 'b']",
    ],
)
def test_choices_reject_ambiguous_cell(load_csv, cell):
    with pytest.raises(InputError, match="line 2: the list"):
        load_csv({"choices": cell, "answer": "A"})


def test_choices_reject_comma_split_if_other_choices_contain_commas(load_csv):
    ambiguous = {"choices": "Oslo, Norway, Lima, Peru", "answer": "B"}
    assert load_csv(ambiguous).notices == (
        'set.csv, line 2: choices "Oslo", "Norway", "Lima", "Peru"; answer "Norway"',
    )
    with pytest.raises(InputError, match=r"line 2: .* ambiguous: .*line 3"):
        load_csv(ambiguous, {"choices": "Cork, Ireland|Bern", "answer": "B"})


@pytest.mark.parametrize(
    "cell",
    ["a" + " " * 50_000 + "b", "['" + "\\'" * 50_000 + "]", "111," * 200 + "x"],
    ids=["spaces", "quotes", "digits"],
)
def test_choices_reject_long_cell_without_backtracking(load_csv, cell):
    start = time.process_time()
    with pytest.raises(InputError, match="line 2"):
        load_csv({"choices": cell, "answer": "A"})
    assert time.process_time() - start < 5


def test_choices_keep_letters_after_empty_value(load_csv):
    assert get_answers(load_csv({"choices": "['x', '', 'y', 'z']", "answer": "C"})) == [("y",)]
