import pytest
from PIL import Image

from hgivr_core import fork
from hgivr_core.messages import ToolResultItem
from hgivr_core.trace.events import (
    AnswerEvent,
    DecisionEvent,
    ReasoningEvent,
    ToolCallEvent,
)
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.scripted_model import (
    ScriptedModel,
    likely,
    run_strategy,
    scored,
    yes,
)
from tests.scripted_tools import ScriptedTool
from tests.strategies.helpers import CONFIDENT_DOG, UNCERTAIN_CAT, SmolVlmScriptedModel
from tests.tools.ocr_lines import HORIZONTAL_BARS
from tests.verifiers import helpers

CHART = ASSETS_DIRECTORY / "examples" / "chart.png"
PHOTO = ASSETS_DIRECTORY / "examples" / "coffee.jpg"
PRESENCE_QUESTION = "Is there a dog in the image?"
TOOLS = (
    ScriptedTool("ocr", HORIZONTAL_BARS),
    ScriptedTool("detect", (ToolResultItem(text="dog", score=0.6, box=(0, 0, 0.2, 0.2)),)),
)


def run_auto(model, *arguments, **options):
    return run_strategy(model, "auto", *arguments, tools=TOOLS, **options)


def list_decision_codes(result):
    return [decision.code for decision in result.trace.get_events(DecisionEvent)]


def test_auto_stops_after_confident_first_answer():
    model = ScriptedModel(answer=CONFIDENT_DOG)
    result = run_auto(model, media=CHART)
    assert (result.answer, result.stop_reason, result.calls) == ("dog", "sure", 1)
    assert model.requests[0].detail == "low"


@pytest.mark.parametrize(
    ("media", "budget", "details"),
    [
        (CHART, 25, ["low", "high"]),
        (CHART, 6, ["low", "medium"]),
        (CHART, 3, ["low"]),
        (PHOTO, 25, ["low", "medium"]),
    ],
)
def test_auto_selects_highest_detail_within_budget(media, budget, details):
    model = ScriptedModel(answer=[UNCERTAIN_CAT, CONFIDENT_DOG])
    result = run_auto(model, media=media, budget=budget)
    assert [request.detail for request in model.requests] == details
    assert result.answer == ("dog" if details[1:] else "cat")
    assert ("skip_evidence" in list_decision_codes(result)) == (not details[1:])


def test_auto_samples_more_frames_of_video(clip):
    model = ScriptedModel(answer=UNCERTAIN_CAT)
    run_auto(model, media=clip)
    assert [len(request.views) for request in model.requests] == [4, 8, 16]


def test_auto_lets_detector_outweigh_uncertain_answer():
    result = run_auto(ScriptedModel(answer=[yes(0.4), yes(0.9)]), PRESENCE_QUESTION, None, PHOTO)
    assert [answer.text for answer in result.trace.get_events(AnswerEvent)[:2]] == ["no", "yes"]
    assert (result.answer, list_decision_codes(result)[0]) == ("yes", "gather_evidence")


def test_auto_skips_detector_for_grayscale_image():
    scan = Image.open(PHOTO).convert("L")
    assert not run_auto(
        ScriptedModel(answer=yes(0.4)), PRESENCE_QUESTION, None, scan
    ).trace.get_events(ToolCallEvent)


def test_auto_computes_arithmetic_after_confident_answer():
    question = "What is the difference between Peru and Chad?"
    result = run_auto(ScriptedModel(answer=likely("7", -0.1)), question, None, CHART)
    assert (result.answer, result.calls) == ("18.5", 1)
    computation = result.trace.get_events(ReasoningEvent)[0]
    assert "30 - 11.5 = 18.5" in computation.text
    model = ScriptedModel(answer=likely("20", -0.01))
    assert (
        fork(result.trace, computation.place, "It is 20.", model=model, tools=TOOLS).answer == "20"
    )


def test_auto_queries_every_source_without_logprobs():
    result = run_auto(ScriptedModel(answer="B"), media=CHART)
    assert (result.answer, result.calls, result.confidence) == ("dog", 2, None)


def test_auto_starts_at_legible_detail_for_long_page():
    model = ScriptedModel(answer=CONFIDENT_DOG)
    page = Image.new("RGB", (1280, 12000), "white")
    for index in range(17):
        page.paste(Image.open(CHART), (0, 700 * index))
    run_auto(model, media=page)
    assert len(model.requests[0].views) > 1
    assert model.requests[0].detail != "low"


def test_auto_skips_detector_for_qualified_presence():
    result = run_auto(ScriptedModel(answer=yes(0.4)), "Is there a cup on the left?", None, PHOTO)
    assert (result.answer, result.trace.get_events(ToolCallEvent)) == ("no", [])


@pytest.mark.parametrize(
    ("model_class", "expected_confidence"), [(ScriptedModel, 0.8), (SmolVlmScriptedModel, 0.632)]
)
def test_auto_calibrates_confidence_only_for_fitted_model(model_class, expected_confidence):
    result = run_auto(model_class(answer=scored(0.8, 0.1, 0.1)), media=PHOTO, budget=0)
    assert result.confidence == pytest.approx(expected_confidence, abs=0.001)


@pytest.mark.parametrize(
    ("model_class", "expected_calls"), [(ScriptedModel, 2), (SmolVlmScriptedModel, 1)]
)
def test_auto_reads_detail_cost_from_profile(model_class, expected_calls):
    assert (
        run_auto(model_class(answer=UNCERTAIN_CAT), media=PHOTO, budget=4).calls == expected_calls
    )


def test_auto_fork_follows_recorded_decisions_under_another_profile():
    response = scored(0.96, 0.02, 0.02)
    assert run_auto(ScriptedModel(answer=response), media=PHOTO).calls == 1
    trace = run_auto(SmolVlmScriptedModel(answer=response), media=PHOTO).trace
    second_answer = trace.get_events(AnswerEvent)[1]
    assert (
        fork(trace, second_answer.place, "B", model=ScriptedModel(answer=response)).answer == "dog"
    )


@pytest.mark.parametrize(("ordinal", "expected"), [("first", "no"), ("second", "yes")])
def test_auto_detects_in_named_image(ordinal, expected):
    question = f"Is there a cup in the {ordinal} image?"
    result = run_strategy(
        ScriptedModel(answer=yes(0.5)),
        "auto",
        question,
        None,
        [helpers.CAT, PHOTO],
        tools=helpers.TOOLS,
    )
    assert (result.answer, len(result.trace.get_events(ToolCallEvent))) == (expected, 1)


def test_auto_reads_values_in_second_image():
    question = "What is the sum of soup and tea in the second image?"
    assert (
        run_strategy(
            ScriptedModel(answer="3"),
            "auto",
            question,
            None,
            [helpers.CAT, CHART],
            tools=helpers.TOOLS,
        ).answer
        == "10"
    )
