"""The public functions that start a run, or fork a recorded one."""

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Self

from hgivr_core.engine import Task, execute
from hgivr_core.forking import create_fork_task
from hgivr_core.media import MediaSource
from hgivr_core.models import Model, resolve_model
from hgivr_core.run_parameters import create_task
from hgivr_core.trace import Trace, load_trace, record_events
from hgivr_core.trace.events import Event

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    """The outcome of a run.

    Attributes:
        answer: The final answer, or None if the model gave none.
        confidence: From 0 to 1, or None if none could be computed.
        stop_reason: Why the strategy stopped.
        calls: The number of model calls.
        input_tokens: Their input tokens.
        output_tokens: Their output tokens.
        seconds: The run's duration.
        confidence_source: How `confidence` was computed.
        concerns: Objections that were not resolved.
        trace: All stored events of the run.
    """

    answer: str | None
    confidence: float | None
    stop_reason: str
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    confidence_source: str | None
    concerns: tuple[str, ...]
    trace: Trace = field(repr=False)

    @classmethod
    def from_events(cls, events: Iterable[Event]) -> Self:
        """Consume the `events` of a whole run."""
        trace = Trace.from_events(events)
        end = trace.finished
        assert end is not None
        return cls(
            **end.get_summary(),
            confidence_source=end.confidence_source,
            concerns=end.concerns,
            trace=trace,
        )


def run(
    media: MediaSource,
    question: str,
    *,
    model: Model | str | None = None,
    verifier: Model | str | None = None,
    trace: FilePath | None = None,
    **parameters: Any,
) -> Result:
    """Answer a question about an image, several images or a video.

    Args:
        media: A path, a PIL image or a list of images.
        question: The question.
        model: A loaded model or a model's name; by default the one for this hardware.
        verifier: A second model that grades and criticizes; by default `model`.
        trace: A file to record the run in.
        **parameters: The fields of `RunParameters`, such as `choices`, `strategy` and `seed`.

    Raises:
        InputError: An argument is invalid, or the media cannot be read.
        ModelError: A model, a server or a tool failed.
    """
    return Result.from_events(
        stream(media, question, model=model, verifier=verifier, trace=trace, **parameters)
    )


def stream(
    media: MediaSource,
    question: str,
    *,
    model: Model | str | None = None,
    verifier: Model | str | None = None,
    trace: FilePath | None = None,
    **parameters: Any,
) -> Generator[Event, None, None]:
    """Yield the events of a run as they happen. The arguments are those of `run`.

    Invalid input raises at once, before the first event. Closing the generator stops the run.
    """
    return _stream_events(create_task(media, question, **parameters), model, verifier, trace)


def fork(
    source: Trace | FilePath,
    place: str,
    text: str,
    *,
    model: Model | str | None = None,
    verifier: Model | str | None = None,
    media: MediaSource | None = None,
    **parameters: Any,
) -> Result:
    """Replace a description, step or answer of a recorded run, and continue from there.

    Args:
        source: The trace, or its file.
        place: The `place` of the event to replace.
        text: The replacement text.
        model: The model that continues the run.
        verifier: A second model that grades and criticizes; by default `model`.
        media: The video file, if the run was on a video. A trace holds its images itself.
        **parameters: What a trace cannot store: a `strategy` object, `tools` and `middleware`.

    Raises:
        InputError: There is nothing to edit at `place`, or the video is missing.
        ModelError: A model, a server or a tool failed.
    """
    original = source if isinstance(source, Trace) else load_trace(source)
    task = create_fork_task(original, place, text, media, **parameters)
    return Result.from_events(_stream_events(task, model, verifier, None))


def _stream_events(
    task: Task, model: Model | str | None, verifier: Model | str | None, trace_path: FilePath | None
) -> Generator[Event, None, None]:
    main_model, verifier_model = resolve_model(model), resolve_model(verifier) if verifier else None
    with closing(execute(task, main_model, verifier_model)) as events:
        yield from events if trace_path is None else record_events(events, trace_path)
