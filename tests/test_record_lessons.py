import pytest

from hgivr_core.run_parameters import create_task
from hgivr_core.web.gallery import list_lessons
from scripts.record_lessons import LESSONS, find_event_index, record_lesson
from tests.scripted_model import IMAGE, ScriptedModel


@pytest.mark.parametrize("index", range(len(LESSONS)))
def test_lesson_definition_matches_bundled_trace(index):
    lesson = LESSONS[index]
    trace = list_lessons()[index]
    assert lesson.is_suitable(trace)
    notes = {find_event_index(trace, key): text for key, text in lesson.notes.items()}
    assert (trace.header.title, trace.header.notes) == (lesson.title, notes)
    task = create_task(IMAGE, "Which?", strategy=lesson.strategy, **lesson.parameters)
    assert (task.strategy.name, task.start) == (trace.started.strategy, trace.started.start)


def test_record_lesson_attaches_notes_to_events_of_new_run():
    lesson = next(lesson for lesson in LESSONS if lesson.title == "Inertia")
    model = ScriptedModel(prefill=True, reason="He swims on.", default="a swimmer")
    trace = record_lesson(lesson, model)
    annotated_kinds = [trace.events[index].kind for index in trace.header.notes]
    assert annotated_kinds == ["started", "stepped", "stepped", "finished"]
