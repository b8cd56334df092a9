import pytest

from hgivr_core.heuristics.objects import parse_presence_question


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is there a cup in the image?", "cup"),
        ("Are there any dogs?", "dogs"),
        ("Do you see a dining table in the second photo?", "dining table"),
        ("Is there a red cup?", None),
        ("Is there a red cup left of the plate?", None),
        ("Is there a cup on the left?", None),
        ("Is there a man riding?", None),
        ("Is there no cup?", None),
        ("Are there two cups?", None),
        ("Is there more than one cup?", None),
        ("Is there a cup in both images?", None),
    ],
)
def test_parse_presence_question_requires_whole_question(question, expected):
    assert parse_presence_question(question) == expected
