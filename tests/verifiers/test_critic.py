import pytest

from hgivr_core.trace.events import (
    VerificationEvent,
)
from tests.scripted_model import (
    likely,
    yes,
)
from tests.verifiers.helpers import (
    CHART,
    get_verdict,
    verify_answer,
)


def test_critic_abstains_on_open_answer_that_only_exceeds_control():
    def score_answer(request):
        return yes(0.05 if "submarine" in request.text else 0.6)

    result = verify_answer(CHART, "Which dish is best?", likely("Soup", -2), critic=score_answer)
    assert result.stop_reason == "unverified"


@pytest.mark.parametrize(("preferred_value", "expected"), [("7.8", True), ("2.2", False)])
def test_critic_compares_answer_with_other_printed_values(preferred_value, expected):
    def score_answer(request):
        return yes(0.95 if preferred_value in request.text else 0.5)

    result = verify_answer(CHART, "How much did the drinks cost?", "7.80", critic=score_answer)
    assert get_verdict(result.trace.get_events(VerificationEvent)[-1], "critic").passed is expected
