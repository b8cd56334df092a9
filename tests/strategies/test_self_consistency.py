import pytest

from hgivr_core.trace.events import (
    VoteEvent,
)
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
    scored,
)
from tests.strategies.helpers import create_chain_model


def test_self_consistency_votes_over_one_batch():
    model = create_chain_model("A", "B", "B", "?", "C")
    result = run_strategy(model, "self-consistency")
    assert (result.answer, result.confidence) == ("dog", 0.4)
    assert result.trace.get_events(VoteEvent)[0].tally == {"cat": 1, "dog": 2, "bird": 1}
    assert len(model.batches[0]) == 5


def test_self_consistency_breaks_tie_by_confidence_then_order():
    assert (
        run_strategy(create_chain_model("C", "A"), "self-consistency", samples=2).answer == "bird"
    )
    model = ScriptedModel(reason="Hm.", answer=[scored(0.5, 0.3, 0.2), scored(0.05, 0.9, 0.05)])
    assert run_strategy(model, "self-consistency", samples=2).answer == "dog"


@pytest.mark.parametrize(("weighted", "winner"), [(False, "cat"), (True, "dog")])
def test_self_consistency_weighted_vote_overturns_majority(weighted, winner):
    uncertain = scored(0.4, 0.3, 0.3)
    model = ScriptedModel(reason="Hm.", answer=[uncertain, uncertain, scored(0.01, 0.98, 0.01)])
    assert run_strategy(model, "self-consistency", samples=3, weighted=weighted).answer == winner


def test_self_consistency_stops_early_only_with_stable_majority():
    result = run_strategy(create_chain_model("A"), "self-consistency", early_stop=True)
    assert (result.calls, result.stop_reason) == (3, "lead is safe")
    assert (
        run_strategy(
            create_chain_model("A", "B", "A", "B", "A"), "self-consistency", early_stop=True
        ).calls
        == 5
    )
