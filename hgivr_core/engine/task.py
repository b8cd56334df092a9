"""The validated inputs of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hgivr_core.answers import Example, Question
from hgivr_core.engine.middleware import CallMiddleware
from hgivr_core.engine.strategy import Options, Strategy
from hgivr_core.media import DetailChoice, Media
from hgivr_core.tools import Tool
from hgivr_core.trace.events import BaseEvent


@dataclass(frozen=True)
class Task:
    """Everything about a run except its models. It is picklable, so another process can run it.

    Attributes:
        media: The images or the video.
        question: The question.
        strategy: The strategy.
        options: An instance of the strategy's options class.
        detail: The detail level.
        seed: The seed from which each call's seed is derived.
        start: Reasoning steps to continue from.
        expected: The known answer, which the model never sees.
        pool: Worked examples that replace the built-in ones.
        edits: For a fork, the replacement text by `place`.
        replay: For a fork, the trace's events after `started`, ending with the edited one.
        prompts: Replacement texts by prompt name.
        tools: Tools that add to the registered ones, or replace those of the same name.
        middleware: Hooks around each call, the outermost first.
    """

    media: Media
    question: Question
    strategy: Strategy
    options: Options
    detail: DetailChoice = "auto"
    seed: int = 0
    start: tuple[str, ...] = ()
    expected: str | None = None
    pool: tuple[Example, ...] = ()
    edits: Mapping[str, str] = field(default_factory=dict)
    replay: tuple[BaseEvent, ...] = ()
    prompts: Mapping[str, str] = field(default_factory=dict)
    tools: tuple[Tool[Any], ...] = ()
    middleware: tuple[CallMiddleware, ...] = ()
