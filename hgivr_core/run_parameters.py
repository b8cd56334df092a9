"""The parameters of a run, and their validation. Every interface builds its task here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast, get_args

from hgivr_core import limits
from hgivr_core.answers import Question, parse_answer
from hgivr_core.engine import CallMiddleware, Strategy, Task
from hgivr_core.engine.prompt_template import validate_prompt_overrides
from hgivr_core.errors import InputError
from hgivr_core.media import DetailChoice, Media, MediaSource, load_media
from hgivr_core.strategies import DEFAULT_STRATEGY, get_strategy
from hgivr_core.tools import Tool


@dataclass(frozen=True, kw_only=True)
class RunParameters:
    """The keyword arguments of `run` and `stream` that describe the run, with their defaults.

    Attributes:
        choices: The options of a multiple-choice question. Labels such as `A.` are removed.
        context: A hint or a passage, which the prompt shows before the question.
        answer_type: `auto`, `choice`, `yes-no`, `number`, `short` or `long`.
        strategy: A strategy's name, or a `Strategy`.
        options: Values for the strategy's options.
        start: Reasoning steps to continue from.
        expected: The known answer, for marking answers in the trace. The model never sees it.
        detail: `auto`, `low`, `medium` or `high`.
        seed: The seed from which each call's seed is derived.
        prompts: Replacement texts by prompt name.
        tools: Tools that add to the built-in ones, or replace those of the same name.
        middleware: Hooks around each model, tool and media call, the outermost first.
    """

    choices: Sequence[str] | None = None
    context: str | None = None
    answer_type: str = "auto"
    strategy: str | Strategy = DEFAULT_STRATEGY
    options: Mapping[str, Any] | None = None
    start: Sequence[str] | None = None
    expected: str | None = None
    detail: str = "auto"
    seed: int = 0
    prompts: Mapping[str, str] | None = None
    tools: Sequence[Tool[Any]] = ()
    middleware: Sequence[CallMiddleware] = ()


def create_task(media: MediaSource | Media, question: str, **parameters: Any) -> Task:
    """Validate everything that can be validated without a model, and load the media.

    Args:
        media: A path, a PIL image, a list of images, or loaded media.
        question: The question.
        **parameters: The fields of `RunParameters`.

    Raises:
        InputError: A value is invalid or exceeds a limit, or the media cannot be read.
    """
    given = RunParameters(**parameters)
    parsed_question = Question.from_input(question, given.choices, given.context, given.answer_type)
    strategy = (
        given.strategy if isinstance(given.strategy, Strategy) else get_strategy(given.strategy)
    )
    return Task(
        question=parsed_question,
        strategy=strategy,
        options=strategy.parse_options(given.options or {}),
        start=_parse_start(given.start or (), strategy),
        detail=parse_detail(given.detail),
        seed=given.seed,
        expected=_parse_expected(given.expected or "", parsed_question),
        prompts=validate_prompt_overrides(given.prompts or {}),
        tools=tuple(given.tools),
        middleware=tuple(given.middleware),
        # Last, because it is the only slow step.
        media=media if isinstance(media, Media) else load_media(media),
    )


def parse_detail(text: str) -> DetailChoice:
    """Return the detail level that `text` names.

    Raises:
        InputError: It names none.
    """
    if (level := str(text).lower()) in get_args(DetailChoice):
        return cast(DetailChoice, level)
    raise InputError(f"Unknown detail {text!r}; choose auto, low, medium or high.")


def _parse_start(start: Sequence[str], strategy: Strategy) -> tuple[str, ...]:
    lines = start.splitlines() if isinstance(start, str) else start
    steps = tuple(line.strip() for line in lines if line.strip())
    limits.STEPS.check("The reasoning to start from", len(steps))
    limits.STEP.check("A step", max(map(len, steps), default=0))
    if steps and not strategy.continues:
        raise InputError(f"{strategy.name} cannot start from given steps; use cot or avcr.")
    return steps


def _parse_expected(text: str, question: Question) -> str | None:
    if text in question.choices or not text.strip():
        return text.strip() or None
    parsed = parse_answer(text, question, is_stated=True).text
    if parsed is None and question.choices:
        raise InputError(f"The known answer, {text}, is none of the choices; correct it.")
    return parsed or text.strip()
