"""A run, as a strategy sees it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

from hgivr_core.answers import Example, Question
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.engine.prompt_template import PromptTemplate
from hgivr_core.engine.strategy import Options
from hgivr_core.media import Detail
from hgivr_core.messages import ImageReference
from hgivr_core.models.profile import ModelProfile
from hgivr_core.trace.events import QuestionAnalysisEvent


@dataclass(frozen=True)
class Run:
    """The first argument of a strategy and of most operations.

    Attributes:
        question: The question, with its choices and context.
        analysis: Its answer type, target objects and arithmetic operation.
        media_context: The media, and the images and detail that calls show by default.
        options: The strategy's options.
        profile: The token limits and thresholds for the main model.
        start: Given reasoning steps to continue from.
        pool: Worked examples, which never include the question being asked.
        prompts: Replacement texts by prompt name.
    """

    question: Question
    analysis: QuestionAnalysisEvent
    media_context: MediaContext
    options: Options
    profile: ModelProfile
    start: tuple[str, ...]
    pool: Sequence[Example]
    prompts: Mapping[str, str]

    def format_prompt(self, template: PromptTemplate, **fields: object) -> str:
        """Fill in a prompt, or the run's override of it. `{noun}` is "image" or "video"."""
        text = self.prompts.get(template.name, template.text)
        return text.format_map({"noun": self.media_context.noun, **fields})

    def with_images(self, views: tuple[ImageReference, ...], detail: Detail) -> Self:
        """Return a copy of the run whose calls show `views` at `detail`."""
        media_context = copy(self.media_context)
        media_context.views, media_context.detail = views, detail
        return replace(self, media_context=media_context)
