"""Validation of a typed question."""

import pytest

from hgivr_core import InputError
from hgivr_core.answers import Question


@pytest.mark.parametrize(
    ("answer_type", "choices"), [("essay", None), ("choice", None), ("number", ["1", "2"])]
)
def test_question_refuses_unusable_answer_type(answer_type, choices):
    with pytest.raises(InputError, match=answer_type):
        Question.from_input("Which?", choices, None, answer_type)


@pytest.mark.parametrize(
    "typed",
    [["A. cat", "B. dog"], ["(a) cat", "(b) dog"], ["1) cat", "2) dog"], [" cat", "", "dog "]],
)
def test_question_removes_choice_labels(typed):
    assert Question.from_input("Which?", typed, None).choices == ("cat", "dog")


def test_question_replaces_no_break_spaces():
    assert Question.from_input("How\xa0many?", None, None) == Question.from_input(
        "How many?", None, None
    )


def test_question_keeps_initial_in_choice():
    assert Question.from_input("Which?", ["E. coli", "B. subtilis"], None).choices[0] == "E. coli"


@pytest.mark.parametrize(
    ("text", "choices"), [("  ", None), ("Which?", ["cat"]), ("Which?", "cat")]
)
def test_question_refuses_invalid_input(text, choices):
    with pytest.raises(InputError):
        Question.from_input(text, choices, None)
