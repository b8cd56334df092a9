"""Each recipe's variants differ in the calls and events that its experiment is about."""

from collections import Counter
from itertools import cycle

import pytest

from hgivr_core.evaluation import evaluate, measure_inertia
from hgivr_core.evaluation.experiments.inertia.experiment import CLEAN_CHAIN_NAME
from hgivr_core.evaluation.recipes import EVAL_RECIPES, INERTIA_RECIPES
from hgivr_core.messages import ToolResultItem
from hgivr_core.trace.events import (
    CheckEvent,
    FoldEvent,
    ModelCallEvent,
    NoticeEvent,
    RevisionEvent,
    VerificationEvent,
)
from tests.evaluation.conftest import load_traces_by_variant, write_open_dataset
from tests.evaluation.experiments.test_inertia import SINGLE_ERROR_PROTOCOL, create_inertia_model
from tests.scripted_model import ScriptedModel, likely, yes
from tests.scripted_tools import register_scripted_tools

ALL_SOURCES = {"cross-modal", "critic", "rules", "tool"}


def count_calls(trace):
    return Counter(call.request.purpose for call in trace.get_events(ModelCallEvent))


def has_prompt_text(trace, text):
    return any(text in call.request.text for call in trace.get_events(ModelCallEvent))


def get_verdict_sources(trace):
    verifications = trace.get_events(VerificationEvent)
    return {verdict.source for event in verifications for verdict in event.verdicts}


def summarize_traces(traces, summarize):
    assert {trace.finished.status for trace in traces.values()} == {"completed"}
    return {variant: summarize(trace) for variant, trace in traces.items()}


@pytest.fixture
def run_recipe(dataset, output_directory):
    """Run a recipe on one multiple-choice question, and summarize each variant's trace."""

    def run(recipe, summarize, model=None):
        model = model or ScriptedModel(default=likely("B", -0.1))
        evaluate(dataset, output_directory, model=model, recipes=[recipe], limit=1)
        return summarize_traces(load_traces_by_variant(output_directory), summarize)

    return run


@pytest.fixture
def run_verification_recipe(tmp_path, output_directory):
    """As `run_recipe`. The probe and the detector pass each step, and the critic fails it."""

    def detect_objects(arguments, image):
        box = (0.1, 0.1, 0.3, 0.3)
        return [ToolResultItem(text=name, score=0.9, box=box) for name in arguments.names]

    def run(recipe, summarize):
        dataset = write_open_dataset(tmp_path, [("Is there a dog in the image?", "yes")])
        model = ScriptedModel(
            default="The image shows a dog.",
            plan="No",
            probe=yes(0.95),
            critic=yes(0.02),
            answer="yes",
            plain="yes",
        )
        with register_scripted_tools(ocr=(), detect=detect_objects):
            evaluate(dataset, output_directory, model=model, recipes=[recipe])
        return summarize_traces(load_traces_by_variant(output_directory), summarize)

    return run


@pytest.fixture
def run_inertia_recipe(dataset, output_directory):
    """As `run_recipe`, for a chain in which "dog" is replaced with "fox"."""

    def run(recipe, summarize):
        options = {
            "protocol": SINGLE_ERROR_PROTOCOL | {"samples": 1},
            "recipes": [recipe],
            "limit": 1,
        }
        measure_inertia(dataset, output_directory, model=create_inertia_model(), **options)
        traces = load_traces_by_variant(output_directory)
        del traces[CLEAN_CHAIN_NAME]
        return summarize_traces(traces, summarize)

    return run


@pytest.mark.parametrize("recipe", [*EVAL_RECIPES, *INERTIA_RECIPES])
def test_recipe_has_test(recipe):
    prefix = f"test_{recipe.replace('-', '_')}_recipe_"
    assert any(name.startswith(prefix) for name in globals())


def test_hgivr_ablations_recipe_removes_one_component_each(run_recipe):
    def summarize(trace):
        calls = count_calls(trace)
        return calls["describe"], calls["answer"], has_prompt_text(trace, "Earlier answers")

    # In any run, the fourth answer is the first to repeat an earlier one.
    answers = cycle("ABC")
    model = ScriptedModel(describe="A pet.", answer=lambda request: next(answers))
    assert run_recipe("hgivr-ablations", summarize, model) == {
        "direct": (0, 1, False),
        "hgivr:max_answers=1": (1, 1, False),
        "hgivr:describe=false": (0, 4, True),
        "hgivr:reobserve=false": (1, 4, True),
        "hgivr:history=false": (2, 4, False),
        "hgivr": (2, 4, True),
    }


def test_hgivr_styles_recipe_adds_reasoning_and_examples(run_recipe):
    def summarize(trace):
        calls = count_calls(trace)
        return calls["describe"], calls["reason"], has_prompt_text(trace, "Worked examples")

    assert run_recipe("hgivr-styles", summarize) == {
        "direct": (0, 0, False),
        "direct:style=simple-cot": (0, 1, False),
        "direct:style=complex-cot": (0, 1, True),
        "hgivr": (1, 0, False),
        "hgivr:style=simple-cot": (1, 2, False),
        "hgivr:style=complex-cot": (1, 2, True),
    }


def test_hgivr_baselines_recipe_runs_each_method(run_recipe):
    def summarize(trace):
        return count_calls(trace), has_prompt_text(trace, "Worked examples")

    assert run_recipe("hgivr-baselines", summarize) == {
        "direct": ({"answer": 1}, False),
        "few-shot-cot": ({"reason": 1}, True),
        "auto-cot": ({"example": 6, "reason": 1}, True),
        "active-prompt": ({"example": 32, "reason": 1}, True),
        "self-consistency": ({"reason": 5}, False),
        "hgivr": ({"describe": 1, "answer": 2}, False),
    }


def test_hgivr_wrong_history_recipe_shows_wrong_answer(run_recipe):
    def shows_wrong_answer(trace):
        wrong_answers = ("A. cat", "C. bird")
        return any(has_prompt_text(trace, f"Earlier answers: {text}") for text in wrong_answers)

    assert run_recipe("hgivr-wrong-history", shows_wrong_answer) == {
        "direct": False,
        "hgivr:fault=history": True,
        "hgivr": False,
    }


def test_scaling_recipe_grades_only_with_verifier_scoring(run_recipe):
    assert run_recipe("scaling", count_calls) == {
        "direct": {"answer": 1},
        "cot": {"reason": 1},
        "best-of-n": {"reason": 5},
        "best-of-n:scoring=verifier": {"reason": 5, "grade": 5},
        "self-consistency": {"reason": 5},
        "beam-search": {"step": 6, "answer": 1},
        "beam-search:scoring=verifier": {"step": 6, "grade": 2, "answer": 1},
        "self-refine": {"reason": 2, "critic": 3, "look": 1},
    }


def test_verify_baselines_recipe_limits_verification(run_verification_recipe):
    def summarize(trace):
        texts = {event.text for event in trace.get_events(VerificationEvent)}
        return get_verdict_sources(trace), "The image shows a dog." in texts

    # Each pair holds the verdicts' sources, and whether a step is verified.
    assert run_verification_recipe("verify-baselines", summarize) == {
        "direct": (set(), False),
        "verify-revise:mode=single-pass": (set(), False),
        "verify-revise:mode=text-critique": ({"critic"}, True),
        "verify-revise:mode=reflexion": (ALL_SOURCES, False),
        "verify-revise": (ALL_SOURCES, True),
    }


def test_verify_sources_recipe_removes_one_source_each(run_verification_recipe):
    assert run_verification_recipe("verify-sources", get_verdict_sources) == {
        "verify-revise": ALL_SOURCES,
        "verify-revise:cross_modal=false": ALL_SOURCES - {"cross-modal"},
        "verify-revise:critic=false": ALL_SOURCES - {"critic"},
        "verify-revise:rules=false": ALL_SOURCES - {"rules"},
        "verify-revise:tool=false": ALL_SOURCES - {"tool"},
    }


def test_verify_thresholds_recipe_revises_below_threshold(run_verification_recipe):
    def summarize(trace):
        thresholds = {event.threshold for event in trace.get_events(VerificationEvent)}
        return thresholds, bool(trace.get_events(RevisionEvent))

    # Two of three votes pass each step, so its score is 0.67.
    assert run_verification_recipe("verify-thresholds", summarize) == {
        "verify-revise": ({0.6}, False),
        "verify-revise:threshold=0.3": ({0.3}, False),
        "verify-revise:threshold=0.5": ({0.5}, False),
        "verify-revise:threshold=0.75": ({0.75}, True),
        "verify-revise:threshold=0.9": ({0.9}, True),
    }


def test_verify_faults_recipe_injects_one_fault_each(run_verification_recipe):
    def list_faults(trace):
        return [notice.code for notice in trace.get_events(NoticeEvent) if notice.topic == "fault"]

    assert run_verification_recipe("verify-faults", list_faults) == {
        "verify-revise": [],
        "verify-revise:fault=region": ["region_fault"],
        "verify-revise:fault=tool": ["tool_fault"],
    }


def test_avcr_baselines_recipe_corrects_only_with_avcr(run_inertia_recipe):
    def summarize(trace):
        has_reminder = has_prompt_text(trace, "believe the image")
        return has_reminder, "step" in count_calls(trace), trace.finished.answer

    assert run_inertia_recipe("avcr-baselines", summarize) == {
        "cot": (False, False, "a fox"),
        "visual-focus": (True, False, "a fox"),
        "textual-check": (False, True, "a fox"),
        "avcr": (False, True, "a dog"),
    }


def test_avcr_ablations_recipe_removes_check_or_fold(run_inertia_recipe):
    def summarize(trace):
        fold_modes = {event.mode for event in trace.get_events(FoldEvent)}
        return bool(trace.get_events(CheckEvent)), fold_modes, trace.finished.answer

    assert run_inertia_recipe("avcr-ablations", summarize) == {
        "cot": (False, set(), "a fox"),
        "avcr": (True, {"replace"}, "a dog"),
        "avcr:check=false": (False, {"replace"}, "a fox"),
        "avcr:fold=append": (True, {"append"}, "a fox"),
        "avcr:fold=off": (True, set(), "a fox"),
    }
