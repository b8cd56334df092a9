"""The traces of an evaluation directory refer to images by hash, so that each is stored once."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from hgivr_core.errors import InputError
from hgivr_core.media import EncodedImage
from hgivr_core.trace.events import BaseEvent, ImageEvent
from hgivr_core.utils.filesystem import write_atomically

IMAGE_DIRECTORY = "pictures"


class StoredImageEvent(BaseEvent):
    """In an evaluation directory, an image without its bytes. It loads as a `picture` event."""

    kind: Literal["shelved"] = "shelved"
    # The pattern keeps a trace from naming any other file.
    id: str = Field(pattern=r"^[0-9a-f]{24}$", description="The image's hash.")
    mime: Literal["image/png", "image/jpeg"] = Field(description="Its format.")
    width: int = Field(description="Its width in pixels.")
    height: int = Field(description="Its height in pixels.")

    def get_path(self, trace_path: Path) -> Path:
        """Return the image's file, for a trace in `DIRECTORY/traces/STRATEGY/`."""
        directory = trace_path.resolve().parent.parent.parent
        return directory / IMAGE_DIRECTORY / f"{self.id}.{self.mime.removeprefix('image/')}"


def store_image(event: ImageEvent, trace_path: Path) -> StoredImageEvent:
    """Write the event's image to the store, and return the event that refers to it."""
    stored = StoredImageEvent(at=event.at, **event.picture.model_dump(exclude={"data"}))
    if not (path := stored.get_path(trace_path)).exists():
        write_atomically(path, event.picture.data)
    return stored


def load_stored_image(stored: StoredImageEvent, trace_path: Path | None, name: str) -> ImageEvent:
    """Read the image that `stored` refers to.

    Raises:
        InputError: The trace, which messages call `name`, is not in its evaluation directory.
    """
    if trace_path is None or not stored.get_path(trace_path).is_file():
        raise InputError(
            f"{name} keeps its images in its evaluation directory; "
            "open it there, from the Benchmark tab or with hgivr show."
        )
    fields = stored.model_dump(include=set(EncodedImage.model_fields))
    image = EncodedImage(**fields, data=stored.get_path(trace_path).read_bytes())
    return ImageEvent(at=stored.at, picture=image)
