"""Builds the task that continues a trace from an edited step."""

from dataclasses import replace
from typing import Any

from hgivr_core import limits
from hgivr_core.engine import Task
from hgivr_core.errors import InputError
from hgivr_core.fault_injection import ToolFault
from hgivr_core.media import Media, MediaSource, load_media
from hgivr_core.run_parameters import create_task
from hgivr_core.trace import Trace
from hgivr_core.trace.events import EditableEvent, NoticeEvent


def create_fork_task(
    trace: Trace, place: str, text: str, media: MediaSource | None = None, **parameters: Any
) -> Task:
    """Return the trace's task with one more edit, and its earlier events to replay.

    Args:
        trace: The original run.
        place: The `place` of a description, step or answer in it.
        text: The replacement text.
        media: The video file, if the run was on a video.
        **parameters: What a trace cannot store: a `strategy` object, `tools` and `middleware`.

    Raises:
        InputError: There is nothing to edit at `place`, `text` is blank, or the video is missing.
    """
    started = trace.started
    places = [event.place if isinstance(event, EditableEvent) else None for event in trace.events]
    if not place or place not in places:
        raise InputError(f"The trace has nothing to edit at {place!r}; use an event's `place`.")
    if not text.strip():
        raise InputError("The new text is blank; write what should stand there.")
    limits.STEP.check("The new text", len(text))
    index = places.index(place)
    # A trace is untrusted input, so its values are validated like typed ones.
    recorded: dict[str, Any] = {
        name: getattr(started, name)
        for name in ("strategy", "options", "start", "detail", "seed", "prompts")
    }
    recorded |= started.question.model_dump(exclude={"text"})
    task = create_task(_restore_media(trace, media), started.question.text, **recorded | parameters)
    replay = trace.events[1 : index + 1]
    # The trace holds the tool's true result, but the recorded steps followed the false one.
    has_tool_fault = any(isinstance(e, NoticeEvent) and e.code == "tool_fault" for e in replay)
    earlier_edits = {
        other: edit for other, edit in started.edits.items() if other in places[:index]
    }
    return replace(
        task,
        question=started.question,
        expected=started.expected,
        pool=started.pool,
        edits=earlier_edits | {place: text.strip()},
        replay=replay,
        middleware=(ToolFault(), *task.middleware) if has_tool_fault else task.middleware,
    )


def _restore_media(trace: Trace, supplied: MediaSource | None) -> Media:
    started, images = trace.started, trace.pictures
    if started.video_hash is None:
        if not started.views or any(view.picture not in images for view in started.views):
            raise InputError("The trace lacks its pictures; record the run again.")
        return Media(
            images=tuple(images[view.picture] for view in started.views),
            captions=tuple(view.caption for view in started.views),
        )
    video = None if supplied is None else load_media(supplied).restore_window(started.video_hash)
    if video is None:
        raise InputError("A trace does not hold its video; supply the same video file again.")
    return video
