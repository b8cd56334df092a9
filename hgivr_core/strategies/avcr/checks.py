"""Decides whether a step needs a check, and tests it against a time window or a region."""

import re
from typing import Any

from hgivr_core.engine import Run, Steps, define_prompt, emit, gather
from hgivr_core.engine.moves import focus_run, generate_caption, score_claim, score_object_presence
from hgivr_core.engine.moves.views import are_photographs, get_view_phrase
from hgivr_core.heuristics.image_references import restore_image_reference
from hgivr_core.heuristics.objects import find_asserted_objects
from hgivr_core.heuristics.sentences import is_claim
from hgivr_core.strategies.avcr.windows import CheckWindow, select_window
from hgivr_core.trace.codes import CheckCode
from hgivr_core.trace.events import CheckEvent, ReasoningEvent

CHECK_INSTRUCTION = define_prompt(
    "avcr.instruction", "If you are unsure of a step, end it with <check>{argument}</check>."
)
WINDOW_ARGUMENT = define_prompt("avcr.window-argument", "start-end in seconds")
MAX_PROBED_OBJECTS = 3
_CHECK_TAG = re.compile(r"\s*<check>([^<]*)(?:</check>)?\.?", re.IGNORECASE)
_TRIGGER_TEXTS: dict[CheckCode, str] = {
    "requested": "the model asked",
    "mandatory": "mandatory on a retry",
    "low_confidence": "low token confidence",
    "failed_probe": "failed a probe",
}


def format_check_instruction(run: Run) -> str:
    """Return the instruction that tells the model of `run` how to request a check."""
    argument = run.format_prompt(WINDOW_ARGUMENT) if run.media_context.media.video else ""
    return run.format_prompt(CHECK_INSTRUCTION, argument=argument)


def remove_check_tag(text: str) -> str:
    """Return `text` without any `<check>` tag."""
    return _CHECK_TAG.sub("", text)


def check_step(run: Run, step: ReasoningEvent, *, is_mandatory: bool) -> Steps[str | None]:
    """Check a step if the model requests it or the step is doubtful, and record the check.

    Args:
        run: The current run.
        step: A recorded step, which may end with a `<check>` tag.
        is_mandatory: Whether to check any claim, doubtful or not.

    Returns:
        If the check refutes the step, a caption of what the media shows instead; otherwise None.
    """
    tag, claim = _CHECK_TAG.search(step.text), remove_check_tag(step.text)
    trigger = "requested" if tag else (yield from _find_trigger(run, step, is_mandatory))
    if trigger is None:
        return None
    focused_run, focused_claim = focus_run(run, claim)
    window = yield from select_window(focused_run, focused_claim, tag[1].strip() if tag else "")
    support, holds, caption = yield from _test_claim(focused_run, focused_claim, window)
    check = yield from emit(
        CheckEvent(
            claim=claim,
            code=trigger,
            trigger=_TRIGGER_TEXTS[trigger],
            views=window.views,
            window=window.times,
            box=window.box,
            support=support,
            holds=holds,
            seen=restore_image_reference(caption, get_view_phrase(run, claim)),
        )
    )
    return check.seen if check.holds is False else None


def _find_trigger(run: Run, step: ReasoningEvent, is_mandatory: bool) -> Steps[CheckCode | None]:
    parameters = run.profile.evidence
    if not is_claim(step.text):
        return None
    if is_mandatory:
        return "mandatory"
    if step.original is None and (step.mean_logprob or 0) < parameters.step_doubtful_logprob:
        return "low_confidence"
    support = yield from _score_support(run, step.text)
    return "failed_probe" if support is None or support < parameters.claim_doubtful_below else None


def _test_claim(
    run: Run, claim: str, window: CheckWindow
) -> Steps[tuple[float | None, bool | None, str]]:
    """Return the support for `claim` in `window`, whether it holds, and any caption."""
    parameters = run.profile.evidence
    settings: dict[str, Any] = {
        "views": window.views,
        "detail": "low" if run.media_context.detail == "low" else "medium",
    }
    support = yield from _score_support(run, claim, **settings)
    if support is None:
        return None, None, ""
    if support >= parameters.claim_doubtful_below:
        return support, True, ""
    # An improbable claim is refuted only if a new caption is clearly more probable.
    caption = yield from generate_caption(run, **settings)
    caption_support = yield from score_claim(run, caption, **settings)
    is_refuted = bool(caption) and (caption_support or 0) >= support + parameters.correction_margin
    if is_refuted and window.times:
        # What one window lacks may happen elsewhere in the video.
        whole_video_support = yield from _score_support(run, claim)
        is_refuted = (whole_video_support or 0) < parameters.claim_doubtful_below
    return support, False if is_refuted else None, caption


def _score_support(run: Run, claim: str, **settings: Any) -> Steps[float | None]:
    """Return the lowest probability among `claim` and the presence of each object it asserts.

    One false noun among true ones hardly lowers the probability of the whole sentence.
    """
    run, claim = focus_run(run, claim)
    probes = [score_claim(run, claim, **settings)]
    if run.media_context.media.video or are_photographs(run, run.media_context.views):
        object_names = find_asserted_objects(claim)[:MAX_PROBED_OBJECTS]
        probes += [score_object_presence(run, name, **settings) for name in object_names]
    supports = yield from gather(probes)
    return min((support for support in supports if support is not None), default=None)
