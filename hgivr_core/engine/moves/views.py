"""Selects the views that a question or a step refers to."""

import re
from collections.abc import Sequence

from hgivr_core.engine.commands import Steps
from hgivr_core.engine.moves.media import crop_image
from hgivr_core.engine.run import Run
from hgivr_core.heuristics.image_references import (
    find_image_mention,
    mentions_several_images,
    remove_image_references,
)
from hgivr_core.media import Box, is_graphic
from hgivr_core.messages import ImageReference

MAX_TOOL_FRAMES = 4


def refers_to_several_views(run: Run, text: str) -> bool:
    """Return whether `run` has several images and `text` compares or combines them."""
    return len(run.media_context.media.images) > 1 and mentions_several_images(text)


def find_named_views(run: Run, text: str) -> tuple[ImageReference, ...] | None:
    """Resolve a reference such as "the second image" or "page 3" against the views' captions.

    Args:
        run: The current run.
        text: A question or a step.

    Returns:
        The views of the one image or page that `text` names, which is empty if it does not
        exist. None if `text` names none or several, or if the views are not numbered.
    """
    mention = find_image_mention(text)
    if not mention or refers_to_several_views(run, text):
        return None
    views = run.media_context.views
    for noun in ("page", "image") if mention.is_page else ("image", "page"):
        matches = (re.search(rf"\b{noun} (\d+)", view.caption, re.IGNORECASE) for view in views)
        positions = [int(match[1]) if match else 0 for match in matches]
        if any(positions):
            named_position = max(positions) if mention.position is None else mention.position
            pairs = zip(views, positions, strict=True)
            return tuple(view for view, position in pairs if position == named_position)
    return None


def select_views(run: Run, text: str) -> tuple[ImageReference, ...]:
    """Select the views that a tool should read for a text.

    Args:
        run: The current run.
        text: A question or a step.

    Returns:
        The views that `text` names, or else all views. For a video, at most four evenly spaced
        frames.
    """
    views = run.media_context.views
    if run.media_context.media.video:
        count = min(len(views), MAX_TOOL_FRAMES)
        return tuple(views[(2 * index + 1) * len(views) // (2 * count)] for index in range(count))
    named_views = find_named_views(run, text)
    return views if named_views is None else named_views


def focus_run(run: Run, text: str) -> tuple[Run, str]:
    """Restrict a run to the one image that a text names.

    Args:
        run: The current run.
        text: A question or a step.

    Returns:
        The run with only that image's views, and `text` with "the image" for the reference.
        Both are unchanged if `text` names no existing image.
    """
    if not (views := find_named_views(run, text)):
        return run, text
    if len(views) == 1:
        views = (views[0].replace(caption=""),)
    return run.with_images(views, run.media_context.detail), remove_image_references(text)


def get_view_phrase(run: Run, text: str) -> str:
    """Return the phrase by which `text` names an image of `run`, such as "image 2", or ""."""
    mention = find_image_mention(text)
    return mention.phrase if mention and find_named_views(run, text) else ""


def crop_view(view: ImageReference, box: Box) -> Steps[ImageReference]:
    """Crop `view` to `box` and keep its caption, which names the source image or frame."""
    return (yield from crop_image(view, box)).replace(caption=view.caption)


def are_photographs(run: Run, views: Sequence[ImageReference]) -> bool:
    """Return whether none of `views` is a graphic, in which the detector misses most objects."""
    return not any(is_graphic(run.media_context.pictures[view.picture]) for view in views)
