"""A fork takes its earlier steps from the trace, and continues from the edit."""

from dataclasses import replace

import pytest

from hgivr_core import InputError, Trace, fork
from hgivr_core.engine import Outcome, execute
from hgivr_core.engine.moves import answer, generate_caption, observe
from hgivr_core.forking import create_fork_task
from hgivr_core.media import load_media
from hgivr_core.run_parameters import create_task
from hgivr_core.trace.events import (
    AnswerEvent,
    DescriptionEvent,
    ModelCallEvent,
    ReasoningEvent,
)
from tests.scripted_model import IMAGE, ScriptedModel, run_strategy


def record_trace(media=IMAGE):
    return run_strategy(
        ScriptedModel(describe=["One.", "Two."], answer=["A", "B", "B"]), media=media
    ).trace


def test_fork_replays_earlier_calls_and_continues_from_edit(tmp_path):
    trace, model = record_trace(), ScriptedModel(answer="A")
    trace.save(tmp_path / "t.jsonl")
    result = fork(
        tmp_path / "t.jsonl", trace.get_events(DescriptionEvent)[1].place, "It purrs.", model=model
    )
    assert [call.replayed for call in result.trace.get_events(ModelCallEvent)] == [True] * 4 + [
        False
    ]
    assert "One.\nIt purrs." in model.requests[0].text
    assert (result.answer, result.trace.get_events(DescriptionEvent)[1].original) == ("cat", "Two.")


def test_fork_confirms_edited_answer_without_model_call():
    trace = record_trace()
    result = fork(trace, trace.get_events(AnswerEvent)[1].place, "cat", model=ScriptedModel())
    assert (result.answer, result.stop_reason, result.confidence) == ("cat", "confirmed", None)


@pytest.mark.parametrize("chain_index", range(5))
def test_fork_inside_gather_replays_calls_of_other_branches(chain_index):
    trace = run_strategy(ScriptedModel(default="Answer: B"), "self-consistency").trace
    answers, model = trace.get_events(AnswerEvent), ScriptedModel()
    result = fork(trace, answers[chain_index].place, "A", model=model)
    assert (result.calls, result.confidence, model.requests) == (5, 0.8, [])
    assert [e.place for e in result.trace.get_events(AnswerEvent)] == [e.place for e in answers]


def test_fork_of_fork_keeps_earlier_edits():
    trace, model = record_trace(), ScriptedModel(describe="New.", answer=["A", "B", "B"])
    first = fork(trace, trace.get_events(DescriptionEvent)[0].place, "Mine.", model=model).trace
    second = fork(first, first.get_events(AnswerEvent)[1].place, "A", model=ScriptedModel())
    assert (second.answer, second.trace.get_events(DescriptionEvent)[0].text) == ("cat", "Mine.")


def test_fork_edits_given_step():
    model = ScriptedModel(reason="Answer: A")
    trace = run_strategy(model, "cot", start=["Wrong."]).trace
    fork(trace, trace.get_events(ReasoningEvent)[0].place, "Right.", model=model)
    assert "Step 1: Right." in model.requests[-1].text


def test_fork_requires_same_video(clip, photo):
    trace = record_trace(clip)
    place = trace.get_events(AnswerEvent)[1].place
    for wrong in (None, photo):
        with pytest.raises(InputError, match="same video"):
            fork(trace, place, "A", model=ScriptedModel(), media=wrong)
    assert fork(trace, place, "A", model=ScriptedModel(), media=clip).answer == "cat"
    with pytest.raises(InputError, match="nothing to edit"):
        fork(trace, "99", "A", model=ScriptedModel(), media=clip)


def test_fork_restores_clip_window(clip):
    task = create_task(load_media(clip).select_window(1.25, 3), "What?", strategy="hgivr")
    trace = Trace.from_events(execute(task, ScriptedModel(default="grey")))
    place = trace.get_events(DescriptionEvent)[0].place
    forked = fork(trace, place, "A wall.", model=ScriptedModel(default="white"), media=clip)
    assert (forked.answer, forked.trace.started.views) == ("white", trace.started.views)


def fork_with_steps(steps):
    trace = run_strategy(ScriptedModel(describe="Old words.", answer=["A", "B", "B"])).trace
    task = create_fork_task(trace, trace.get_events(DescriptionEvent)[1].place, "New words.")
    model = ScriptedModel(default="C")
    return Trace.from_events(
        execute(replace(task, strategy=replace(task.strategy, steps=steps)), model)
    )


def test_fork_aligns_changed_strategy_with_trace():
    def steps(run, options):
        yield from generate_caption(run)
        first = yield from observe(run, 0)
        yield from answer(run)
        second = yield from observe(run, 0)
        assert (first, second) == ("Old words.", "New words.")
        return Outcome((yield from answer(run)), "answered")

    forked = fork_with_steps(steps)
    calls = forked.get_events(ModelCallEvent)
    assert forked.finished.answer == "bird"
    assert [call.request.purpose for call in calls if call.replayed].count("answer") == 2
    assert len({call.place for call in calls}) == len(calls) == forked.finished.calls


def test_fork_returns_edited_answer_that_strategy_no_longer_reaches():
    trace = record_trace()
    place = trace.get_events(AnswerEvent)[-1].place
    result = fork(trace, place, "C", model=ScriptedModel(), options={"max_answers": 1})
    assert (result.answer, result.stop_reason) == ("bird", "edited")


def test_fork_fails_if_strategy_never_reaches_edit():
    def steps(run, options):
        return Outcome((yield from answer(run)), "answered")

    with pytest.raises(InputError, match="no longer reaches the edited step"):
        fork_with_steps(steps)
