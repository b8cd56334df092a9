"""Best-first search over the crops of a large image, guided by the model's presence probes.

The method follows "ZoomEye: Enhancing Multimodal LLMs with Human-Like Zooming Capabilities
through Tree-Based Image Exploration".
"""

from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.engine.commands import Steps, gather
from hgivr_core.engine.moves.media import crop_image
from hgivr_core.engine.moves.scoring import compute_log_odds, score_object_presence
from hgivr_core.engine.moves.views import crop_view, refers_to_several_views, select_views
from hgivr_core.engine.run import Run
from hgivr_core.heuristics.questions import needs_whole_image
from hgivr_core.media import LONGEST_SIDE, Box
from hgivr_core.media.boxes import FULL_BOX, compute_area, merge_boxes, split_box
from hgivr_core.messages import ImageReference, ToolResultItem
from hgivr_core.trace.events import ZoomEvent

MAX_TARGETS = 2
LOW_DETAIL_SIDE = LONGEST_SIDE["low"] or 0
# A region is not split if low detail shows it at this scale or a larger one.
MIN_SUFFICIENT_SCALE = 0.8


@dataclass(frozen=True)
class _Region:
    """A node of the search tree: a `box` of `view`, with the probability of the target in it."""

    view: ImageReference
    box: Box = FULL_BOX
    depth: int = 0
    probability: float = 0.0


def has_large_view(run: Run) -> bool:
    """Return whether low detail scales down an image that the question of `run` refers to."""
    views = () if run.media_context.media.video else select_views(run, run.question.text)
    return any(_can_split(run, _Region(view)) for view in views)


def list_search_targets(run: Run) -> tuple[str, ...]:
    """List the objects that a visual search should find.

    Args:
        run: The current run.

    Returns:
        The one or two objects that the question names. It is empty unless an image is large and
        a crop of those objects can answer the question.
    """
    question, targets = run.question.text, run.analysis.target_objects
    if needs_whole_image(question) or refers_to_several_views(run, question):
        return ()
    return targets if len(targets) <= MAX_TARGETS and has_large_view(run) else ()


def search_image(
    run: Run, targets: Sequence[str], max_probes: int, threshold: float
) -> Steps[ImageReference | None]:
    """Search the images that the question refers to for a crop that holds the given objects.

    Args:
        run: The current run.
        targets: The names of one or more objects.
        max_probes: The maximum number of model calls, which the targets share equally.
        threshold: The presence probability above which an object counts as found.

    Returns:
        The crop, or None unless every target is more likely present than absent in one image.
    """
    regions = []
    for target in targets:
        regions.append(
            (yield from _find_target(run, target, max_probes // len(targets), threshold))
        )
    if any(region.probability < 0.5 or region.box == FULL_BOX for region in regions):
        return None
    if len({region.view for region in regions}) > 1:
        return None
    view = yield from crop_view(regions[0].view, merge_boxes([region.box for region in regions]))
    yield ZoomEvent(view=view, reason=f"The best view of the {' and the '.join(targets)}.")
    return view


def _find_target(run: Run, target: str, max_probes: int, threshold: float) -> Steps[_Region]:
    views, remaining_probes = select_views(run, run.question.text), max_probes
    visited = [_Region(view) for view in views]
    if len(views) > 1:
        # One probe of each image decides which of them is split first.
        if (remaining_probes := remaining_probes - len(views)) < 0:
            return visited[0]
        probabilities = yield from _probe_views(run, target, views)
        visited = [
            _Region(view, probability=probability)
            for view, probability in zip(views, probabilities, strict=True)
        ]

    def get_priority(region: _Region) -> tuple[bool, float]:
        # A coarse crop can hide an object that a finer one shows, so a low depth is preferred.
        penalty = run.profile.evidence.search_depth_penalty * region.depth
        return region.probability > threshold, compute_log_odds(region.probability) - penalty

    frontier = [region for region in visited if _can_split(run, region)]
    while frontier:
        parent = max(frontier, key=get_priority)
        frontier.remove(parent)
        image = run.media_context.pictures[parent.view.picture]
        boxes = split_box(parent.box, image.width / image.height)
        if (remaining_probes := remaining_probes - len(boxes)) < 0:
            break
        children = yield from _expand_region(run, target, parent, boxes)
        visited += children
        frontier += [child for child in children if _can_split(run, child)]
        best_child = max(children, key=lambda region: region.probability)
        # A region in which the target is found is split once more, if its resolution allows.
        is_found_in_leaf = best_child.probability > threshold and best_child not in frontier
        if parent.probability > threshold or is_found_in_leaf:
            break
    return max(
        visited,
        key=lambda region: (
            min(region.probability, threshold),
            -compute_area(region.box),
            region.probability,
        ),
    )


def _expand_region(
    run: Run, target: str, parent: _Region, boxes: Sequence[Box]
) -> Steps[list[_Region]]:
    crops = yield from gather([crop_image(parent.view, box) for box in boxes])
    probabilities = yield from _probe_views(run, target, crops)
    children = [
        _Region(parent.view, box=box, depth=parent.depth + 1, probability=probability)
        for box, probability in zip(boxes, probabilities, strict=True)
    ]
    best_probability = max(probabilities)
    yield ZoomEvent(
        view=crops[probabilities.index(best_probability)],
        reason=f"Of {len(boxes)} crops, this is the most likely to hold the {target} "
        f"({best_probability:.0%}).",
        rivals=tuple(
            ToolResultItem(text=target, score=child.probability, box=child.box)
            for child in children
        ),
    )
    return children


def _probe_views(run: Run, target: str, views: Sequence[ImageReference]) -> Steps[list[float]]:
    probes = [score_object_presence(run, target, views=(view,), detail="low") for view in views]
    return [probability or 0 for probability in (yield from gather(probes))]


def _can_split(run: Run, region: _Region) -> bool:
    image = run.media_context.pictures[region.view.picture]
    left, top, right, bottom = region.box
    longest_side = max(image.width * (right - left), image.height * (bottom - top))
    return longest_side * MIN_SUFFICIENT_SCALE > LOW_DETAIL_SIDE
