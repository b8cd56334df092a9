"""When two answers are equal."""

from hgivr_core.answers import Question, normalize_text, parse_answer
from hgivr_core.answers.numbers import parse_quantity

EQUAL_ANSWERS = [
    ["1/2", "0.5", "½", r"\frac{1}{2}", "0,50"],
    ["1/3"],
    ["1/4"],
    ["1", "One.", "1.0", "1 cup"],
    ["2500000", "2.5 million", "2,500,000", "2.500.000", "2.5e6"],
    [r"2\sqrt{3}", "2√3", r"\sqrt{12}"],
    ["5 kg"],
    ["5 g"],
    ["-5", "−5", "negative five"],
    ["<5"],
    ["02134"],
    ["2134"],
    ["3:45"],
    ["B+"],
    ["B-"],
    ["C++"],
    ["C#"],
    ["INV-001", "inv 001"],
    ["INV-002"],
]


def test_answer_key_groups_equal_answers_only():
    question = Question(text="What is on the cup?")
    keys = [{parse_answer(text, question).key for text in group} for group in EQUAL_ANSWERS]
    assert [len(group) for group in keys] == [1] * len(keys)
    assert len(set.union(*keys)) == len(keys)


def test_answer_key_separates_options_by_punctuation():
    question = Question(text="Which?", choices=("[1, 2)", "(1, 2]"))
    first, second = parse_answer("[1, 2)", question), parse_answer("(1, 2]", question)
    assert (first.text, second.text) == question.choices
    assert not first.matches_any([second])


def test_normalize_text_ignores_only_spelling():
    assert normalize_text("Two.") == normalize_text("2.0") == "2"
    assert (
        normalize_text("The Teddy Bear!") == normalize_text("teddy bear") != normalize_text("teddy")
    )
    assert normalize_text("-5") != normalize_text("5")
    assert normalize_text("1.5") != normalize_text("15")


def test_parse_quantity_does_not_evaluate_power_tower():
    assert parse_quantity("2^{10}").value == 1024
    assert parse_quantity("9^{9^{9^9}}") is None
