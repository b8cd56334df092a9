"""A baseline of the textual inertia paper: a check in words, with the reasoning in the prompt."""

from hgivr_core.engine import Outcome, Phase, Run, Steps, Strategy, define_prompt
from hgivr_core.engine.moves import (
    generate_final_answer,
    generate_reasoning,
    generate_step,
    record_given_steps,
    record_text,
)
from hgivr_core.strategies.cot import CotOptions

CHECK_LEAD = define_prompt("textual-check.lead", "Checking this against the {noun}, I see")


def run_textual_check(run: Run, options: CotOptions) -> Steps[Outcome]:
    """Generate a chain, append one step that checks it, and answer again."""
    yield Phase("Hypothesis")
    given_steps = [step.text for step in (yield from record_given_steps(run))]
    chain = yield from generate_reasoning(run, temperature=options.temperature, start=given_steps)
    yield Phase("Check")
    steps = [*given_steps, chain.reasoning.text]
    lead = run.format_prompt(CHECK_LEAD)
    draft = yield from generate_step(run, steps, lead, temperature=options.temperature)
    check = yield from record_text(draft.replace(label="Check"))
    answer = yield from generate_final_answer(run, [*steps, check.text])
    return Outcome(answer if answer.text is not None else chain.answer, "answered")


STRATEGY = Strategy(
    name="textual-check",
    summary="Reason, have the model check its reasoning without new evidence, then answer.",
    options=CotOptions,
    steps=run_textual_check,
    continues=True,
)
