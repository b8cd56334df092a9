"""A strategy, its options and its outcome."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from hgivr_core.engine.commands import Steps
from hgivr_core.errors import InputError
from hgivr_core.messages import DEFAULT_THINKING_TOKENS
from hgivr_core.trace.events import AnswerEvent
from hgivr_core.utils.frozen_model import FrozenModel

if TYPE_CHECKING:
    from hgivr_core.engine.run import Run


@dataclass(frozen=True)
class Outcome:
    """The return value of a strategy.

    Attributes:
        answer: The final answer, or None.
        stop_reason: Why the strategy stopped, as display text.
        confidence: From 0 to 1. If it is None, the run reports the answer's own confidence.
        confidence_source: How `confidence` was computed.
        concerns: Objections that were not resolved.
    """

    answer: AnswerEvent | None
    stop_reason: str
    confidence: float | None = None
    confidence_source: str | None = None
    concerns: Sequence[str] = ()


def _split_commas(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [part.strip() for part in value.split(",") if part.strip()]


CommaSeparated = BeforeValidator(_split_commas)
"""Lets a tuple option be given as text, as in `--set weights=1,1,2,0`."""
Temperature = Annotated[float, Field(ge=0, le=2, description="The sampling temperature.")]


class Options(FrozenModel):
    """The options of every strategy. A field's description is shown in the page and the manual."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    style: Literal["standard", "simple-cot", "complex-cot"] = Field(
        default="standard",
        description="Prompt style: plain, think step by step, or with worked examples too.",
    )
    max_calls: int = Field(default=200, ge=1, le=1000, description="Budget of model calls.")
    max_tokens: int = Field(
        default=20_000, ge=1, le=200_000, description="Budget of output tokens."
    )
    max_thinking_tokens: int = Field(
        default=DEFAULT_THINKING_TOKENS,
        ge=0,
        le=200_000,
        description="Extra tokens for each call to a server's model that thinks before it replies.",
    )


@dataclass(frozen=True)
class Strategy:
    """A method of answering a question.

    Attributes:
        name: The name that `--strategy` takes.
        summary: One sentence for the page and `hgivr strategies`.
        options: The class of its options.
        steps: A generator function of the run and the options.
        continues: Whether it can start from given reasoning steps.
    """

    name: str
    summary: str
    options: type[Options]
    steps: Callable[["Run", Any], Steps[Outcome]]
    continues: bool = False

    def parse_options(self, values: Mapping[str, Any]) -> Options:
        """Validate option values, which may be strings, and fill in the defaults.

        Raises:
            InputError: A name is unknown, or a value is invalid.
        """
        named = {key.strip().replace("-", "_"): value for key, value in values.items()}
        if unknown := [key for key in named if key not in self.options.model_fields]:
            raise InputError(
                f"Unknown option for strategy {self.name!r}: {unknown[0]}; "
                f"choose from {', '.join(self.options.model_fields)}."
            )
        try:
            return self.options.model_validate(named)
        except ValidationError as error:
            problem = error.errors()[0]
            setting = f"{problem['loc'][0]}={str(problem['input'])[:40]} " if problem["loc"] else ""
            constraint = problem["msg"].replace("Input should be", "expected", 1)
            raise InputError(
                f"Invalid option for strategy {self.name!r}: {setting}({constraint})."
            ) from error
