import pytest

from hgivr_core.trace.events import (
    AnswerEvent,
    ConfirmationEvent,
    NoticeEvent,
)
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
    scored,
)
from tests.strategies.helpers import SmolVlmScriptedModel


def create_model(*responses):
    return ScriptedModel(
        describe=["First description.", "Second description.", "More."], answer=list(responses)
    )


def list_purposes(model):
    return [request.purpose for request in model.requests]


def test_hgivr_reproduces_paper_trace_with_second_description():
    model = create_model("The answer is A.", "The answer is B.", "The answer is B.")
    result = run_strategy(model)
    assert (result.answer, result.calls, result.stop_reason) == ("dog", 5, "confirmed")
    assert list_purposes(model) == ["describe", "answer", "answer", "describe", "answer"]
    last_prompt = model.requests[-1].text
    assert all(
        part in last_prompt
        for part in ("First description.", "Second description.", "A. cat; B. dog")
    )


def test_hgivr_reproduces_shortest_paper_trace():
    result = run_strategy(create_model("B", "(b)"))
    assert (result.answer, result.calls) == ("dog", 3)


def test_hgivr_confirms_against_any_earlier_answer():
    result = run_strategy(
        create_model("teddy bear", "teddy", "The answer is teddy bear."), choices=None
    )
    first, _, third = result.trace.get_events(AnswerEvent)
    [confirmation] = result.trace.get_events(ConfirmationEvent)
    assert (result.answer, result.calls) == ("teddy bear", 5)
    assert (confirmation.first, confirmation.second) == (first.place, third.place)


def test_hgivr_descriptions_omit_question_and_each_other():
    model = create_model("A", "B", "B")
    run_strategy(model)
    first, second = model.asked("describe")
    assert second.text == first.text
    assert not any(word in first.text + second.text for word in ("animal", "description"))


def test_hgivr_samples_descriptions_and_takes_likeliest_answers():
    model = create_model("A", "B", "B")
    run_strategy(model)
    assert [request.temperature for request in model.requests] == [0.7, 0, 0, 0.7, 0]
    assert len({request.seed for request in model.requests}) == 5


def test_hgivr_sample_answers_applies_temperature_to_answers():
    model = create_model("B", "B")
    run_strategy(model, sample_answers=True, temperature=0.9)
    assert {request.temperature for request in model.requests} == {0.9}


def test_hgivr_accepts_first_valid_answer_after_two_non_answers():
    result = run_strategy(create_model("None", "None", "C"))
    assert (result.answer, result.stop_reason) == ("bird", "first valid answer")
    assert sum(notice.topic == "unparsed" for notice in result.trace.get_events(NoticeEvent)) == 2


def test_hgivr_requires_confirmation_after_one_non_answer():
    assert run_strategy(create_model("None", "C", "A", "A")).answer == "cat"


def test_hgivr_returns_latest_valid_answer_at_limit():
    model = create_model(*(f"thing {index}" for index in range(9)), "Don't know")
    result = run_strategy(model, choices=None)
    assert (result.answer, result.stop_reason) == ("thing 8", "answer limit")
    assert (len(model.asked("answer")), len(model.asked("describe"))) == (10, 5)


def test_hgivr_returns_none_without_valid_answer():
    assert run_strategy(create_model("None")).answer is None


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"max_answers": 1}, ["describe", "answer"]),
        ({"describe": False}, ["answer"] * 3),
        ({"reobserve": "false"}, ["describe", "answer", "answer", "answer"]),
    ],
)
def test_hgivr_ablation_options_remove_calls(options, expected):
    model = create_model("A", "B", "B")
    run_strategy(model, **options)
    assert list_purposes(model) == expected


def test_hgivr_hides_earlier_answers_without_history():
    model = create_model("A", "A")
    run_strategy(model, history=False)
    assert model.requests[-1].text == model.requests[-2].text


def test_hgivr_shows_seed_history_without_confirming():
    model = create_model("A", "B", "B")
    result = run_strategy(model, seed_history="cat")
    assert "Earlier answers: A. cat." in model.asked("answer")[0].text
    assert result.answer == "dog"


@pytest.mark.parametrize(("style", "has_examples"), [("simple-cot", False), ("complex-cot", True)])
def test_hgivr_applies_prompt_style(style, has_examples):
    model = ScriptedModel(describe="A pet.", reason="It barks. The answer is B.")
    assert run_strategy(model, style=style).calls == 3
    text = model.asked("reason")[0].text
    assert "step by step" in text
    assert ("Worked examples" in text) == has_examples


def run_with_conflicting_direct_answer(model_class, **options):
    model = model_class(
        describe="A dog.", answer=scored(0.2, 0.7, 0.1), plain=scored(0.8, 0.1, 0.1)
    )
    return run_strategy(model, **options)


@pytest.mark.parametrize(
    ("model_class", "options"),
    [
        (SmolVlmScriptedModel, {}),
        (ScriptedModel, {"anchor": True}),
        (ScriptedModel, {"anchor": "TRUE"}),
    ],
)
def test_hgivr_anchors_answer_by_profile_or_option(model_class, options):
    result = run_with_conflicting_direct_answer(model_class, **options)
    assert (result.answer, result.stop_reason, result.calls) == ("cat", "kept the direct answer", 5)


@pytest.mark.parametrize(
    ("model_class", "options"), [(ScriptedModel, {}), (SmolVlmScriptedModel, {"anchor": False})]
)
def test_hgivr_makes_only_paper_calls_without_anchor(model_class, options):
    result = run_with_conflicting_direct_answer(model_class, **options)
    assert (result.answer, result.stop_reason, result.calls) == ("dog", "confirmed", 3)


def test_hgivr_keeps_stop_reason_when_direct_answer_agrees():
    result = run_strategy(SmolVlmScriptedModel(describe="A dog.", default=scored(0.2, 0.7, 0.1)))
    assert (result.answer, result.stop_reason, result.calls) == ("dog", "confirmed", 4)


def test_hgivr_skips_anchor_for_answer_without_confidence():
    assert run_strategy(SmolVlmScriptedModel(describe="A dog.", answer="B")).calls == 3
