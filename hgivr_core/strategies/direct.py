"""The baseline: one request for the answer."""

from hgivr_core.engine import Options, Outcome, Phase, Run, Steps, Strategy
from hgivr_core.engine.moves import answer


def run_direct(run: Run, options: Options) -> Steps[Outcome]:
    """Request one answer."""
    yield Phase("Answer")
    return Outcome((yield from answer(run)), "answered")


STRATEGY = Strategy(
    name="direct",
    summary="Ask the model once and return its answer.",
    options=Options,
    steps=run_direct,
)
