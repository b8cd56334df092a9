import pytest

from hgivr_core.heuristics.fields import compare_values


@pytest.mark.parametrize(
    ("stated", "printed", "expected"),
    [
        ("7.8", "$7.80", True),
        ("7.80", "7,80 €", True),
        ("900k", "900 thousand", True),
        ("8", "$7.80", None),
        ("€7.80", "$7.80", None),
        ("1.2", "1.2 million", None),
        ("2024-03-05", "05/03/2024", None),
        ("7.90", "$7.80", False),
    ],
)
def test_compare_values_abstains_on_rounding_and_units(stated, printed, expected):
    assert compare_values(stated, printed) is expected
