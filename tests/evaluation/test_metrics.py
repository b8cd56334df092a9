import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hgivr_core.answers import Question, extract_answer
from hgivr_core.datasets.sample import Sample
from hgivr_core.evaluation.metrics import METRICS, score_answer


def create_votes(count):
    return ["two dogs"] * count + ["cat"] * (10 - count)


@pytest.mark.parametrize(
    ("metric", "references", "answer", "expected"),
    [
        ("accuracy", ["Two"], "2.0", 1),
        ("accuracy", ["2019"], "2018", 0),
        ("accuracy", ["2"], None, 0),
        ("relaxed", ["100"], "105 people", 1),
        ("relaxed", ["100"], "105.1", 0),
        ("relaxed", ["41"], "41%", 1),
        ("relaxed", ["0"], "0.01", 0),
        ("relaxed", ["100"], "100 or 200", 0),
        ("relaxed", ["Pink"], "pink", 1),
        ("rounded", ["1.2"], "1.24", 1),
        ("rounded", ["1.20"], "1.24", 0),
        ("rounded", ["1.20"], "1.204", 1),
        ("accuracy", ["12"], "12 kg", 1),
        ("accuracy", ["12 kg"], "12 lb", 0),
        ("accuracy", ["1/2"], "1/3", 0),
        ("relaxed", ["2.5"], "2.5 million", 1),
        ("relaxed", ["2.5 million"], "2.5 billion", 0),
        ("relaxed", ["INV-0042"], "INV-0043", 0),
        ("rounded", ["3"], "3.4", 0),
        ("anls", ["other", "Coca Cola"], "coca-cola", 8 / 9),
        ("anls", ["abcd"], "abxy", 0),
        *(
            ("vqa", create_votes(count), "2 Dogs", score)
            for count, score in enumerate([0, 0.3, 0.6, 0.9, 1])
        ),
        ("vqa", ["don't"] * 10, "dont", 1),
        ("aokvqa", create_votes(3), "the two dogs", 1),
    ],
)
def test_score_answer_applies_metric(metric, references, answer, expected):
    sample = Sample(
        id="", dataset="", question=Question(text=""), answers=references, metric=metric
    )
    assert score_answer(sample, answer) == pytest.approx(expected)


def test_score_answer_rounds_to_sample_precision():
    sample = Sample(id="", dataset="", question=Question(text=""), answers=["1.2"], precision=2)
    assert (score_answer(sample, "1.24", "rounded"), score_answer(sample, "1.204", "rounded")) == (
        0,
        1,
    )


QUESTIONS = ["How many cups?", "Is it red?", "What is the total?", "Why?", "What is it?"]
ANSWER_FRAGMENTS = [
    "two",
    "None",
    "Yes,",
    "no",
    "1/2",
    "-$40",
    "12 500",
    "kg",
    "is",
    "The answer is",
    ".",
]
ANSWER_FRAGMENTS += ["I don't know", r"\boxed{3}", "<think>", "cups", "the", "1e99", "9" * 40]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.lists(st.sampled_from(ANSWER_FRAGMENTS) | st.text(max_size=6), min_size=1, max_size=5).map(
        " ".join
    ),
    st.sampled_from(QUESTIONS),
    st.sampled_from([1, 10]),
)
def test_score_answer_accepts_response_equal_to_reference(reference, question, annotator_count):
    answers = [reference] * annotator_count
    sample = Sample(id="", dataset="", question=Question(text=question), answers=answers)
    answer = extract_answer(reference, question=question)
    assert {score_answer(sample, answer, metric) for metric in METRICS} == {1}
    assert {score_answer(sample, "an unrelated zebra", metric) for metric in METRICS} == {0}
