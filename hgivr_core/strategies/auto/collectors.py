"""The operation of each evidence source. Each records its answer, or returns None without one."""

from hgivr_core.engine import Run, Steps
from hgivr_core.engine.moves import (
    Framing,
    ToolResultCache,
    answer,
    compute_log_odds,
    generate_final_answer,
    list_search_targets,
    record_answer,
    record_text,
    search_image,
    select_detail,
)
from hgivr_core.engine.moves.views import crop_view
from hgivr_core.media import Detail
from hgivr_core.media.boxes import expand_box
from hgivr_core.strategies.auto.fusion import compute_sigmoid
from hgivr_core.tools.thresholds import COMPUTED_ANSWER_CONFIDENCE, EVEN_ODDS_SCORE
from hgivr_core.trace.events import AnswerEvent, ReasoningEvent, ZoomEvent

MAX_SEARCH_PROBES = 20


def answer_at_detail(run: Run, detail: Detail) -> Steps[AnswerEvent]:
    """Ask the model, with the whole media of `run` at `detail`."""
    return (yield from answer((yield from select_detail(run, detail))))


def answer_with_transcript(run: Run, cache: ToolResultCache, detail: Detail) -> Steps[AnswerEvent]:
    """Ask the model, with the whole media at `detail` and the OCR text from `cache`."""
    run = yield from select_detail(run, detail)
    return (yield from answer(run, Framing(before=(yield from cache.read_transcript()))))


def answer_from_detector(
    run: Run, cache: ToolResultCache, object_name: str
) -> Steps[AnswerEvent | None]:
    """Convert the detector's score for `object_name` to a yes or no, without a model call."""
    detections = yield from cache.detect_objects([object_name], cache.question_views)
    if not detections:
        return None
    score = detections[object_name].result.score or 0
    log_odds = compute_log_odds(score) - compute_log_odds(EVEN_ODDS_SCORE)
    yes_probability = round(compute_sigmoid(log_odds), 4)
    belief = {"yes": yes_probability, "no": round(1 - yes_probability, 4)}
    text = max(belief, key=belief.__getitem__)
    event = AnswerEvent(
        text=text,
        key=run.question.get_answer_key(text),
        rule="detected",
        belief=belief,
        confidence=belief[text],
        confidence_source="detector",
    )
    return (yield from record_answer(run, event))


def answer_from_detected_box(
    run: Run, cache: ToolResultCache, object_name: str
) -> Steps[AnswerEvent | None]:
    """Ask the model, with a crop of the detector's best box for `object_name`."""
    detections = yield from cache.detect_objects([object_name], cache.question_views)
    if not detections or not (box := detections[object_name].result.box):
        return None
    crop = yield from crop_view(detections[object_name].view, expand_box(box))
    yield ZoomEvent(view=crop, reason=f"The detector's best box for a {object_name}.")
    return (yield from answer(run.with_images((crop,), "low")))


def answer_from_printed_values(run: Run, cache: ToolResultCache) -> Steps[AnswerEvent | None]:
    """Compute the answer from the OCR lines in `cache`. If a fork edits the step, ask the model."""
    if not (computed := (yield from cache.compute_answer())):
        return None
    step = yield from record_text(
        ReasoningEvent(text=computed.step, label="Computation", author="engine")
    )
    if step.original is not None:
        return (yield from generate_final_answer(run, [step.text]))
    event = computed.answer.replace(
        confidence=COMPUTED_ANSWER_CONFIDENCE,
        confidence_source="typical accuracy of an answer computed from OCR",
    )
    return (yield from record_answer(run, event))


def answer_from_search(run: Run) -> Steps[AnswerEvent | None]:
    """Ask the model, with the crop in which a visual search finds the objects of the question."""
    threshold = run.profile.evidence.search_threshold
    crop = yield from search_image(run, list_search_targets(run), MAX_SEARCH_PROBES, threshold)
    return (yield from answer(run.with_images((crop,), "low"))) if crop else None
