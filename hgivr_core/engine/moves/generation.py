"""Operations that generate a description, reasoning or an answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hgivr_core.answers import STATED, WHOLE_REPLY, parse_answer, split_sentences
from hgivr_core.engine.commands import Steps
from hgivr_core.engine.moves import prompts
from hgivr_core.engine.moves.calls import call_model
from hgivr_core.engine.moves.framing import NO_FRAMING, Framing
from hgivr_core.engine.moves.recording import record_answer, record_text
from hgivr_core.engine.moves.responses import (
    clean_response,
    create_answer_event,
    create_reasoning_event,
)
from hgivr_core.engine.run import Run
from hgivr_core.heuristics.sentences import extract_first_step
from hgivr_core.trace.events import AnswerEvent, DescriptionEvent, ModelCallEvent, ReasoningEvent

SENTENCE_STOP_STRINGS = ("\n", ". ")


@dataclass(frozen=True)
class Chain:
    """A recorded chain of thought and its answer."""

    reasoning: ReasoningEvent
    answer: AnswerEvent


def observe(run: Run, temperature: float) -> Steps[str]:
    """Generate and record a description of the media, without the question in the prompt.

    Args:
        run: The current run.
        temperature: The sampling temperature.

    Returns:
        The description.
    """
    call = yield from call_model(
        run, "describe", run.format_prompt(prompts.DESCRIBE), temperature=temperature
    )
    event = yield from record_text(DescriptionEvent(text=clean_response(call), call=call.place))
    return event.text


def generate_caption(run: Run, **settings: Any) -> Steps[str]:
    """Generate one sentence about the media, without the question. It is not recorded.

    The question is withheld because a small model reports whatever object a question names.

    Args:
        run: The current run.
        **settings: As for `call_model`.

    Returns:
        The sentence.
    """
    call = yield from call_model(
        run,
        "look",
        run.format_prompt(prompts.CAPTION),
        lead=run.format_prompt(prompts.FIRST_STEP_LEAD),
        max_tokens=run.profile.token_limits.caption,
        stop=SENTENCE_STOP_STRINGS,
        **settings,
    )
    return extract_first_step(call.text)


def answer(run: Run, framing: Framing = NO_FRAMING, temperature: float = 0) -> Steps[AnswerEvent]:
    """Generate and record an answer, after a chain of thought if the `style` option asks for one.

    Args:
        run: The current run.
        framing: Text to add around the question.
        temperature: The sampling temperature. With 0, the answer is the most likely one.

    Returns:
        The recorded answer. Its `text` is None if the response held none.
    """
    if run.options.style == "standard":
        return (yield from generate_final_answer(run, framing=framing, temperature=temperature))
    return (yield from generate_reasoning(run, framing, temperature)).answer


def generate_reasoning(
    run: Run,
    framing: Framing = NO_FRAMING,
    temperature: float = 0,
    start: Sequence[str] = (),
    label: str = "Reasoning",
) -> Steps[Chain]:
    """Generate and record a whole chain of thought in one call, and then its answer.

    Args:
        run: The current run.
        framing: Text to add around the question.
        temperature: The sampling temperature of the chain.
        start: Steps that the chain continues.
        label: The heading of the recorded chain.

    Returns:
        The chain's `reasoning` and `answer` events.
    """
    instruction = prompts.format_reasoning_instruction(run, run.analysis.answer_type)
    call = yield from call_model(
        run,
        "reason",
        framing.build_prompt(run, instruction),
        prefill=f"{prompts.format_steps(start)}\nStep {len(start) + 1}:" if start else "",
        lead="" if start else run.format_prompt(prompts.REASONING_LEAD),
        max_tokens=run.profile.token_limits.reasoning,
        temperature=temperature,
        # Small models often name the wrong letter after sound reasoning, so options are scored.
        stop=prompts.ANSWER_STOP_STRINGS if prompts.list_answer_options(run.question) else (),
    )
    reasoning = yield from record_text(create_reasoning_event(clean_response(call), call, label))
    text = call.text if reasoning.original is None else reasoning.text
    parsed = parse_answer(text, run.question)
    # After a prefill, only a stated answer counts. Without one, a model may answer in any form.
    is_picked = parsed.rule != WHOLE_REPLY or len(split_sentences(text)) == 1
    is_usable = parsed.rule == STATED or (is_picked and not call.request.assistant_prefix)
    if parsed.text is not None and is_usable:
        event = yield from record_answer(run, create_answer_event(run, call, parsed))
    else:
        # With the examples in the prompt, a small model copies their answers.
        steps = [*start, reasoning.text]
        event = yield from generate_final_answer(run, steps, replace(framing, examples=()))
    return Chain(reasoning, event)


def generate_step(
    run: Run,
    steps: Sequence[str],
    lead: str = "",
    framing: Framing = NO_FRAMING,
    temperature: float = 0,
) -> Steps[ReasoningEvent]:
    """Generate one more sentence of reasoning.

    Args:
        run: The current run.
        steps: The steps so far.
        lead: The first words of the new step.
        framing: Text to add around the question.
        temperature: The sampling temperature.

    Returns:
        An event that is not recorded yet. Pass it to `record_text` to keep it.
    """
    label = f"Step {len(steps) + 1}"
    instruction = prompts.format_reasoning_instruction(run, run.analysis.answer_type)
    call = yield from call_model(
        run,
        "step",
        framing.build_prompt(run, instruction),
        prefill=f"{prompts.format_steps(steps)}\n{label}:".lstrip(),
        lead=lead or ("" if steps else run.format_prompt(prompts.FIRST_STEP_LEAD)),
        max_tokens=run.profile.token_limits.step,
        temperature=temperature,
        stop=SENTENCE_STOP_STRINGS,
    )
    return create_reasoning_event(extract_first_step(call.text), call, label)


def generate_final_answer(
    run: Run, steps: Sequence[str] = (), framing: Framing = NO_FRAMING, temperature: float = 0
) -> Steps[AnswerEvent]:
    """Request and record an answer. Choices, or yes and no, are scored instead of generated.

    Args:
        run: The current run.
        steps: Reasoning to show in the prompt.
        framing: Text to add around the question.
        temperature: The sampling temperature.

    Returns:
        The recorded answer. Its `text` is None if the response held none.
    """
    call = yield from request_answer(run, steps, framing, temperature)
    return (yield from record_answer(run, create_answer_event(run, call)))


def generate_plain_answer(run: Run) -> Steps[AnswerEvent]:
    """Request the most likely answer with no reasoning in the prompt, for comparison.

    Args:
        run: The current run.

    Returns:
        An event that is not recorded yet.
    """
    return create_answer_event(run, (yield from request_answer(run, purpose="plain")))


def request_answer(
    run: Run,
    steps: Sequence[str] = (),
    framing: Framing = NO_FRAMING,
    temperature: float = 0,
    purpose: str = "answer",
) -> Steps[ModelCallEvent]:
    """Make the call behind `generate_final_answer`, without extracting or recording an answer.

    Args:
        run: The current run.
        steps: Reasoning to show in the prompt.
        framing: Text to add around the question.
        temperature: The sampling temperature.
        purpose: A label for the call. Only `answer` may use the end of the budget.

    Returns:
        The recorded call.
    """
    answer_type, limits = run.analysis.answer_type, run.profile.token_limits
    reasoning = f"Reasoning: {' '.join(steps)}\n" if any(steps) else ""
    return call_model(
        run,
        purpose,
        framing.build_prompt(run, reasoning + prompts.format_answer_instruction(run, answer_type)),
        lead=prompts.ANSWER_LEAD if answer_type == "choice" else "",
        options=prompts.list_answer_options(run.question),
        max_tokens=limits.long_answer if answer_type == "long" else limits.answer,
        temperature=temperature,
        stop=() if answer_type == "long" else ("\n",),
    )
