import json
import pickle
from contextlib import closing

import pytest

from hgivr_core import InputError, ModelError, load_trace, run, stream
from hgivr_core.errors import redact_message
from hgivr_core.render.export import export_html
from hgivr_core.run_parameters import create_task
from hgivr_core.trace import parse_trace
from hgivr_core.trace.events import (
    ImageEvent,
    ModelCallEvent,
    TokenEvent,
)
from hgivr_core.web.gallery import list_lessons
from tests.scripted_model import IMAGE, ScriptedModel, run_strategy


def create_model():
    return ScriptedModel(describe="A pet\u2028named 猫.", answer=["A", "B", "B"])


def test_record_events_writes_each_event_at_once(tmp_path):
    path, seen = tmp_path / "t.jsonl", []
    for event in stream(IMAGE, "Which?", choices=["cat", "dog"], model=create_model(), trace=path):
        seen.append(event)
        if isinstance(event, ModelCallEvent):
            assert load_trace(path).events[-1] == event
    trace = load_trace(path)
    assert any(isinstance(event, TokenEvent) for event in seen)
    assert list(trace.events) == [event for event in seen if not isinstance(event, TokenEvent)]
    assert len(trace.get_events(ImageEvent)) == 1
    assert pickle.loads(pickle.dumps(seen)) == seen


def test_task_is_picklable(clip):
    task = create_task(clip, "What happens?", strategy="avcr", options={"fold": "append"})
    assert pickle.loads(pickle.dumps(task)) == task


def test_load_trace_reads_truncated_file(tmp_path):
    whole = run_strategy(create_model()).trace
    data = whole.to_jsonl().encode()
    after_start = data.index(b"\n", data.index(b"\n") + 1)
    for end in range(after_start, len(data), 37):
        (tmp_path / "t").write_bytes(data[:end])
        events = load_trace(tmp_path / "t").events
        assert events == whole.events[: data[: end + 1].count(b"\n") - 1]


def test_load_trace_accepts_bom_and_crlf(tmp_path):
    whole = run_strategy(create_model()).trace
    (tmp_path / "t").write_text(whole.to_jsonl() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert load_trace(tmp_path / "t") == whole


def test_parse_trace_names_cause_of_refusal():
    header, started, picture, *rest = run_strategy(create_model()).trace.to_jsonl().split("\n")
    forged = json.loads(picture)
    forged["picture"]["id"] = "0" * 24
    cases = {
        "not an H-GIVR trace": ["{}"],
        "upgrade": [header.replace('"version":2', '"version":99'), started],
        "line 3": [header, started, "{oops", *rest],
        "does not match its hash": [header, started, json.dumps(forged), *rest],
        "start of a run": [header],
    }
    for cause, lines in cases.items():
        with pytest.raises(InputError, match=cause):
            parse_trace("\n".join(lines))


def test_trace_does_not_overwrite_other_file_type(photo):
    before = photo.read_bytes()
    with pytest.raises(InputError, match="not a trace"):
        run(photo, "What?", model=create_model(), trace=photo)
    assert photo.read_bytes() == before


def test_export_holds_no_local_path(photo, tmp_path):
    page = export_html([run(photo, "What?", model=create_model()).trace])
    assert str(tmp_path) not in page
    assert photo.name not in page
    message = r"The server at 10.0.0.7:80 failed (no /home/me/x.bin or C:\Users\me\y); use 1/2."
    assert (
        redact_message(message) == "The server at [address] failed (no [path] or [path]); use 1/2."
    )


def test_lessons_are_complete_runs_of_real_model():
    assert len(list_lessons()) == 7
    for lesson in list_lessons():
        assert "SmolVLM2-500M" in lesson.started.model
        assert lesson.finished.calls == len(lesson.get_events(ModelCallEvent))
        assert not lesson.started.edits
        assert {0, len(lesson.events) - 1} < set(lesson.header.notes)


def raise_model_error(request):
    raise ModelError("The server failed.")


def test_run_replaces_trace_only_on_success(tmp_path):
    path = tmp_path / "run.jsonl"
    run(IMAGE, "What?", model=ScriptedModel(default="first"), trace=path)
    with pytest.raises(ModelError):
        run(IMAGE, "What?", model=ScriptedModel(default=raise_model_error), trace=path)
    assert load_trace(tmp_path / "run.partial.jsonl").finished.error == "The server failed."
    with closing(stream(IMAGE, "What?", model=ScriptedModel(default="x"), trace=path)) as events:
        next(events)
    assert load_trace(path).finished.answer == "first"
    run(IMAGE, "What?", model=ScriptedModel(default="second"), trace=path)
    assert load_trace(path).finished.answer == "second"
    assert list(tmp_path.iterdir()) == [path]
