"""Runs in the Run tab, in a real browser."""

import threading

import pytest
from gradio_client import handle_file
from PIL import Image
from playwright.sync_api import expect

from hgivr_core.models.names import SMALLEST_CPU_MODEL
from hgivr_core.serving.run_service import REMOTE_SLOT_COUNT
from tests.fake_server import get_images, get_prompt, make_openai_chunk
from tests.models.remote.test_timeouts import is_closed_by_client
from tests.scripted_model import CHOICES
from tests.web.conftest import (
    MARKUP,
    click_button,
    create_client,
    fill_form,
    select_option,
    start_app,
    wait_for_answer,
    wait_until,
)

pytestmark = pytest.mark.browser


def stream_with_pause(first_text, may_continue, last_text):
    yield make_openai_chunk(first_text)
    may_continue.wait(30)
    yield make_openai_chunk(last_text, "stop")


def test_run_streams_and_keeps_details_open(page, server, photo):
    may_continue = threading.Event()
    server.set_responses(
        "A small pet.", "A", "B", stream_with_pause("A small", may_continue, " barking pet."), "B"
    )
    fill_form(page, photo)
    click_button(page, "Run")
    expect(page.locator(".draft .prose")).to_have_text("A small")
    page.locator(".described .face").click()
    page.locator(".details pre").first.scroll_into_view_if_needed()
    top = page.locator(".details").bounding_box()["y"]
    may_continue.set()
    expect(wait_for_answer(page)).to_have_text("dog")
    expect(page.locator(".details")).to_contain_text("Describe this image")
    assert page.locator(".details").bounding_box()["y"] == pytest.approx(top, abs=12)
    expect(page.locator(".described .prose mark")).to_have_text("barking")
    expect(page.locator(".answers li.opens .number, .answers li.closes .number")).to_have_text(
        ["2", "3"]
    )
    expect(page.locator(".facts")).to_contain_text("confirmed")


@pytest.mark.parametrize(
    "end_run", [lambda page: click_button(page, "Stop"), lambda page: page.close()]
)
def test_stop_or_closed_page_ends_generation(page, server, photo, end_run):
    server.chunk_delay_seconds, server.respond = 0.05, lambda body: "word " * 5000
    fill_form(page, photo)
    click_button(page, "Run")
    expect(page.locator(".draft .prose")).to_contain_text("word")
    end_run(page)
    assert server.disconnected.wait(30)
    if not page.is_closed():
        expect(page.locator(".status")).to_contain_text("Stopped")


def test_page_clock_advances_until_stop_closes_connection(page, server, photo):
    released = threading.Event()
    server.respond = lambda body: released.wait() and []
    try:
        fill_form(page, photo)
        click_button(page, "Run")
        status = page.locator(".pane .status.busy")
        expect(status).to_contain_text("Working")
        expect(status.get_by_role("timer")).to_have_text("3 s")
        click_button(page, "Stop")
        expect(page.get_by_role("timer")).to_have_count(0)
        assert is_closed_by_client(server.connections[0])
    finally:
        released.set()


def test_page_shows_queue_position_and_stop_withdraws_request(page, public_url, server, photo):
    may_reply = threading.Event()
    server.respond = lambda body: may_reply.wait(60) and "B"
    arguments = [handle_file(photo), "Which?", CHOICES, "direct"]
    clients = [create_client(public_url) for _ in range(REMOTE_SLOT_COUNT // 2)]
    try:
        jobs = [client.submit(*arguments, api_name="/ask") for client in clients * 2]
        wait_until(lambda: len(server.bodies) == REMOTE_SLOT_COUNT)
        fill_form(page, photo, "Withdrawn?")
        click_button(page, "Run")
        expect(page.locator(".pane .status")).to_contain_text("in the queue at position 1")
        with page.expect_response("**/cancel"):
            click_button(page, "Stop")
        expect(page.locator(".pane .status")).to_contain_text("Stopped")
        page.get_by_label("Question").fill("Which animal?")
        click_button(page, "Run")
        expect(page.locator(".pane .status")).to_contain_text("in the queue at position 1")
    finally:
        may_reply.set()
    expect(wait_for_answer(page)).to_have_text("dog")
    assert [job.result()["answer"] for job in jobs] == ["dog"] * REMOTE_SLOT_COUNT
    assert not any("Withdrawn?" in get_prompt(body) for body in server.bodies)


def test_concurrent_pages_show_separate_runs(visit, public_url, server, tmp_path):
    def reply(body):
        if "Describe" in get_prompt(body):
            both_running.wait()
        return "Answer: red" if get_images(body)[0].getpixel((0, 0))[0] else "Answer: blue"

    both_running = threading.Barrier(2, timeout=30)
    server.respond = reply
    pages = {color: visit(public_url) for color in ("red", "blue")}
    for color, page in pages.items():
        Image.new("RGB", (40, 40), color).save(tmp_path / f"{color}.png")
        fill_form(page, tmp_path / f"{color}.png", "Which color?", "")
    for page in pages.values():
        click_button(page, "Run")
    for color, page in pages.items():
        expect(wait_for_answer(page, "Which color?")).to_have_text(color)
        expect(page.locator(".pane")).to_have_count(1)


def test_run_shows_markup_as_text(page, server, photo, visit, tmp_path):
    server.set_responses(MARKUP, "A")
    fill_form(page, photo, MARKUP, f"{MARKUP}\ndog")
    click_button(page, "Run")
    expect(wait_for_answer(page, MARKUP)).to_have_text(MARKUP)
    with page.expect_download() as download:
        click_button(page, "Export page")
    download.value.save_as(tmp_path / "page.html")
    for checked_page in (page, visit((tmp_path / "page.html").as_uri(), offline=True)):
        checked_page.locator(".answered .face").first.click()
        expect(checked_page.locator(".details")).to_contain_text(MARKUP)
        expect(checked_page.locator(".described .prose")).to_contain_text("</script><b>bold</b>")
        assert checked_page.evaluate("window.hacked") is None


def test_run_shows_server_error_with_earlier_events(page, server, photo):
    server.set_responses("A pet.", [{"error": {"message": "out of memory"}}])
    fill_form(page, photo)
    click_button(page, "Run")
    expect(page.locator(".status.failed")).to_contain_text("out of memory")
    expect(page.locator(".described")).to_contain_text("A pet.")


def test_call_details_show_served_model(page, server, photo):
    server.set_responses(
        [make_openai_chunk("The answer is B.", "stop") | {"model": "/srv/models/smol.gguf"}]
    )
    fill_form(page, photo)
    click_button(page, "Run")
    wait_for_answer(page)
    page.locator(".answered .face").first.click()
    expect(page.get_by_text("served by smol.gguf").first).to_be_visible()


def test_compare_shows_strategies_and_models_side_by_side(page, server, photo):
    server.respond = lambda body: (
        "A" if body["model"] == "two" or "Earlier" not in get_prompt(body) else "B"
    )
    fill_form(page, photo)
    page.get_by_role("button", name="Compare").click()
    select_option(page, "Also run these strategies", "direct")
    select_option(page, "Also run these models", "openai:two")
    page.get_by_label("Known answer").fill("dog")
    click_button(page, "Run")
    expect(page.locator(".comparison tbody b")).to_have_text(["dog", "cat", "cat"])
    expect(page.locator(".pane").first.locator(".chip", has_text="mended")).to_have_count(1)
    expect(page.locator(".departure")).to_have_count(2)


@pytest.mark.real
def test_real_model_answers_about_example_video(visit, tmp_path):
    with start_app(tmp_path, HGIVR_MODELS=SMALLEST_CPU_MODEL) as url:
        page = visit(url)
        click_button(page, "Clip")
        expect(page.locator(".preview img")).to_have_count(3)
        click_button(page, "Run")
        expect(page.locator(".draft .prose")).not_to_be_empty(timeout=240_000)
        expect(wait_for_answer(page, "What crosses the water?")).to_have_text("a sailing boat")
        expect(page.locator(".media .frames figure")).to_have_count(8)
