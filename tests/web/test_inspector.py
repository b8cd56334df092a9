"""The inspector in a browser. frontend/tests/ has its unit tests."""

import pytest
from playwright.sync_api import expect

from hgivr_core import Trace, load_trace
from hgivr_core.messages import ModelResponse
from hgivr_core.render.export import export_html
from hgivr_core.trace.events import CustomEvent, DescriptionEvent, SpanStartEvent
from hgivr_core.web.gallery import list_lessons
from tests.fake_server import get_prompt
from tests.scripted_model import ScriptedModel, likely, run_strategy
from tests.web.conftest import click_button

pytestmark = pytest.mark.browser


def open_trace(page, path):
    page.locator(".files input").set_input_files(path)


def test_card_expands_by_keyboard_to_prompt_images_and_tokens(page):
    page.locator(".answered button.label").first.press("Enter")
    details = page.locator(".details")
    expect(details).to_contain_text("On which side of the cup")
    expect(details).to_contain_text("Extracted by the rule “scored options”")
    expect(details.locator("canvas")).to_have_attribute("width", "512")
    expect(details.locator(".token")).to_have_count(1)


def test_edit_form_forks_without_repeating_calls(page, server):
    server.set_responses("A")
    page.locator(".described .face").first.click()
    click_button(page, "Edit and continue")
    page.get_by_label("What should stand here instead?").fill("The spoon lies on the left.")
    click_button(page, "Continue from here")
    expect(page.locator(".comparison tbody b")).to_have_text(["right", "left"])
    expect(page.locator(".pane").last.locator(".described .departure")).to_be_visible()
    assert len(server.bodies) == 2
    assert all("The spoon lies on the left." in get_prompt(body) for body in server.bodies)


def test_fork_ignores_model_named_only_by_trace(page, server, tmp_path):
    trace = run_strategy(ScriptedModel(default="B")).trace
    (tmp_path / "t.jsonl").write_text(trace.to_jsonl().replace('"scripted"', '"openai:costly"'))
    open_trace(page, tmp_path / "t.jsonl")
    expect(page.locator(".setup")).to_contain_text("openai:costly")
    page.locator(".answered .face").first.click()
    click_button(page, "Edit and continue")
    click_button(page, "Continue from here")
    expect(page.locator(".answer.final")).to_have_count(2)
    assert {body["model"] for body in server.bodies} == {"one"}


def test_player_steps_seeks_and_plays(page):
    answers = page.locator(".answered:visible")
    page.get_by_label("Position in the run").fill("0")
    expect(page.locator(".card:visible")).to_have_count(0)
    click_button(page, "Step forward")
    expect(page.locator(".card:visible")).to_have_count(1)
    click_button(page, "▶ Replay")
    expect(answers).to_have_count(1)
    click_button(page, "❚❚ Pause")
    expect(page.locator(".answer .text")).to_have_text("left")
    click_button(page, "Next note ›")
    expect(answers).to_have_count(2)


def test_search_matches_prompt_text(page):
    page.get_by_label("Search this run").fill("earlier answers")
    expect(page.locator(".search output")).to_have_text("2 steps")


def test_lessons_render_boxes_windows_folds_and_charts(page):
    click_button(page, "3 · Tools")
    expect(page.locator(".card.tool").first.locator(".box")).to_have_count(11)
    expect(page.get_by_label("Scores against the threshold").locator(".point")).to_have_count(4)
    click_button(page, "5 · Check and fold")
    expect(page.locator(".checked .window").first).to_be_visible()
    expect(page.locator(".folded del").first).to_have_text("The video shows a man swimming.")
    click_button(page, "7 · New evidence")
    expect(page.locator(".decided .gauge").first).to_contain_text("stops at 85%")
    expect(page.locator(".answered", has_text="mended")).to_be_visible()


def test_note_is_saved_in_trace_and_exported_page(page, visit, tmp_path):
    page.locator(".described .face").first.click()
    click_button(page, "Write a note")
    page.get_by_label("Note on this step").fill("Read this aloud.")
    page.get_by_label("Lesson title").fill("My class")
    click_button(page, "Save note")
    for button, name in (("Download trace", "t.jsonl"), ("Export page", "t.html")):
        with page.expect_download() as download:
            click_button(page, button)
        assert download.value.suggested_filename.startswith("My class.")
        download.value.save_as(tmp_path / name)
    saved_trace = load_trace(tmp_path / "t.jsonl")
    assert (saved_trace.events, saved_trace.header.title) == (list_lessons()[0].events, "My class")
    offline_page = visit((tmp_path / "t.html").as_uri(), offline=True)
    expect(offline_page.locator(".described .note").first).to_have_text("Read this aloud.")
    expect(offline_page.get_by_label("Belief at each answer").locator(".point")).to_have_count(12)


def test_open_traces_rejects_other_file_type(page, photo):
    open_trace(page, photo)
    expect(page.locator(".status.failed")).to_contain_text("photo.png is not an H-GIVR trace")


def open_exported_page(visit, tmp_path, trace):
    (tmp_path / "page.html").write_text(export_html([trace]), encoding="utf-8")
    return visit((tmp_path / "page.html").as_uri(), offline=True)


def test_timeline_renders_beam_search_as_pruned_tree(visit, tmp_path):
    model = ScriptedModel(
        step=[likely(f"Idea number {index}.", -index) for index in range(8)], answer="A"
    )
    page = open_exported_page(
        visit, tmp_path, run_strategy(model, "beam-search", max_steps=2).trace
    )
    expect(page.locator(".tree > li")).to_have_count(4)
    expect(page.locator(".tree > li li")).to_have_count(4)
    expect(page.locator(".pruned")).to_have_count(4)


def test_inspector_renders_format_2_events(visit, tmp_path):
    model = ScriptedModel(describe=ModelResponse(content="A pet.", reasoning="Fur."), answer="A")
    *events, end_event = run_strategy(model).trace.events
    custom_event = CustomEvent(name="Debate", data={"round": 2})
    page = open_exported_page(visit, tmp_path, Trace((*events, custom_event, end_event)))
    expect(page.locator(".analysis")).to_contain_text("answer type: choice")
    expect(page.locator(".span > h3 .duration")).to_have_count(page.locator(".span").count())
    expect(page.locator(".custom .fields > *")).to_have_text(["round", "2"])
    page.locator(".described .face").first.click()
    expect(page.locator(".call h4")).to_have_text(["User", "Reasoning", "Response"])
    expect(page.locator(".call > .aside")).to_contain_text("scripted")


def test_timeline_fits_5000_events_in_narrow_viewport(visit, tmp_path):
    events = list(list_lessons()[0].events[:2])
    for span_id in range(1, 2501):
        events += [
            SpanStartEvent(id=span_id, title=f"Round {span_id}"),
            DescriptionEvent(span=span_id, text=f"Description {span_id} " + "x" * 90),
        ]
    page = open_exported_page(visit, tmp_path, Trace(tuple(events)))
    page.set_viewport_size({"width": 400, "height": 800})
    expect(page.locator(".described")).to_have_count(2500)
    expect(page.locator(".status")).to_contain_text("ends before its run did")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
