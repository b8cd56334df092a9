"""Selects what a check shows: a time window of a video, or a region of an image."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from hgivr_core.answers import Question
from hgivr_core.engine import Run, Steps, define_prompt
from hgivr_core.engine.moves import crop_image, decode_frames, score_options
from hgivr_core.engine.moves.prompts import ANSWER_LEAD, format_answer_instruction, format_question
from hgivr_core.heuristics.time_windows import parse_time_window
from hgivr_core.media import Box
from hgivr_core.messages import ImageReference
from hgivr_core.trace.events import NoticeEvent

WINDOW_QUESTION = define_prompt(
    "avcr.window", 'Where in the {noun} should one look to check the statement "{claim}"?'
)
TIME_CHOICE = define_prompt("avcr.time-choice", "from {start} s to {end} s")
REGIONS = {
    define_prompt("avcr.region.center", "the centre"): (0.2, 0.2, 0.8, 0.8),
    define_prompt("avcr.region.top-left", "the top left"): (0.0, 0.0, 0.6, 0.6),
    define_prompt("avcr.region.top-right", "the top right"): (0.4, 0.0, 1.0, 0.6),
    define_prompt("avcr.region.bottom-left", "the bottom left"): (0.0, 0.4, 0.6, 1.0),
    define_prompt("avcr.region.bottom-right", "the bottom right"): (0.4, 0.4, 1.0, 1.0),
}
# As fractions of the duration. Each window gets as many frames as the whole video had.
TIME_WINDOWS = ((0.25, 0.75), (0.0, 0.5), (0.5, 1.0))
MAX_WINDOW_FRAMES = 8


@dataclass(frozen=True)
class CheckWindow:
    """The `views` of a check. Without `times` in seconds or a `box`, they cover the whole media."""

    views: tuple[ImageReference, ...]
    times: tuple[float, float] | None = None
    box: Box | None = None


def select_window(run: Run, claim: str, requested_window: str) -> Steps[CheckWindow]:
    """Have the model select where to check a claim, and decode the frames or crop the region.

    Args:
        run: The current run.
        claim: The claim.
        requested_window: The content of the step's `<check>` tag, or "". Only a video uses it.

    Returns:
        The window. If the model names no valid one, it is the whole media, with a notice.
    """
    if video := run.media_context.media.video:
        window = yield from _select_frames(run, claim, requested_window, video.duration)
    else:
        window = yield from _select_region(run, claim)
    if not window.times and not window.box:
        noun = run.media_context.noun
        text = f"The model named no valid window, so the check covers the whole {noun}."
        yield NoticeEvent(topic="fallback", code="invalid_window", text=text)
    return window


def _select_frames(
    run: Run, claim: str, requested_window: str, duration: float
) -> Steps[CheckWindow]:
    if requested_window:
        times = parse_time_window(requested_window, duration)
    else:
        windows = [
            (round(start * duration, 2), round(end * duration, 2)) for start, end in TIME_WINDOWS
        ]
        choices = [
            run.format_prompt(TIME_CHOICE, start=f"{start:.1f}", end=f"{end:.1f}")
            for start, end in windows
        ]
        index = yield from _ask_for_location(run, claim, choices)
        times = None if index is None else windows[index]
    frame_count = min(len(run.media_context.views), MAX_WINDOW_FRAMES)
    frames = yield from decode_frames(frame_count if times else 2 * frame_count, times)
    return CheckWindow(frames, times=times)


def _select_region(run: Run, claim: str) -> Steps[CheckWindow]:
    """Return all of the run's views, followed by a crop of one of them."""
    views = run.media_context.views
    view = views[0]
    if len(views) > 1:
        captions = [other.caption.rstrip(":") for other in views[: len(ascii_uppercase)]]
        view = views[(yield from _ask_for_location(run, claim, captions)) or 0]
    view_run = run.with_images((view,), run.media_context.detail)
    choices = [run.format_prompt(region) for region in REGIONS]
    if (index := (yield from _ask_for_location(view_run, claim, choices))) is None:
        return CheckWindow(views)
    box = list(REGIONS.values())[index]
    caption = f"Close-up of {view.caption.lower()}" if view.caption else "Close-up:"
    crop = yield from crop_image(view, box)
    return CheckWindow((*views, crop.replace(caption=caption)), box=box)


def _ask_for_location(run: Run, claim: str, choices: Sequence[str]) -> Steps[int | None]:
    question = Question(
        text=run.format_prompt(WINDOW_QUESTION, claim=claim), choices=tuple(choices)
    )
    prompt = f"{format_question(question)}\n{format_answer_instruction(run, 'choice')}"
    probabilities = yield from score_options(
        run, "window", prompt, question.letters, lead=ANSWER_LEAD
    )
    return probabilities.index(max(probabilities)) if probabilities else None
