import pytest

from hgivr_core.trace.events import (
    NoticeEvent,
    ScoreEvent,
)
from tests.scripted_model import (
    ScriptedModel,
    likely,
    run_strategy,
)
from tests.strategies.helpers import create_chain_model


@pytest.mark.parametrize(("pick", "winner"), [("chain", "cat"), ("answer", "dog")])
def test_best_of_n_picks_by_chain_or_mean_score(pick, winner):
    responses = [likely("Answer: A", -0.1), likely("Answer: A", -3), likely("Answer: B", -0.5)]
    assert (
        run_strategy(ScriptedModel(reason=responses), "best-of-n", samples=3, pick=pick).answer
        == winner
    )


def test_best_of_n_never_keeps_a_chain_without_an_answer():
    model = ScriptedModel(reason=[likely("Hm.", -0.1), likely("Answer: B", -2)], answer="None")
    assert run_strategy(model, "best-of-n", samples=2).answer == "dog"


def test_best_of_n_falls_back_to_grader_without_logprobs():
    grader = ScriptedModel(grade=["poor", "Excellent.", "good"])
    result = run_strategy(
        create_chain_model("A", "B", "C"), "best-of-n", samples=3, verifier=grader
    )
    assert [candidate.score for candidate in result.trace.get_events(ScoreEvent)[0].candidates] == [
        0.25,
        1,
        0.75,
    ]
    assert result.answer == "dog"
    assert all(request.views for request in grader.requests)
    assert result.trace.get_events(ScoreEvent)[0].code == "grade"
    notices = result.trace.get_events(NoticeEvent)
    assert any(
        notice.code == "no_logprobs" and "verifier scores" in notice.text for notice in notices
    )
