"""Search a large image for the objects that the question names, and answer from a crop."""

from pydantic import Field

from hgivr_core.engine import Options, Outcome, Phase, Run, Steps, Strategy
from hgivr_core.engine.moves import answer, list_search_targets, search_image
from hgivr_core.engine.moves.visual_search import has_large_view
from hgivr_core.trace.events import DecisionEvent


class ZoomOptions(Options):
    looks: int = Field(
        default=24, ge=4, le=160, description="The maximum number of crops to probe."
    )
    threshold: float = Field(
        default=0.8,
        ge=0.5,
        le=1,
        description="The probability above which an object counts as found.",
    )


def run_zoom(run: Run, options: ZoomOptions) -> Steps[Outcome]:
    """Answer from the crop that the search finds, or else from the whole image."""
    crop = None
    if targets := list_search_targets(run):
        yield Phase("Search")
        crop = yield from search_image(run, targets, options.looks, options.threshold)
    yield Phase("Answer")
    if crop:
        return Outcome((yield from answer(run.with_images((crop,), "low"))), "found")
    if targets:
        reason = "No crop is likely to hold the objects that the question names."
    elif has_large_view(run):
        reason = "A crop of one or two named objects cannot answer this question."
    else:
        reason = "The search applies only to a large image."
    action = f"Answer from the whole {run.media_context.noun}"
    yield DecisionEvent(code="answer", action=action, reason=reason)
    return Outcome((yield from answer(run)), "not found" if targets else "answered")


STRATEGY = Strategy(
    name="zoom",
    summary="Search a large image for the objects in the question, and answer from a crop.",
    options=ZoomOptions,
    steps=run_zoom,
)
