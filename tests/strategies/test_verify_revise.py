import pytest

from hgivr_core.messages import ToolResultItem
from hgivr_core.trace.events import (
    NoticeEvent,
    PlanEvent,
    ReasoningEvent,
    RevisionEvent,
    ToolCallEvent,
    VerificationEvent,
    ZoomEvent,
)
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
    yes,
)
from tests.scripted_tools import ScriptedTool

CAT_STEP = "The image shows a cat."
DOG_STEP = "The image shows a dog."
OCR_LINES = tuple(ToolResultItem(text=text, score=0.99) for text in ("Mon 14", "Tue 9", "3 5 7"))


def run_verify_revise(model, *arguments, detector_score=0.05, **options):
    """Run with scripted OCR and detection. The calculator and retrieval are the real tools."""

    def detect_objects(tool_arguments, image):
        return tuple(
            ToolResultItem(text=name, score=detector_score, box=(0.1, 0.1, 0.3, 0.3))
            for name in tool_arguments.names
        )

    tools = [ScriptedTool("detect", detect_objects), ScriptedTool("ocr", OCR_LINES)]
    return run_strategy(model, "verify-revise", *arguments, tools=tools, **options)


def reject_words(*words):
    return lambda request: yes(0.02 if any(word in request.text for word in words) else 0.95)


def create_model(**script):
    """Return a model whose probes and critic reject cats."""
    defaults = {
        "plan": "No",
        "probe": reject_words("cat"),
        "plain": "B",
        "critic": reject_words("cat", "submarine"),
        "step": [DOG_STEP, "Answer: B"],
        "look": DOG_STEP,
        "answer": "B",
    }
    return ScriptedModel(**defaults | script)


def test_verify_revise_revises_failed_step_and_lowers_confidence():
    model = create_model(step=[CAT_STEP, DOG_STEP, "Answer: B"])
    result = run_verify_revise(model)
    assert [
        (revision.before, revision.after) for revision in result.trace.get_events(RevisionEvent)
    ] == [(CAT_STEP, DOG_STEP)]
    assert "not true that the image shows a cat" in model.asked("step")[1].text
    assert CAT_STEP not in model.asked("answer")[0].text
    assert (result.stop_reason, result.confidence, result.concerns) == ("verified", 0.95, ())


def test_verify_revise_normalizes_weights_over_voting_verifiers():
    first = run_verify_revise(
        create_model(critic=reject_words("dog")), weights="3,1,5,5"
    ).trace.get_events(VerificationEvent)[0]
    assert [(verdict.passed, verdict.weight) for verdict in first.verdicts] == [
        (True, 0.75),
        (False, 0.25),
        (None, 0),
        (None, 0),
    ]
    assert (first.score, first.verdicts[0].raw) == (0.75, 0.95)


def test_verify_revise_reports_unverified_when_all_abstain():
    result = run_verify_revise(create_model(), cross_modal=False, critic=False)
    assert {event.score for event in result.trace.get_events(VerificationEvent)} == {None}
    assert (result.stop_reason, result.confidence) == ("unverified", None)


@pytest.mark.parametrize("source", ["cross_modal", "critic", "rules", "tool"])
def test_verify_revise_omits_disabled_verifier(source):
    verdicts = (
        run_verify_revise(create_model(), **{source: False})
        .trace.get_events(VerificationEvent)[0]
        .verdicts
    )
    assert len(verdicts) == 3
    assert source.replace("_", "-") not in {verdict.source for verdict in verdicts}


def test_verify_revise_limits_revisions_and_keeps_best_attempt():
    model = create_model(
        step=[CAT_STEP, "The image shows a grey cat.", "Answer: B"],
        look="The image shows a big cat.",
        critic=lambda request: (
            yes(0.95) if "grey" in request.text else reject_words("cat", "submarine")
        ),
    )
    result = run_verify_revise(model)
    assert len(result.trace.get_events(RevisionEvent)) == 2
    assert "Reasoning: The image shows a grey cat." in model.asked("answer")[0].text
    assert "grey cat" in result.concerns[0]


def test_verify_revise_rejects_divergent_revision():
    result = run_verify_revise(
        create_model(step=[CAT_STEP, "Bananas grow in bunches.", "Answer: B"])
    )
    assert [revision.accepted for revision in result.trace.get_events(RevisionEvent)] == [
        False,
        True,
    ]


def test_verify_revise_corrects_equation_with_calculator():
    result = run_verify_revise(create_model(), start=["So 14 - 9 = 6."])
    assert result.trace.get_events(RevisionEvent)[0].after == "So 14 - 9 = 5."


def test_verify_revise_plans_retrieval_ocr_and_calculation():
    model = create_model(
        plan="Yes", values="[14, 9]", answer="5", plain="5", step="The image shows bars."
    )
    documents = "Loans fell on Tue. The roof is red."
    result = run_verify_revise(
        model, "What is the difference of Mon and Tue?", None, documents=documents
    )
    actions = [subgoal.action for subgoal in result.trace.get_events(PlanEvent)[0].subgoals]
    assert actions == ["retrieve", "ocr", "infer", "calculate", "aggregate"]
    prompt = model.asked("answer")[0].text
    assert all(part in prompt for part in ("Loans fell", "Mon 14", "14 - 9 = 5"))
    assert "roof" not in prompt


def test_verify_revise_detects_and_crops_small_object():
    result = run_verify_revise(
        create_model(answer="yes", plain="yes"),
        "Is there a dog in the image?",
        None,
        detector_score=0.6,
    )
    assert result.trace.get_events(ReasoningEvent)[0].text == "There is a dog."
    assert result.trace.get_events(ZoomEvent)[0].view.box == pytest.approx((0, 0, 0.4, 0.4))
    assert result.trace.get_events(VerificationEvent)[-1].verdicts[-1].passed


def test_verify_revise_revises_failed_answer():
    result = run_verify_revise(create_model(answer=["A", "B"]))
    assert (result.answer, result.trace.get_events(RevisionEvent)[0].before) == ("dog", "cat")


def test_single_pass_mode_skips_verification():
    assert not run_verify_revise(
        create_model(step=[CAT_STEP, "Answer: B"]), mode="single-pass"
    ).trace.get_events(VerificationEvent)


def test_text_critique_mode_uses_only_critic_without_media():
    model = create_model()
    result = run_verify_revise(model, mode="text-critique")
    assert {
        verdict.source
        for event in result.trace.get_events(VerificationEvent)
        for verdict in event.verdicts
    } == {"critic"}
    assert not any(request.views for request in model.asked("critic"))


def test_reflexion_mode_retries_whole_episode():
    model = create_model(step=[CAT_STEP, "Answer: A", DOG_STEP, "Answer: B"], answer=["A", "B"])
    result = run_verify_revise(model, mode="reflexion")
    assert (result.answer, result.trace.get_events(RevisionEvent)) == ("dog", [])
    assert (
        sum(notice.code == "failed_verification" for notice in result.trace.get_events(NoticeEvent))
        == 1
    )
    assert "prefers" in model.asked("step")[2].text


def test_verify_revise_reports_operands_that_do_not_fit_operation():
    model = create_model(values="[14, 9, 3]", answer="5", plain="5")
    result = run_verify_revise(model, "What is the difference of Mon and Tue?", None)
    assert "invalid_operands" in [notice.code for notice in result.trace.get_events(NoticeEvent)]
    assert "calculate" not in [call.request.tool for call in result.trace.get_events(ToolCallEvent)]
