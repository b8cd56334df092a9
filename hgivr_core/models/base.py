"""The interface between the engine and a model. It hides caching and batching."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass

from hgivr_core.media import EncodedImage
from hgivr_core.messages import ModelRequest, ModelResponse
from hgivr_core.models.names import Bits
from hgivr_core.models.profile import ModelProfile, get_profile
from hgivr_core.trace.events import ProgressEvent


@dataclass(frozen=True)
class Abilities:
    """The features that a model supports. The engine adapts each request to them.

    Attributes:
        prefill: It continues a last assistant message.
        logprobs: It returns the log-probability of each generated token.
        scoring: It returns the log-probabilities of arbitrary options without generating them.
        tools: It accepts `ModelRequest.tools`, and returns tool calls.
        json_schema: It applies `ModelRequest.json_schema`.
        max_images: The maximum image count of a request, if there is one.
        concurrent: Concurrent runs finish sooner than sequential ones.
    """

    prefill: bool = False
    logprobs: bool = False
    scoring: bool = False
    tools: bool = False
    json_schema: bool = False
    max_images: int | None = None
    concurrent: bool = False


@dataclass(frozen=True, eq=False)
class ModelSession:
    """One run's images by id. State that a model associates with a session ends with the run."""

    images: Mapping[str, EncodedImage]


@dataclass(frozen=True)
class TextDelta:
    """Newly generated text for the request at `index`."""

    index: int
    text: str


@dataclass(frozen=True)
class CompletedResponse:
    """The final response to the request at `index`."""

    index: int
    response: ModelResponse


ModelUpdate = TextDelta | CompletedResponse | ProgressEvent
UpdateCallback = Callable[[ModelUpdate], None]
ModelUpdates = Generator[ModelUpdate | None, None, None]
"""None is a heartbeat, at which the consumer can close the generator."""


class Model(ABC):
    """A vision-language model.

    Attributes:
        name: The name in traces. It contains no path, URL or key.
        abilities: The features that the model supports.
        bits: The width to which the weights were quantized at load time, if any.
    """

    name: str
    abilities: Abilities
    bits: Bits | None = None

    @property
    def profile(self) -> ModelProfile:
        """The token limits, thresholds and sampling parameters that suit this model."""
        return get_profile(self.name)

    @abstractmethod
    def generate(self, requests: Sequence[ModelRequest], session: ModelSession) -> ModelUpdates:
        """Generate a response to each request. Closing the generator cancels the work.

        Args:
            requests: Independent requests, which may be batched or sent concurrently.
            session: The run that they belong to.

        Yields:
            Text deltas, progress, heartbeats, and one `CompletedResponse` for each request.

        Raises:
            ContextLengthError: A request does not fit the model's context or memory.
            ModelError: The model or its server failed.
        """

    def prepare(self, request: ModelRequest, session: ModelSession) -> ModelUpdates:
        """Precompute what later requests with the images of `request` can reuse, if anything."""
        yield from ()
