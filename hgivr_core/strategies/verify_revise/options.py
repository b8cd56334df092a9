"""The options of verify-revise."""

from typing import Annotated, Literal

from pydantic import Field

from hgivr_core.engine import CommaSeparated, Options
from hgivr_core.engine.moves.anchoring import AnchorOption

Weight = Annotated[float, Field(ge=0, le=1000)]


class VerifyReviseOptions(Options):
    mode: Literal["full", "single-pass", "text-critique", "reflexion"] = Field(
        default="full", description="The full method, or one of the paper's three baselines."
    )
    threshold: float = Field(
        default=0.6, gt=0, le=1, description="The verification score that a step needs to pass."
    )
    revisions: int = Field(
        default=2, ge=0, le=5, description="The maximum number of revisions of one step."
    )
    divergence: float = Field(
        default=0.8,
        ge=0,
        le=1,
        description="The maximum fraction of a step's words that a revision may change.",
    )
    penalty: float = Field(
        default=0.05, ge=0, le=1, description="The confidence subtracted for each revision."
    )
    cross_modal: bool = Field(default=True, description="Verify by probing the media.")
    critic: bool = Field(default=True, description="Verify with a critic model.")
    rules: bool = Field(default=True, description="Verify with fixed rules.")
    tool: bool = Field(
        default=True, description="Verify with OCR, the detector and the calculator."
    )
    weights: Annotated[tuple[Weight, ...], CommaSeparated] = Field(
        default=(1, 1, 1, 1),
        min_length=4,
        max_length=4,
        description="The weights of `cross_modal`, `critic`, `rules` and `tool`, in that order.",
    )
    anchor: AnchorOption = True
    documents: str = Field(
        default="", max_length=200_000, description="Text from which to retrieve passages."
    )
