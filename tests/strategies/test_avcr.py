import pytest

from hgivr_core.media import load_media
from hgivr_core.trace.events import (
    CheckEvent,
    FoldEvent,
    NoticeEvent,
)
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.scripted_model import (
    ScriptedModel,
    likely,
    run_strategy,
    scored,
    yes,
)
from tests.strategies.helpers import SmolVlmScriptedModel

FALSE_STEP = "The video shows a cat."
TRUE_STEP = "The video shows a dog."


def create_model(**script):
    """Return a model whose probes accept a dog and reject a cat."""
    defaults = {
        "probe": lambda request: yes(0.05 if "cat" in request.text else 0.95),
        "window": "C",
        "look": TRUE_STEP,
        "step": "Answer: B",
        "answer": "B",
        "plain": "B",
    }
    return ScriptedModel(**defaults | script)


def test_avcr_checks_false_step_on_denser_frames_and_folds_it(clip):
    model = create_model()
    result = run_strategy(model, "avcr", media=clip, start=[FALSE_STEP])
    [check], [fold] = result.trace.get_events(CheckEvent), result.trace.get_events(FoldEvent)
    assert (check.holds, check.window) == (False, (2.0, 4.0))
    assert len(check.views) == 8
    assert all(2 <= view.time <= 4 for view in check.views)
    assert (FALSE_STEP in fold.replaced, fold.summary) == (True, TRUE_STEP)
    assert FALSE_STEP not in model.asked("answer")[0].text + model.asked("step")[0].text


def test_avcr_probes_omit_reasoning():
    model = create_model()
    run_strategy(model, "avcr", start=["The floor is wooden.", TRUE_STEP])
    assert "dog" in (last := model.asked("probe")[-1]).text
    assert "floor" not in last.text


def test_avcr_keeps_true_step_unchecked(clip):
    model = create_model()
    result = run_strategy(model, "avcr", media=clip, start=[TRUE_STEP])
    assert not result.trace.get_events(CheckEvent) + result.trace.get_events(FoldEvent)
    assert TRUE_STEP in model.asked("answer")[0].text


def test_avcr_keeps_step_without_more_probable_caption():
    result = run_strategy(create_model(probe=yes(0.1)), "avcr", start=[FALSE_STEP])
    assert result.trace.get_events(CheckEvent)[0].holds is None
    assert not result.trace.get_events(FoldEvent)


@pytest.mark.parametrize(
    ("fold", "fold_count", "has_summary"), [("append", 1, True), ("off", 0, False)]
)
def test_avcr_keeps_refuted_text_unless_fold_replaces(fold, fold_count, has_summary):
    model = create_model()
    result = run_strategy(model, "avcr", start=[FALSE_STEP], fold=fold)
    text = model.asked("answer")[0].text
    assert len(result.trace.get_events(FoldEvent)) == fold_count
    assert (FALSE_STEP in text, TRUE_STEP in text, "verified so far" in text) == (
        True,
        True,
        has_summary,
    )


def test_avcr_makes_no_probe_when_check_is_off():
    model = create_model()
    run_strategy(model, "avcr", start=[FALSE_STEP], check=False)
    assert {request.purpose for request in model.requests} == {"step", "answer"}


@pytest.mark.parametrize(
    ("requested_window", "window"),
    [("1.0-2.5", (1.0, 2.5)), ("3-99", (3.0, 4.0)), ("3-1", None), ("9-12", None), ("soon", None)],
)
def test_avcr_uses_requested_window_or_whole_video(clip, requested_window, window):
    result = run_strategy(
        create_model(step=[f"A dog runs <check>{requested_window}</check>", "Answer: B"]),
        "avcr",
        media=clip,
    )
    [check] = result.trace.get_events(CheckEvent)
    assert (check.code, check.claim, check.window) == ("requested", "A dog runs", window)
    assert any(
        notice.code == "invalid_window" for notice in result.trace.get_events(NoticeEvent)
    ) == (window is None)


def test_avcr_checks_image_region_on_low_token_confidence():
    result = run_strategy(create_model(step=[likely(TRUE_STEP, -3), "Answer: B"]), "avcr")
    [check] = result.trace.get_events(CheckEvent)
    assert (check.code, check.box) == ("low_confidence", (0.4, 0.0, 1.0, 0.6))


def test_avcr_refutes_sentence_with_one_false_object(clip):
    model = create_model(probe=lambda request: yes(0.05 if "there a fish" in request.text else 0.8))
    result = run_strategy(model, "avcr", media=clip, start=["The video shows a fish on a lawn."])
    assert result.trace.get_events(CheckEvent)[0].holds is False


def test_avcr_stops_after_two_corrections():
    model = create_model(step=[f"The video shows a {size} cat." for size in ("big", "fat", "shy")])
    assert len(run_strategy(model, "avcr").trace.get_events(CheckEvent)) == 2


@pytest.mark.parametrize(
    ("plain", "options", "expected"),
    [
        pytest.param([likely("A", -0.5), likely("A", -0.1)], {}, "cat", id="unsupported"),
        pytest.param(
            [likely("A", -0.5), likely("B", -0.1)], {}, "dog", id="supported with higher confidence"
        ),
        pytest.param(
            [likely("A", -0.5), likely("B", -0.6)], {}, "cat", id="supported with lower confidence"
        ),
        pytest.param(
            [likely("A", -3), likely("A", -2)], {}, "dog", id="low confidence at both levels"
        ),
        pytest.param(
            [likely("A", -3), likely("A", -0.5)], {}, "cat", id="confident at higher detail"
        ),
        pytest.param(["A"], {}, "dog", id="no probabilities"),
        pytest.param([likely("A", -0.5)], {"anchor": False}, "dog", id="off"),
    ],
)
def test_avcr_anchors_answer_unless_higher_detail_supports_reasoning(plain, options, expected):
    model = create_model(plain=plain)
    assert run_strategy(model, "avcr", **options).answer == expected
    assert [request.detail for request in model.asked("plain")[1:]] == ["medium"] * (len(plain) - 1)


def test_avcr_folds_repetition():
    [fold] = run_strategy(create_model(step=TRUE_STEP), "avcr").trace.get_events(FoldEvent)
    assert (fold.reason, fold.replaced, fold.summary) == (
        "repetition",
        (TRUE_STEP, TRUE_STEP),
        TRUE_STEP,
    )


def test_avcr_retries_once_with_mandatory_checks():
    model = create_model(step=[TRUE_STEP, "Answer: B"] * 2, answer=scored(0.3, 0.4, 0.3))
    result = run_strategy(model, "avcr")
    assert len(model.asked("answer")) == 2
    assert [check.code for check in result.trace.get_events(CheckEvent)] == ["mandatory"]
    assert (result.stop_reason, len(result.concerns)) == ("answered after a retry", 1)


def test_avcr_checks_named_image_and_names_it_in_correction():
    images = [ASSETS_DIRECTORY / "examples" / name for name in ("cat.jpg", "coffee.jpg")]
    model = create_model(
        probe=lambda request: yes(0.05 if "dog" in request.text else 0.95),
        window="A",
        look="The image shows a cup.",
    )
    result = run_strategy(model, "avcr", media=images, start=["The second image shows a dog."])
    check = result.trace.get_events(CheckEvent)[0]
    assert check.views[0].picture == load_media(images[1]).images[0].id
    assert (len(check.views), check.seen) == (2, "The second image shows a cup.")


def test_avcr_keeps_claim_that_only_one_window_lacks(clip):
    def probe(request):
        is_window = request.views[0].time >= 2
        return yes(0.05 if is_window and "cat" in request.text else 0.95)

    model = create_model(probe=probe, look="The video shows a dog.")
    result = run_strategy(
        model, "avcr", media=clip, start=["The video shows a cat. <check>2-4</check>"]
    )
    assert result.trace.get_events(CheckEvent)[0].holds is None


@pytest.mark.parametrize(
    ("model_class", "expected"), [(ScriptedModel, ["low_confidence"]), (SmolVlmScriptedModel, [])]
)
def test_avcr_reads_logprob_threshold_from_profile(model_class, expected):
    model = model_class(step=[likely(TRUE_STEP, -1), "Answer: B"], probe=yes(0.95), default="B")
    checks = run_strategy(model, "avcr").trace.get_events(CheckEvent)
    assert [check.code for check in checks] == expected
