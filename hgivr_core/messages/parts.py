"""A chat message and its typed parts."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from hgivr_core.media import Box
from hgivr_core.utils.frozen_model import FrozenModel


class ImageReference(FrozenModel):
    """An image of a run, as a prompt shows it."""

    picture: str = Field(description="The id of the image in the run's image table.")
    caption: str = Field(default="", description="Text that precedes the image in a prompt.")
    time: float | None = Field(default=None, description="A video frame's time, in seconds.")
    box: Box | None = Field(default=None, description="A crop's box in its source image.")
    source: str | None = Field(default=None, description="The id of a crop's source image.")


class TextPart(FrozenModel):
    """Text. Adjacent text parts are concatenated without a separator."""

    type: Literal["text"] = "text"
    text: str
    drop_priority: int | None = Field(
        default=None,
        description="If set, the part may be dropped when the context is full, the lowest first.",
    )
    is_lead: bool = Field(
        default=False,
        description="In a prefill, whether the part counts as the first words of the response.",
    )


class ImagePart(FrozenModel):
    """An image, preceded by its caption."""

    type: Literal["image"] = "image"
    image: ImageReference


class ToolCallPart(FrozenModel):
    """A tool call that a model wrote."""

    type: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    arguments: dict[str, JsonValue] = Field(default_factory=dict)


class ToolResultPart(FrozenModel):
    """The result of the tool call whose id is `call_id`."""

    type: Literal["tool_result"] = "tool_result"
    call_id: str
    text: str


Part = Annotated[TextPart | ImagePart | ToolCallPart | ToolResultPart, Field(discriminator="type")]


class Message(FrozenModel):
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant", "tool"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        """The concatenated text parts."""
        return "".join(part.text for part in self.parts if isinstance(part, TextPart))

    @property
    def images(self) -> tuple[ImageReference, ...]:
        """The images, in order."""
        return tuple(part.image for part in self.parts if isinstance(part, ImagePart))
