"""Chain of thought after worked examples."""

from pydantic import Field

from hgivr_core.engine import Outcome, Run, Steps, Strategy
from hgivr_core.engine.moves import Framing
from hgivr_core.strategies.cot import CotOptions, run_cot


class FewShotOptions(CotOptions):
    shots: int = Field(default=3, ge=1, le=8, description="The number of examples in the prompt.")


def run_few_shot_cot(run: Run, options: FewShotOptions) -> Steps[Outcome]:
    """Reason with the first `options.shots` examples of the pool in the prompt."""
    return run_cot(run, options, Framing(examples=run.pool[: options.shots]))


STRATEGY = Strategy(
    name="few-shot-cot",
    summary="Reason step by step, with worked examples in the prompt.",
    options=FewShotOptions,
    steps=run_few_shot_cot,
    continues=True,
)
