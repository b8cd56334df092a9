"""Files that release 0.1.0 stored open whole, and a fork keeps their earlier steps."""

import json
from pathlib import Path

import pytest

from hgivr_core import fork, load_trace
from hgivr_core.evaluation import load_report
from hgivr_core.render.export import export_html
from hgivr_core.trace.events import CheckEvent, EditableEvent, ModelCallEvent
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.scripted_model import ScriptedModel

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"
STANDALONE_TRACES = sorted([*FIXTURES.glob("lessons/*.jsonl"), *FIXTURES.glob("traces/*.jsonl")])
STORE_TRACES = sorted(FIXTURES.glob("*/traces/*/*.jsonl"))


def get_test_id(path):
    return path.relative_to(FIXTURES).as_posix()


def assert_contains(actual, expected, path="$"):
    """Later releases may add keys, but keep every stored value."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        for index, (item, value) in enumerate(zip(actual, expected, strict=True)):
            assert_contains(item, value, f"{path}[{index}]")
    else:
        assert actual == (pytest.approx(expected) if isinstance(expected, float) else expected), (
            path
        )


def convert_to_format1(event):
    """Undo the migration, to show that it lost nothing."""
    values = event.model_dump(mode="json")
    if event.kind == "called":
        request, parts = event.request, event.request.messages[0].parts
        values["request"] |= {name: getattr(request, name) for name in ("text", "prefill", "lead")}
        values["request"] |= {
            "views": [view.model_dump(mode="json") for view in request.views],
            "spare": [
                p.text[:-1] for p in parts if p.type == "text" and p.drop_priority is not None
            ],
        }
        values["reply"] |= {"text": event.reply.content, **values["reply"]["usage"]}
    elif event.kind == "tool":
        arguments = event.request.arguments
        values["request"]["inputs"] = arguments.get("names", list(arguments.values()))
    return values


def test_migrated_trace_is_saved_in_current_format(tmp_path):
    trace = load_trace(FIXTURES / "lessons" / "3-tools.jsonl")
    trace.save(tmp_path / "run.jsonl")
    assert load_trace(tmp_path / "run.jsonl") == trace
    assert trace.header.version == 2


def test_migration_derives_codes_and_call_metadata():
    trace = load_trace(FIXTURES / "traces" / "avcr.jsonl")
    assert {check.code for check in trace.get_events(CheckEvent)} >= {"mandatory"}
    for call in trace.get_events(ModelCallEvent):
        assert call.model == trace.started.model
        assert call.started_at == pytest.approx(call.at - call.reply.seconds, abs=0.002)


def test_fixtures_cover_every_released_strategy():
    assert len({load_trace(path).started.strategy for path in STANDALONE_TRACES}) == 16


@pytest.mark.parametrize("path", [*STANDALONE_TRACES, *STORE_TRACES], ids=get_test_id)
def test_load_trace_keeps_every_stored_value(path):
    header, *lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    trace = load_trace(path)
    assert trace.header.title == header["title"]
    assert {str(index): note for index, note in trace.header.notes.items()} == header["notes"]
    for event, stored in zip(trace.events, lines, strict=True):
        if stored["kind"] == "shelved":
            assert event.picture.decode().size == (stored["width"], stored["height"])
        else:
            assert_contains(convert_to_format1(event), stored)


@pytest.mark.parametrize("name", ["evaluation", "inertia"])
def test_load_report_gives_released_figures(name):
    expected = json.loads((FIXTURES / f"{name}-report.json").read_text(encoding="utf-8"))
    assert_contains(load_report(FIXTURES / name).model_dump(mode="json"), expected)


def test_export_html_holds_lesson_notes():
    trace = load_trace(FIXTURES / "lessons" / "1-history.jsonl")
    assert "without knowing the question" in export_html([trace])


def get_steps_before(trace, place):
    """The events between `started` and the edit, without what a replay changes."""
    end = next(
        index
        for index, event in enumerate(trace.events)
        if isinstance(event, EditableEvent) and event.place == place
    )
    return [
        event.model_dump(exclude={"at", "started_at", "replayed"})
        for event in trace.events[1:end]
        if event.kind != "picture"
    ]


@pytest.mark.parametrize("path", [*STANDALONE_TRACES, *STORE_TRACES], ids=get_test_id)
def test_fork_keeps_steps_before_edit(path):
    trace = load_trace(path)
    media = ASSETS_DIRECTORY / "examples" / "sailing.mp4" if trace.started.video_hash else None
    editable = [event for event in trace.events if isinstance(event, EditableEvent) and event.place]
    assert editable
    for event in editable:
        text = "B" if event.kind == "answered" else "The picture is mostly white."
        model = ScriptedModel(default="The answer is B.", prefill=True)
        forked = fork(trace, event.place, text, model=model, media=media).trace
        expected, actual = (get_steps_before(t, event.place) for t in (trace, forked))
        assert actual[: len(expected)] == expected
        # A later release may make further calls on the way to the edit, but adds no step.
        assert {step["kind"] for step in actual[len(expected) :]} <= {"called", "tool", "noted"}
        [edited] = [e for e in forked.get_events(EditableEvent) if e.place == event.place]
        assert edited.original == (event.text or "")
