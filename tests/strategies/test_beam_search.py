import pytest

from hgivr_core.trace.events import (
    ScoreEvent,
)
from tests.scripted_model import (
    ScriptedModel,
    likely,
    run_strategy,
)


def test_beam_search_sums_scores_and_prunes():
    first_steps = [
        likely(f"Start {name}.", score)
        for name, score in zip("wxyz", (-1, -2, -3, -4), strict=True)
    ]
    second_steps = [
        likely(f"Then {name}.", score) for name, score in zip("pqrs", (-5, -6, -1, -9), strict=True)
    ]
    model = ScriptedModel(step=first_steps + second_steps, answer="B")
    result = run_strategy(model, "beam-search", max_steps=2)
    levels = [
        [(candidate.text, candidate.score) for candidate in event.candidates if candidate.kept]
        for event in result.trace.get_events(ScoreEvent)
    ]
    assert levels == [[("Start w.", -1), ("Start x.", -2)], [("Then p.", -6), ("Then r.", -3)]]
    assert "Start x. Then r." in model.asked("answer")[0].text
    assert [len(batch) for batch in model.batches] == [4, 4, 1]


def test_beam_search_sums_log_grades_with_floor():
    model = ScriptedModel(step=["One way.", "Other way."], grade=["bad", "fair"], answer="A")
    result = run_strategy(model, "beam-search", max_steps=1, width=1, scoring="verifier")
    scores = [candidate.score for candidate in result.trace.get_events(ScoreEvent)[0].candidates]
    assert scores == pytest.approx([-4.605, -0.693], abs=0.001)
