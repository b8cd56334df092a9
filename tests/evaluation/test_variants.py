import pytest

from hgivr_core import InputError
from hgivr_core.evaluation.variants import parse_variants


def test_parse_variants_expands_sweep():
    variants = parse_variants(["self-consistency:samples=3|5,detail=low"])
    assert [(variant.name, variant.options["samples"], variant.detail) for variant in variants] == [
        ("self-consistency:samples=3,detail=low", 3, "low"),
        ("self-consistency:samples=5,detail=low", 5, "low"),
    ]


def test_parse_variants_keeps_commas_in_value():
    [variant] = parse_variants(["verify-revise:weights=1,0,2,0"])
    assert variant.options["weights"] == [1, 0, 2, 0]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("hgivr:describe", "describe has no value"),
        ("hgivr:fault=tool", "Unknown fault for strategy 'hgivr': tool"),
        ("direct:max_calls=" + "|".join(map(str, range(1, 202))), "over 200"),
    ],
    ids=["no value", "fault of another strategy", "too many"],
)
def test_parse_variants_rejects_invalid_spec(spec, message):
    with pytest.raises(InputError, match=message):
        parse_variants([spec])
