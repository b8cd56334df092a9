"""Chain of thought."""

from hgivr_core.engine import Options, Outcome, Phase, Run, Steps, Strategy, Temperature
from hgivr_core.engine.moves import NO_FRAMING, Framing, generate_reasoning, record_given_steps


class CotOptions(Options):
    temperature: Temperature = 0


def run_cot(run: Run, options: CotOptions, framing: Framing = NO_FRAMING) -> Steps[Outcome]:
    """Generate one chain of thought and its answer, with `framing` around the question."""
    yield Phase("Reason")
    given_steps = [step.text for step in (yield from record_given_steps(run))]
    chain = yield from generate_reasoning(run, framing, options.temperature, given_steps)
    return Outcome(chain.answer, "answered")


STRATEGY = Strategy(
    name="cot",
    summary="Reason step by step, then answer.",
    options=CotOptions,
    steps=run_cot,
    continues=True,
)
