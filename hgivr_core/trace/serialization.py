"""The trace file: a versioned header, then one JSON event on each line."""

import os
import shutil
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError

from hgivr_core import limits
from hgivr_core.errors import InputError, format_validation_error
from hgivr_core.media import EncodedImage
from hgivr_core.trace.events import (
    BaseEvent,
    Event,
    ImageEvent,
    ProgressEvent,
    RunEndEvent,
    RunStartEvent,
    StoredEvent,
    TokenEvent,
)
from hgivr_core.trace.image_store import StoredImageEvent, load_stored_image, store_image
from hgivr_core.trace.migrations import Format1Migration
from hgivr_core.utils.filesystem import write_atomically
from hgivr_core.utils.frozen_model import FrozenModel

FORMAT_VERSION = 2

_EVENT_ADAPTER: TypeAdapter[StoredEvent | StoredImageEvent] = TypeAdapter(
    Annotated[StoredEvent | StoredImageEvent, Field(discriminator="kind")]
)


class TraceHeader(FrozenModel):
    """The first line of a trace. A title and notes make the trace a lesson."""

    format: Literal["hgivr-trace"]
    version: int
    title: str = ""
    notes: dict[int, str] = Field(default_factory=dict, description="Notes by event index.")


DEFAULT_HEADER = TraceHeader(format="hgivr-trace", version=FORMAT_VERSION)


@dataclass(frozen=True)
class Trace:
    """The stored events of one run, in the current format."""

    events: tuple[StoredEvent, ...]
    header: TraceHeader = field(default=DEFAULT_HEADER)

    @classmethod
    def from_events(cls, events: Iterable[Event]) -> Self:
        """Consume `events`, and keep all but the `token` and `progress` events."""
        return cls(tuple(e for e in events if not isinstance(e, TokenEvent | ProgressEvent)))

    def get_events[E: BaseEvent](self, event_class: type[E]) -> list[E]:
        """Return the instances of `event_class`, in order."""
        return [event for event in self.events if isinstance(event, event_class)]

    @property
    def started(self) -> RunStartEvent:
        """The run's first event."""
        return self.get_events(RunStartEvent)[0]

    @property
    def finished(self) -> RunEndEvent | None:
        """The run's last event, or None if the trace is truncated."""
        return next(iter(self.get_events(RunEndEvent)), None)

    @property
    def pictures(self) -> dict[str, EncodedImage]:
        """The run's images by id."""
        return {event.picture.id: event.picture for event in self.get_events(ImageEvent)}

    def to_jsonl(self) -> str:
        """Return the text of the trace file."""
        return "".join(map(serialize_line, (self.header, *self.events)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the trace to `path` atomically.

        Raises:
            InputError: `path` cannot be written, or is a file other than a trace.
        """
        with _translate_write_errors(path):
            write_atomically(Path(path), self.to_jsonl().encode())


def serialize_line(value: FrozenModel) -> str:
    """Return `value` as one line of JSON, with its line feed."""
    return value.model_dump_json() + "\n"


def check_destination(path: str | os.PathLike[str]) -> None:
    """Check that a trace can be written to `path` without destroying another kind of file.

    Raises:
        InputError: The directory does not exist, or `path` is a file other than a trace.
    """
    target = Path(path)
    if not target.parent.is_dir() or target.is_dir():
        raise InputError(
            f"The trace cannot be written to {path}; name a file in a directory that exists."
        )
    if target.is_file():
        with target.open("rb") as file:
            start = file.read(100)
        if start and DEFAULT_HEADER.format.encode() not in start:
            raise InputError(f"{path} exists and is not a trace; choose another name.")


def record_events(
    events: Iterable[Event], path: str | os.PathLike[str], *, share_images: bool = False
) -> Generator[Event, None, None]:
    """Yield `events`, writing each to a trace file first, so that a crash loses nothing.

    Args:
        events: The events of one run.
        path: The trace file. An existing trace is replaced only when the run has succeeded. Until
            then the events go to `NAME.partial.jsonl`, which remains if the run fails or stops.
        share_images: Whether images go to the image store of an evaluation directory.

    Raises:
        InputError: `path` cannot be written, or is a file other than a trace.
    """
    check_destination(path)
    target = destination = Path(path)
    if destination.is_file() and destination.stat().st_size:
        destination = destination.resolve()
        target = destination.with_suffix(f".partial{destination.suffix}")
    with _translate_write_errors(target), target.open("w", encoding="utf-8", buffering=1) as file:
        if target != destination:
            shutil.copymode(destination, target)
        file.write(serialize_line(DEFAULT_HEADER))
        for event in events:
            if share_images and isinstance(event, ImageEvent):
                file.write(serialize_line(store_image(event, Path(path))))
            elif not isinstance(event, TokenEvent | ProgressEvent):
                file.write(serialize_line(event))
            if isinstance(event, RunEndEvent) and not event.error and target != destination:
                file.close()
                target.replace(destination)
            yield event


@contextmanager
def _translate_write_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    check_destination(path)
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The trace cannot be written to {path} ({error.strerror}); choose another path."
        ) from error


def load_trace(path: str | os.PathLike[str]) -> Trace:
    """Read a trace of any format version. A truncated one opens with all its complete events.

    Args:
        path: The trace file.

    Raises:
        InputError: The file cannot be read, is too large, or is not a valid trace.
    """
    try:
        limits.TRACE_FILE.check(Path(path).name, Path(path).stat().st_size / limits.MEGA)
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check the path.") from error
    return parse_trace(text, Path(path).name, Path(path))


def parse_trace(text: str, name: str = "The file", path: Path | None = None) -> Trace:
    """Parse the text of a trace file.

    Args:
        text: The JSON Lines.
        name: What error messages call the text.
        path: The file that held the text. Without it, no stored image is read from disk.

    Raises:
        InputError: The text is too large, or is not a valid trace.
    """
    limits.TRACE_FILE.check(name, len(text) / limits.MEGA)
    lines = [(n, line) for n, line in enumerate(text.split("\n"), start=1) if line.strip()]
    header = _parse_header(lines[0][1] if lines else "", name)
    migration = Format1Migration() if header.version == 1 else None
    events = []
    for line_number, line in lines[1:]:
        try:
            event = _EVENT_ADAPTER.validate_json(
                migration.migrate_line(line) if migration else line
            )
            events.append(
                load_stored_image(event, path, name)
                if isinstance(event, StoredImageEvent)
                else event
            )
        except ValidationError as error:
            is_truncated = (
                line_number == lines[-1][0] and error.errors()[0]["type"] == "json_invalid"
            )
            if not is_truncated:
                raise InputError(
                    f"{name} is damaged at line {line_number} ({format_validation_error(error)}); "
                    "remove that line or record the run again."
                ) from error
    if not events or not isinstance(events[0], RunStartEvent):
        raise InputError(f"{name} does not hold the start of a run; record it again.")
    return Trace(tuple(events), header.replace(version=FORMAT_VERSION))


def _parse_header(line: str, name: str) -> TraceHeader:
    try:
        header = TraceHeader.model_validate_json(line)
    except ValidationError as error:
        raise InputError(
            f"{name} is not an H-GIVR trace; open one saved from the page or with --trace."
        ) from error
    if header.version > FORMAT_VERSION:
        raise InputError(f"{name} is in trace format {header.version}; upgrade H-GIVR to open it.")
    return header
