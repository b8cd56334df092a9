from hgivr_core.models.local.sequence import ends_in_loop
from hgivr_core.models.profile import DEFAULT_PROFILE, SMOLVLM_PROFILE


def test_ends_in_loop_applies_smolvlm_threshold_only_to_smolvlm():
    table_rule = [7, *[1, 2] * 9]
    assert ends_in_loop(table_rule, SMOLVLM_PROFILE.sampling)
    assert not ends_in_loop(table_rule[:-1], SMOLVLM_PROFILE.sampling)
    assert not ends_in_loop(table_rule, DEFAULT_PROFILE.sampling)
    assert ends_in_loop([7, *[1, 2] * 64], DEFAULT_PROFILE.sampling)
