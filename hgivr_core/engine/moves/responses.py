"""Converts a model call to the text or the event that a strategy works with."""

import math

from hgivr_core.answers import Answer, parse_answer
from hgivr_core.answers.markup import get_content
from hgivr_core.engine.run import Run
from hgivr_core.heuristics.sentences import remove_step_labels, remove_unfinished_text
from hgivr_core.trace.events import AnswerEvent, ModelCallEvent, ReasoningEvent


def clean_response(call: ModelCallEvent) -> str:
    """Return a response without reasoning tags, or what a token limit left unfinished.

    Args:
        call: The recorded call. Step labels are removed too, unless its purpose is `describe`.
    """
    text = get_content(call.text)
    if call.request.purpose != "describe":
        text = remove_step_labels(text)
    has_ended = call.reply.finish == "stop"
    if has_ended and not call.request.stop:
        return text
    return remove_unfinished_text(text, remove_repeats=not has_ended)


def create_reasoning_event(text: str, call: ModelCallEvent, label: str) -> ReasoningEvent:
    """Return an unrecorded event for `text`, with the log-probabilities of `call`."""
    response = call.reply
    return ReasoningEvent(
        text=text,
        label=label,
        call=call.place,
        logprob=response.logprob,
        mean_logprob=response.mean_logprob,
    )


def create_answer_event(
    run: Run, call: ModelCallEvent, parsed: Answer | None = None
) -> AnswerEvent:
    """Extract a call's answer, with its confidence where the call gives one.

    Args:
        run: The current run.
        call: The recorded call.
        parsed: The answer, if it has already been extracted.

    Returns:
        An event that is not recorded yet. Pass it to `record_answer`.
    """
    response = call.reply
    belief: dict[str, float] = {}
    options = run.question.choices or ("yes", "no")
    for option, probability in zip(options, response.choice_probabilities, strict=False):
        belief[option] = round(belief.get(option, 0) + probability, 4)
    parsed = parsed or parse_answer(call.text, run.question)
    rule = "scored options" if response.finish == "chosen" else parsed.rule
    event = AnswerEvent(call=call.place, text=parsed.text, key=parsed.key, rule=rule, belief=belief)
    if parsed.text in belief:
        return event.replace(confidence=belief[parsed.text], confidence_source="option probability")
    # A product of token probabilities is no confidence for whole sentences.
    is_short = call.request.purpose != "reason" and run.analysis.answer_type != "long"
    if parsed.text and is_short and response.logprob is not None:
        confidence = round(math.exp(response.logprob), 4)
        return event.replace(confidence=confidence, confidence_source="token probability")
    return event
