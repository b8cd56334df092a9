"""Selects the evidence sources that apply to a question, with their costs and weights."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from hgivr_core.engine import Run, Steps
from hgivr_core.engine.media_context import MAX_HIGH_DETAIL_IMAGES, MAX_MEDIUM_DETAIL_IMAGES
from hgivr_core.engine.moves import ToolResultCache, list_search_targets
from hgivr_core.engine.moves.printed_values import may_be_computable
from hgivr_core.engine.moves.views import are_photographs
from hgivr_core.heuristics.charts.tokenizer import has_operator
from hgivr_core.heuristics.objects import parse_presence_question
from hgivr_core.media import FRAME_COUNT, Detail, estimate_required_detail
from hgivr_core.strategies.auto.collectors import (
    MAX_SEARCH_PROBES,
    answer_at_detail,
    answer_from_detected_box,
    answer_from_detector,
    answer_from_printed_values,
    answer_from_search,
    answer_with_transcript,
)
from hgivr_core.trace.events import AnswerEvent

# The unit of cost is the encoding of one image at low detail.
DETECTOR_COST = 1
OCR_COST = 2
# Medium detail shows all pixels of an image up to this side.
MEDIUM_DETAIL_SIDE = 1024
# An image with a longer side is searched, since even high detail may scale it down.
MIN_SEARCH_SIDE = 2048


@dataclass(frozen=True, kw_only=True)
class EvidenceSource:
    """A way to get one more answer to the question.

    Attributes:
        title: The action, as display text.
        reason: Why it may help, as display text.
        cost: What it takes from the budget.
        group: Sources of one group make the same errors, so a later answer replaces an earlier one.
        weight: The weight of its answer in the fusion.
        collect_answer: The operation that records and returns its answer, if it finds one.
        is_decisive: Whether it finds what no view of the whole media can. Such a source runs even
            after a confident answer, and no source runs after it has answered.
    """

    title: str
    reason: str
    cost: int
    group: str
    weight: float = 1.0
    collect_answer: Callable[[], Steps[AnswerEvent | None]]
    is_decisive: bool = False


def create_first_source(run: Run) -> EvidenceSource:
    """Return the cheapest source for `run`. Pages are illegible at low detail, so get their own."""
    media_context = run.media_context
    detail = media_context.chosen_detail if media_context.media.has_pages else "low"
    return _create_detail_source(run, detail, title="First answer", reason="")


def list_sources(run: Run, budget: int) -> Iterator[EvidenceSource]:
    """Yield the further sources, in the order in which they should be queried.

    Args:
        run: The current run.
        budget: The total budget, which decides between medium and high detail.
    """
    media = run.media_context.media
    if media.video:
        yield from _list_video_sources(run, media.video.frame_count)
        return
    cache = ToolResultCache(run)
    longest_side = max(max(image.width, image.height) for image in media.images)
    if object_name := _find_detectable_object(run, cache):
        yield from _list_detector_sources(run, cache, object_name)
    elif not are_photographs(run, cache.question_views) and may_be_computable(run.question):
        yield _create_computation_source(run, cache)
    if longest_side > MIN_SEARCH_SIDE and not media.has_pages and list_search_targets(run):
        yield EvidenceSource(
            title="Search the image",
            reason="The image is large, and the objects in the question may be small in it.",
            cost=MAX_SEARCH_PROBES + 1,
            group="search",
            weight=run.profile.evidence.search_weight,
            collect_answer=partial(answer_from_search, run),
            is_decisive=True,
        )
    is_large = longest_side > MEDIUM_DETAIL_SIDE
    # For a small photograph, more detail adds nothing to the crop of the detected object.
    if is_large or not object_name:
        yield from _list_detail_sources(run, cache, budget, is_large=is_large)


def _list_video_sources(run: Run, frame_count: int) -> Iterator[EvidenceSource]:
    reason = "The first answer used few frames."
    if frame_count > FRAME_COUNT["low"]:
        yield _create_detail_source(run, "medium", title="Sample more frames", reason=reason)
    reason = "A brief event may lie between the frames used so far."
    if frame_count > FRAME_COUNT["medium"]:
        yield _create_detail_source(run, "high", title="Sample frames densely", reason=reason)


def _find_detectable_object(run: Run, cache: ToolResultCache) -> str | None:
    """Return the object of a presence question, unless an image is grayscale or a drawing."""
    if run.analysis.answer_type != "yes-no":
        return None
    images = [run.media_context.pictures[view.picture] for view in cache.question_views]
    is_in_color = images and all(image.has_many_colors for image in images)
    return parse_presence_question(run.question.text) if is_in_color else None


def _list_detector_sources(
    run: Run, cache: ToolResultCache, object_name: str
) -> Iterator[EvidenceSource]:
    yield EvidenceSource(
        title="Run the detector",
        reason=f"The detector can find a {object_name} independently of the model.",
        cost=DETECTOR_COST * len(cache.question_views),
        group="detector",
        weight=run.profile.evidence.detector_weight,
        collect_answer=partial(answer_from_detector, run, cache, object_name),
    )
    yield EvidenceSource(
        title="Zoom in",
        reason="A small object may not be visible at low detail.",
        cost=1,
        group="close-up",
        weight=run.profile.evidence.close_up_weight,
        collect_answer=partial(answer_from_detected_box, run, cache, object_name),
    )


def _create_computation_source(run: Run, cache: ToolResultCache) -> EvidenceSource:
    if has_operator(run.question.text):
        reason = "The question compares or combines values, which a calculator does exactly."
    else:
        reason = "The answer may be printed beside its label."
    return EvidenceSource(
        title="Read the printed values",
        reason=reason,
        cost=OCR_COST * len(cache.question_views),
        group="computation",
        weight=run.profile.evidence.computation_weight,
        collect_answer=partial(answer_from_printed_values, run, cache),
        is_decisive=True,
    )


def _list_detail_sources(
    run: Run, cache: ToolResultCache, budget: int, *, is_large: bool
) -> Iterator[EvidenceSource]:
    """Yield the highest useful detail level that fits `budget` and the context, if there is one."""
    media, ocr_cost = run.media_context.media, OCR_COST * len(cache.question_views)
    if len(media.images) > MAX_MEDIUM_DETAIL_IMAGES:
        return
    uses_high_detail = (
        (is_large or any(estimate_required_detail(image) != "low" for image in media.images))
        and len(media.images) <= MAX_HIGH_DETAIL_IMAGES
        and _compute_detail_cost(run, "high") + ocr_cost <= budget
    )
    detail: Detail = "high" if uses_high_detail else "medium"
    if media.has_pages and detail == "medium" and run.media_context.chosen_detail == "high":
        return
    reason = "The first answer used a low resolution."
    source = _create_detail_source(run, detail, title=f"Use {detail} detail", reason=reason)
    has_graphic = not are_photographs(run, cache.question_views)
    if has_graphic and run.analysis.answer_type in {"number", "short"}:
        source = replace(
            source,
            reason=f"{reason} OCR also adds the printed text to the prompt.",
            # The computation source has already paid for OCR, whose result is cached.
            cost=source.cost + (0 if may_be_computable(run.question) else ocr_cost),
            collect_answer=partial(answer_with_transcript, run, cache, detail),
        )
    yield source


def _create_detail_source(run: Run, detail: Detail, *, title: str, reason: str) -> EvidenceSource:
    return EvidenceSource(
        title=title,
        reason=reason,
        cost=_compute_detail_cost(run, detail),
        group="whole media",
        collect_answer=partial(answer_at_detail, run, detail),
    )


def _compute_detail_cost(run: Run, detail: Detail) -> int:
    media, parameters = run.media_context.media, run.profile.evidence
    if media.video:
        return FRAME_COUNT[detail]
    costs = {"low": 1, "medium": parameters.medium_detail_cost, "high": parameters.high_detail_cost}
    return costs[detail] * len(media.images)
