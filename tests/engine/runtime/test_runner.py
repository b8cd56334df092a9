"""The events that frame a run."""

import shutil
from datetime import UTC, datetime

import pytest

from hgivr_core import InputError, run
from hgivr_core.engine import Options, Outcome, Strategy, execute
from hgivr_core.engine.moves import answer
from hgivr_core.run_parameters import create_task
from hgivr_core.trace import parse_trace
from hgivr_core.trace.events import CustomEvent, ModelCallEvent, QuestionAnalysisEvent, RunEndEvent
from tests.scripted_model import IMAGE, ScriptedModel, run_strategy


def test_execute_records_failure_for_deleted_video(clip, tmp_path):
    video = shutil.copy(clip, tmp_path / "video.mp4")
    events = execute(create_task(video, "What?"), ScriptedModel(default="grey"))
    video.unlink()
    started, finished = next(events), next(events)
    assert started.kind == "started"
    assert isinstance(finished, RunEndEvent)
    assert "video" in finished.error
    with pytest.raises(InputError):
        next(events)


@pytest.mark.parametrize(("max_calls", "status"), [(200, "completed"), (3, "budget_exhausted")])
def test_execute_ends_every_span_inside_its_parent(max_calls, status):
    trace = run_strategy(
        ScriptedModel(default="Fur."), "self-consistency", max_calls=max_calls
    ).trace
    open_spans = {0}
    for event in trace.events:
        assert event.span in open_spans
        if event.kind == "span":
            open_spans.add(event.id)
        elif event.kind == "span_end":
            open_spans.remove(event.id)
    assert (open_spans, trace.finished.status) == ({0}, status)


def test_execute_records_run_id_and_call_metadata():
    start_time = datetime.now(UTC)
    first, second = (run_strategy(ScriptedModel(default="B"), "direct").trace for _ in range(2))
    [call] = first.get_events(ModelCallEvent)
    assert first.started.run_id != second.started.run_id
    assert start_time <= first.started.start_time <= second.started.start_time
    assert call.model == "scripted"
    assert call.started_at <= call.at


@pytest.mark.parametrize(("answer_type", "expected"), [("auto", "yes-no"), ("long", "long")])
def test_execute_analyzes_question_once(answer_type, expected):
    model = ScriptedModel(default="No")
    trace = run(IMAGE, "Is there a dog?", model=model, answer_type=answer_type).trace
    [analysis] = trace.get_events(QuestionAnalysisEvent)
    assert (analysis.answer_type, analysis.target_objects) == (expected, ("dog",))
    assert analysis.is_guessed == (answer_type == "auto")


def test_execute_stores_custom_event():
    def steps(run, options):
        yield CustomEvent(name="Entropy", data={"bits": 1.5})
        return Outcome(None, "done")

    trace = run_strategy(ScriptedModel(), Strategy("mine", "", Options, steps)).trace
    assert parse_trace(trace.to_jsonl()).get_events(CustomEvent)[0].data == {"bits": 1.5}


def test_execute_names_missing_yield_from():
    def steps(run, options):
        yield answer(run)

    with pytest.raises(TypeError, match="yield from"):
        run_strategy(ScriptedModel(), Strategy("mine", "", Options, steps))
