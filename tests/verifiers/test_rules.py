import pytest

from tests.verifiers.helpers import (
    CAT,
    COFFEE,
    get_verdict,
    verify_steps,
)


@pytest.mark.parametrize(
    ("media", "steps", "expected"),
    [
        (COFFEE, ("There is no dog.", "The dog is brown."), False),
        (COFFEE, ("There is no cup on the floor.", "There is a cup."), None),
        ([CAT, COFFEE], ("Image 1 shows no cup.", "Image 2 shows a cup."), None),
        ([CAT, COFFEE], ("Image 2 shows no cup.", "The second image shows a cup."), False),
    ],
)
def test_rules_fail_only_outright_contradiction(media, steps, expected):
    assert get_verdict(verify_steps(media, *steps)[1], "rules").passed is expected
