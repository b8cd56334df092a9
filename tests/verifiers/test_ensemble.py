import pytest

from hgivr_core.verifiers import GraderVerifier, RuleVerifier, Step, VerifierEnsemble
from tests.scripted_model import (
    ScriptedModel,
    run_operation,
)


@pytest.mark.parametrize(
    ("text", "grade", "expected_score"),
    [
        ("A dog runs.", "good", 1),
        ("A dog runs.", "poor", 0),
        ("", "good", 0.75),
        ("A dog runs.", "?", None),
    ],
)
def test_verify_step_combines_any_verifiers_by_weight(text, grade, expected_score):
    ensemble = VerifierEnsemble([(GraderVerifier(), 3), (RuleVerifier(), 1)], threshold=0.6)
    event, _ = run_operation(
        lambda run: ensemble.verify_step(run, Step(text)), ScriptedModel(grade=grade)
    )
    assert [verdict.source for verdict in event.verdicts] == ["grader", "rules"]
    assert event.score == expected_score


def test_verify_step_skips_verifier_with_zero_weight():
    ensemble = VerifierEnsemble([(GraderVerifier(), 0), (RuleVerifier(), 1)], threshold=0.6)
    model = ScriptedModel(grade="good")
    event, _ = run_operation(lambda run: ensemble.verify_step(run, Step("A dog runs.")), model)
    assert (len(event.verdicts), model.requests) == (1, [])
