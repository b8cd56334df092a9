"""The interface of a tool."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar

from pydantic import ConfigDict, JsonValue, ValidationError

from hgivr_core.errors import (
    HgivrError,
    InputError,
    ModelError,
    format_validation_error,
    summarize_error,
)
from hgivr_core.media import EncodedImage
from hgivr_core.messages import ToolDefinition, ToolResultItem
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.utils.frozen_model import FrozenModel

type ProgressCallback = Callable[[ProgressEvent], None]
type ToolResults = tuple[ToolResultItem, ...]


class ToolArguments(FrozenModel):
    """The base class of a tool's arguments. Its fields are the tool's parameter schema."""

    model_config = ConfigDict(extra="forbid")


class Tool[Arguments: ToolArguments](ABC):
    """A source of evidence that a strategy calls by name, through `call_tool`.

    An instance must be picklable, because a task can run in another process.
    """

    name: str
    description: str
    arguments_class: type[Arguments]
    needs_image: ClassVar[bool] = False

    @abstractmethod
    def run(
        self, arguments: Arguments, image: EncodedImage | None, report: ProgressCallback
    ) -> ToolResults:
        """Compute the results. It is called on the engine's compute thread.

        Args:
            arguments: The validated arguments.
            image: The image to read. It is not None if `needs_image` is true.
            report: Receives progress, and raises if the run has been stopped.
        """

    def preload(self, report: ProgressCallback) -> None:  # noqa: B027
        """Download and load what `run` needs, in a way that survives a fork of the process."""

    @property
    def definition(self) -> ToolDefinition:
        """The name, description and parameter schema, as they are offered to a model."""
        schema = self.arguments_class.model_json_schema()
        return ToolDefinition(name=self.name, description=self.description, parameters=schema)

    def call(
        self,
        arguments: Mapping[str, JsonValue],
        image: EncodedImage | None,
        report: ProgressCallback,
    ) -> ToolResults:
        """Validate `arguments` and `image`, then run the tool.

        Raises:
            InputError: The arguments do not fit the schema, or a required image is missing.
            ModelError: The tool could not be loaded, or it failed.
        """
        try:
            parsed = self.arguments_class.model_validate(arguments)
        except ValidationError as error:
            raise InputError(
                f"Invalid arguments for tool {self.name!r} ({format_validation_error(error)})."
            ) from error
        if self.needs_image and image is None:
            raise InputError(f"The tool {self.name!r} needs an image; pass one as `view`.")
        with translate_tool_errors(self.name):
            return self.run(parsed, image, report)


@contextmanager
def translate_tool_errors(tool_name: str) -> Iterator[None]:
    """Convert a library's failure inside the block to a ModelError that names the tool."""
    try:
        yield
    except HgivrError:
        raise
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelError(
            f"The {tool_name} tool failed ({summarize_error(error)}); reinstall H-GIVR and retry."
        ) from error
