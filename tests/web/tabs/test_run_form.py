"""The Run tab's form and its errors, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

from hgivr_core.web.gallery import EXAMPLES_DIRECTORY
from tests.web.conftest import (
    click_button,
    fill_form,
    select_option,
    wait_for_answer,
)

pytestmark = pytest.mark.browser


def test_form_reports_invalid_input_and_keeps_shown_run(page, photo, tmp_path):
    click_button(page, "Run")
    expect(page.locator(".status.failed")).to_contain_text("no image or video yet")
    (tmp_path / "notes.png").write_text("not an image")
    fill_form(page, tmp_path / "notes.png")
    expect(page.locator(".problem")).to_contain_text("notes.png is not an image")
    click_button(page, "Cat")
    expect(page.get_by_label("Question")).to_have_value("Is there a collar in the image?")
    page.get_by_label("Question").fill(" ")
    click_button(page, "Run")
    expect(page.locator(".status.failed")).to_contain_text("question is blank")
    expect(page.locator(".lesson h2")).to_have_text("History")


def test_form_passes_options_of_selected_strategy(page, server, photo):
    fill_form(page, photo)
    select_option(page, "Strategy", "self-consistency")
    page.get_by_text("Strategy options").click()
    page.get_by_label("samples", exact=True).fill("3")
    click_button(page, "Run")
    wait_for_answer(page)
    expect(page.locator(".voted .value")).to_have_text("3")


def test_form_passes_answer_type(page, server, photo):
    fill_form(page, photo, "Which animal?", "")
    page.get_by_role("button", name="More").click()
    select_option(page, "Answer type", "choice")
    click_button(page, "Run")
    expect(page.locator(".status.failed")).to_contain_text("choices")
    assert not server.bodies


def test_form_sends_no_key_to_typed_url(visit, private_url, other_server, photo):
    page = visit(private_url)
    fill_form(page, photo)
    page.get_by_role("button", name="More").click()
    page.get_by_label("Server address").fill(other_server.url)
    click_button(page, "Run")
    expect(wait_for_answer(page)).to_have_text("dog")
    assert "secret" not in str(other_server.authorization_headers)


def test_form_shows_unknown_model_before_any_run(visit, private_url):
    expect(visit(private_url).locator(".loading .problem")).to_contain_text("no such model")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "no longer on the server"),
        (lambda path: path.write_bytes(b"damaged"), "video"),
    ],
)
def test_run_reports_deleted_or_damaged_video(
    visit, private_url, private_directory, server, tmp_path, damage, message
):
    video = tmp_path / f"{tmp_path.name}.mp4"
    shutil.copyfile(EXAMPLES_DIRECTORY / "sailing.mp4", video)
    page = visit(private_url)
    page.locator("#media input[type=file]").set_input_files(video)
    expect(page.locator(".preview")).to_be_visible()
    page.get_by_label("Question").fill("What moves?")
    damage(next(private_directory.rglob(video.name)))
    click_button(page, "Run")
    expect(page.locator(".status.failed")).to_contain_text(message)


def test_page_refuses_large_image_in_preview_run_and_inertia(page, large_image):
    fill_form(page, large_image)
    expect(page.locator(".problem")).to_contain_text("81 megapixels")
    click_button(page, "Run")
    expect(page.locator("#runs .status.failed")).to_contain_text("81 megapixels")
    page.get_by_role("tab", name="Inertia").click()
    page.locator("#lab-media input[type=file]").set_input_files(large_image)
    expect(page.locator(".problem:visible")).to_contain_text("81 megapixels")
    click_button(page, "1 · Generate reasoning")
    expect(page.locator("#lab .status.failed")).to_contain_text("81 megapixels")


@pytest.mark.parametrize(("size_mb", "message"), [(31, "site allows 30"), (70, "too large")])
def test_page_refuses_large_trace(page, tmp_path, size_mb, message):
    (tmp_path / "large.jsonl").write_text("x" * size_mb * 10**6)
    page.locator("#runs input[type=file]").set_input_files(tmp_path / "large.jsonl")
    expect(page.locator("#runs .status.failed")).to_contain_text(message)
