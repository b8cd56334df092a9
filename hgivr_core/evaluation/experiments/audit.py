"""Measures the effect of verification in a recorded run of verify-revise."""

from hgivr_core.engine import Run, Steps, gather
from hgivr_core.engine.moves import score_claim
from hgivr_core.evaluation.records import FaultOutcome, VerificationStatistics
from hgivr_core.fault_injection import PATCH_SUBJECT
from hgivr_core.heuristics.sentences import is_claim
from hgivr_core.trace import Trace
from hgivr_core.trace.events import NoticeEvent, ReasoningEvent, RevisionEvent, VerificationEvent

SUPPORT_THRESHOLD = 0.5
_FAULT_CODES = ("region_fault", "tool_fault")


def audit_verification(run: Run, trace: Trace) -> Steps[VerificationStatistics]:
    """Count a run's verifications, and probe the claims that it kept.

    The claims are probed again, so that a run without verification is measured too.

    Args:
        run: A run on the same media and question.
        trace: The recorded run.
    """
    steps = trace.get_events(ReasoningEvent)
    kept_texts = [_get_kept_text(trace, step) for step in steps if step.author == "model"]
    probabilities = yield from gather(
        [score_claim(run, text, role="verifier") for text in kept_texts if is_claim(text)]
    )
    return VerificationStatistics(
        steps=len(steps) + 1,
        revisions=len(trace.get_events(RevisionEvent)),
        alarms=sum(verification.failed for verification in trace.get_events(VerificationEvent)),
        claims=len(probabilities),
        supported=sum((probability or 0) > SUPPORT_THRESHOLD for probability in probabilities),
        fault=_classify_fault_outcome(trace),
    )


def _get_verifications(trace: Trace, step: ReasoningEvent) -> list[VerificationEvent]:
    """Return the verifications of `step` and of its revisions, which share its span."""
    return [event for event in trace.get_events(VerificationEvent) if event.span == step.span]


def _get_kept_text(trace: Trace, step: ReasoningEvent) -> str:
    if verifications := _get_verifications(trace, step):
        return max(verifications, key=lambda event: event.ranking_score).text
    return step.text


def _classify_fault_outcome(trace: Trace) -> FaultOutcome | None:
    """Return None if no fault was injected, or if it did not affect its step."""
    notices = trace.get_events(NoticeEvent)
    notice = next((notice for notice in notices if notice.code in _FAULT_CODES), None)
    if notice is None:
        return None
    steps = trace.get_events(ReasoningEvent)
    step = next((step for step in steps if step.span == notice.span), None)
    if step is None:
        return None
    is_region_fault = notice.code == "region_fault"
    if is_region_fault and (
        not PATCH_SUBJECT.search(step.text) or PATCH_SUBJECT.search(trace.started.question.text)
    ):
        return None
    verifications = _get_verifications(trace, step)
    if not verifications or not verifications[0].failed:
        return "missed"
    best = max(verifications, key=lambda event: event.ranking_score)
    if best.failed or (is_region_fault and PATCH_SUBJECT.search(best.text)):
        return "detected"
    return "corrected"
