import math

import pytest

from hgivr_core import fork
from hgivr_core.trace.events import (
    ReasoningEvent,
    VerificationEvent,
)
from tests.scripted_model import (
    likely,
    run_strategy,
)
from tests.verifiers.helpers import (
    CAT,
    CHART,
    COFFEE,
    TOOLS,
    create_model,
    get_verdict,
    verify_answer,
    verify_steps,
)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("The total is $10.00.", True),
        ("The total on the receipt is 10 dollars.", True),
        ("The soup costs $7.80 and the tea costs $2.20.", True),
        ("The invoice number is INV-2024-001.", True),
        ('The text says "Cafe".', True),
        ("The total is $7.80.", False),
        ("The soup costs $2.20 and the tea costs $7.80.", False),
        ("The invoice number is INV-2024-007.", False),
        ('The title reads "Grand Hotel".', False),
        ("The tip is $7.80.", None),
        ("The total is not $7.80.", None),
        ("The total without tea is $7.80.", None),
        ("The total is more than $7.80.", None),
        ("The soup costs about $8.", None),
        ("Last week, the total was $7.80.", None),
        ("There are 4 lines on the receipt.", None),
        ('The customer is called "Cash".', None),
        ("The tip is 20 - 10 = 10.", None),
        ("The tip is 20 - 10 = 12.", False),
    ],
)
def test_verify_step_matches_printed_value_with_label(step, expected):
    assert get_verdict(verify_steps(CHART, step)[0]).passed is expected


def test_verify_answer_abstains_on_value_that_is_merely_printed():
    result = verify_answer(CHART, "How much did the drinks cost?", likely("7.80", -2))
    assert {
        verdict.passed for verdict in result.trace.get_events(VerificationEvent)[-1].verdicts
    } == {None}
    assert (result.stop_reason, result.confidence) == (
        "unverified",
        pytest.approx(math.exp(-2), abs=1e-4),
    )


def test_verify_revise_answers_with_value_beside_label():
    assert verify_answer(CHART, "What is the total?", "7.80").answer == "$10.00"
    assert verify_answer(CHART, "What is the invoice number?", "7").answer == "INV-2024-001"


def test_verify_answer_fails_when_label_has_another_value():
    model = create_model(answer="7.80", plain="7.80")
    result = run_strategy(
        model, "verify-revise", "What is the total?", None, CHART, revisions=0, tools=TOOLS
    )
    step = next(step for step in result.trace.get_events(ReasoningEvent) if "beside" in step.text)
    forked = fork(result.trace, step.place, "The soup comes first.", model=model, tools=TOOLS)
    verdict = get_verdict(forked.trace.get_events(VerificationEvent)[-1])
    assert (verdict.passed, verdict.evidence) == (False, 'The value beside "Total" is $10.00.')


@pytest.mark.parametrize(("question", "expected"), [("a cup", False), ("a red cup", None)])
def test_verify_answer_uses_detector_for_plain_presence_only(question, expected):
    result = verify_answer(COFFEE, f"Is there {question}?", "no")
    assert get_verdict(result.trace.get_events(VerificationEvent)[-1]).passed is expected


@pytest.mark.parametrize(
    ("media", "step", "expected"),
    [
        (COFFEE, "There is a cup and no dog.", True),
        (COFFEE, "There is no cup.", False),
        (COFFEE, "A dog is under the cup.", False),
        (COFFEE, "The cup is left of the plate.", None),
        (COFFEE, "There is a red cup.", None),
        (COFFEE, "There is no cup on the left.", None),
        (COFFEE, "The foam looks like a dog.", None),
        ([CAT, COFFEE], "The second image shows a cup.", True),
        ([CAT, COFFEE], "There is no cat in Image 2.", True),
        ([CAT, COFFEE], "In the last picture, there is a cup.", True),
        ([CAT, COFFEE], "There is a cup.", True),
        ([CAT, COFFEE], "The first image shows a cup.", False),
        ([CAT, COFFEE], "There is no cat.", None),
        ([CAT, COFFEE], "The first image shows a cat and the second a cup.", None),
        ([CAT, COFFEE], "The third image shows a cup.", None),
        ([CAT, CHART], "The total in the second image is $10.00.", True),
        ([CAT, CHART], "In image 2, the total is $7.80.", False),
    ],
)
def test_verify_step_judges_whole_claim_in_named_views(media, step, expected):
    assert get_verdict(verify_steps(media, step)[0]).passed is expected


def test_verify_step_does_not_refute_video_claim_from_frames(clip):
    [event, *_] = verify_steps(clip, "The video shows a dog.")
    assert get_verdict(event).passed is None
