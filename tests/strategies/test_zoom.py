import pytest
from PIL import Image

from hgivr_core.trace.events import (
    ZoomEvent,
)
from tests.scripted_model import (
    CHOICES,
    ScriptedModel,
    run_strategy,
    yes,
)
from tests.strategies.helpers import CONFIDENT_DOG, UNCERTAIN_CAT


def create_search_model(x, y, **script):
    """Return a model that finds the target at (x, y), and answers "dog" only from a crop."""

    def probe_crop(request):
        left, top, right, bottom = request.views[0].box
        return yes(0.9 if left <= x <= right and top <= y <= bottom else 0.1)

    defaults = {
        "probe": probe_crop,
        "answer": lambda request: CONFIDENT_DOG if request.views[0].box else UNCERTAIN_CAT,
    }
    return ScriptedModel(**defaults | script)


def run_search(model, strategy="zoom", question="What is on the sign?", **options):
    return run_strategy(
        model, strategy, question, CHOICES, Image.new("RGB", (2400, 1800)), **options
    )


@pytest.mark.parametrize("strategy", ["zoom", "auto"])
def test_search_descends_to_target(strategy):
    result = run_search(create_search_model(0.9, 0.1), strategy)
    *levels, final = result.trace.get_events(ZoomEvent)
    assert [len(level.rivals) for level in levels] == [4, 4]
    assert final.view.box == pytest.approx((0.6975, 0, 1, 0.3025))
    assert result.answer == "dog"


def test_search_backtracks_from_empty_region():
    def probe_with_misleading_first_level(request):
        left, top, right, _ = request.views[0].box
        if right - left > 0.5:
            return yes(0.4 if left == top == 0 else 0.3 if top == 0 else 0.05)
        return yes(0.95 if right == 1 and top == 0 else 0.05)

    zooms = run_search(
        create_search_model(0, 0, probe=probe_with_misleading_first_level)
    ).trace.get_events(ZoomEvent)
    assert [zoom.view.box[0] > 0.5 for zoom in zooms[:3]] == [False, False, True]
    assert zooms[-1].view.box[2] == 1


def test_zoom_respects_probe_limit_and_falls_back_to_whole_image():
    model = create_search_model(2, 2)
    result = run_search(model, looks=10)
    assert (len(model.asked("probe")), result.stop_reason, result.answer) == (8, "not found", "cat")


def test_zoom_skips_search_for_count_question():
    assert (
        run_search(create_search_model(0.9, 0.1), question="How many signs are there?").calls == 1
    )


@pytest.mark.parametrize("question", ["What is on the sign?", "What is on the sign in image 2?"])
def test_zoom_searches_second_image(question):
    images = [Image.new("RGB", (2400, 1800), color) for color in ("red", "blue")]
    model = ScriptedModel(
        answer="B", probe=lambda request: yes(0.1 if "1" in request.views[0].caption else 0.9)
    )
    result = run_strategy(model, "zoom", question, CHOICES, images)
    view = result.trace.get_events(ZoomEvent)[-1].view
    assert (result.stop_reason, view.caption) == ("found", "Image 2:")


@pytest.mark.parametrize(
    "question",
    [
        "What is the number of signs on the wall?",
        "Is the sign on the left side of the image?",
        "What is on the largest sign?",
        "Is the cup between the plate and the fork?",
    ],
)
def test_zoom_answers_from_whole_image_when_crop_cannot_cover_question(question):
    result = run_strategy(
        ScriptedModel(answer="B"), "zoom", question, CHOICES, Image.new("RGB", (2400, 1800))
    )
    assert result.calls == 1
