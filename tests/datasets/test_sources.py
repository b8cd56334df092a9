import pytest

from hgivr_core import InputError


@pytest.mark.parametrize("name", ["test.csv", "quiz_test2.csv", "MyTest.csv", "test/quiz.csv"])
def test_split_accepts_whole_word(load_csv, name):
    assert len(load_csv({"answer": "x"}, name=name, split="test").sample_rows) == 1


@pytest.mark.parametrize("name", ["latest.csv", "testmini.csv", "contest/a.csv", "test/train.csv"])
def test_split_rejects_other_names(load_csv, name):
    with pytest.raises(InputError, match="no column called split"):
        load_csv({"answer": "x"}, name=name, split="test")
