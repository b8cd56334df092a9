"""The items that events hold in lists."""

from typing import Literal

from pydantic import Field

from hgivr_core.utils.frozen_model import FrozenModel


class Candidate(FrozenModel):
    """A chain, claim or example that was scored."""

    id: str = Field(description="An id that is unique in the run.")
    text: str = Field(description="The candidate.")
    score: float | None = Field(description="Its score, if it has one.")
    kept: bool = Field(description="Whether the strategy kept it.")
    parent: str | None = Field(default=None, description="The id of its parent in a search tree.")
    answer: str | None = Field(default=None, description="The answer that a chain leads to.")


class Subgoal(FrozenModel):
    """One step of a plan."""

    action: Literal["infer", "ocr", "detect", "zoom", "calculate", "retrieve", "aggregate"] = Field(
        description="How the step is carried out."
    )
    goal: str = Field(description="The step, as display text.")
    argument: str = Field(default="", description="The action's input, such as an object's name.")


class Verdict(FrozenModel):
    """One verifier's judgement of a step or an answer."""

    source: str = Field(description="The verifier's name.")
    passed: bool | None = Field(description="Null if the verifier abstained.")
    raw: float | None = Field(default=None, description="The score behind the verdict.")
    weight: float = Field(default=0.0, description="Its weight among the verifiers that voted.")
    evidence: str = Field(default="", description="The reason for the verdict.")
