"""A tool's definition, a call to it and its results."""

from pydantic import Field, JsonValue

from hgivr_core.media import Box
from hgivr_core.messages.hashing import hash_projection
from hgivr_core.utils.frozen_model import FrozenModel


class ToolDefinition(FrozenModel):
    """A tool as it is offered to a model."""

    name: str
    description: str
    parameters: dict[str, JsonValue] = Field(description="A JSON Schema of the arguments.")


class ToolRequest(FrozenModel):
    """A call that the engine makes to a tool."""

    tool: str = Field(description="The tool's name.")
    picture: str | None = Field(default=None, description="The id of the image that it reads.")
    arguments: dict[str, JsonValue] = Field(
        default_factory=dict, description="Values for the tool's parameters."
    )

    def compute_hash(self) -> str:
        """Return a hash that is equal for calls with the same result."""
        return hash_projection([self.tool, self.picture, self.arguments])


class ToolResultItem(FrozenModel):
    """One result of a tool: a line of text, an object, a value or a passage."""

    text: str = Field(description="The text, name or value.")
    score: float | None = Field(
        default=None, description="The tool's confidence or relevance score."
    )
    box: Box | None = Field(
        default=None, description="Left, top, right and bottom, as fractions of the image."
    )
