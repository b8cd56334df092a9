"""A baseline of the textual inertia paper: only an instruction to rely on the media."""

from hgivr_core.engine import Outcome, Run, Steps, Strategy, define_prompt
from hgivr_core.engine.moves import Framing
from hgivr_core.strategies.cot import CotOptions, run_cot

INSTRUCTION = define_prompt(
    "visual-focus.instruction",
    "Study the {noun} closely: the surroundings, who or what is there, and what they do. "
    "Where words and the {noun} disagree, believe the {noun}.",
)


def run_visual_focus(run: Run, options: CotOptions) -> Steps[Outcome]:
    """Generate a chain of thought, with the instruction before the question."""
    return run_cot(run, options, Framing(before=run.format_prompt(INSTRUCTION)))


STRATEGY = Strategy(
    name="visual-focus",
    summary="Reason step by step, with an instruction to trust the media over the text.",
    options=CotOptions,
    steps=run_visual_focus,
    continues=True,
)
