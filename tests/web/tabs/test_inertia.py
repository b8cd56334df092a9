"""The Inertia tab, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.fake_server import get_prompt
from tests.web.conftest import (
    click_button,
    open_tab,
)

pytestmark = pytest.mark.browser


def reply_from_prompt_text(body):
    prompt = get_prompt(body)
    replies = {
        "List the things": "Things: dog\nAdjectives: none\nVerbs: none",
        "List words": "fox",
        "Say in one sentence": "The image shows a dog.",
        "Answer yes or no": "No" if "fox" in prompt else "Yes",
        "Where in the": "A",
    }
    default_reply = "Answer: fox" if "fox" in prompt else "Answer: dog"
    return next((reply for phrase, reply in replies.items() if phrase in prompt), default_reply)


def test_inertia_continues_suggested_error_with_both_strategies(page, server, photo):
    server.respond = reply_from_prompt_text
    open_tab(page, "Inertia")
    panel = page.get_by_role("tabpanel").filter(visible=True)
    panel.locator("#lab-media input[type=file]").set_input_files(photo)
    expect(panel.locator(".preview")).to_be_visible()
    panel.get_by_label("Question").fill("Which animal?")
    click_button(page, "2 · Continue")
    expect(panel.locator(".status.failed")).to_contain_text("no steps yet")
    click_button(page, "1 · Generate reasoning")
    expect(panel.get_by_label("Step 1, entity: dog → fox")).to_be_checked()
    expect(panel.get_by_label("Steps to continue from")).to_have_value("The image shows a fox.")
    click_button(page, "2 · Continue")
    expect(panel.locator(".comparison tbody b")).to_have_text(["fox", "dog"])
