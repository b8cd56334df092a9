"""Operations that score a closed set of responses, in a prompt that holds no reasoning."""

import math
from collections.abc import Sequence
from typing import Any

from hgivr_core.answers import Question, parse_answer
from hgivr_core.engine.commands import Steps
from hgivr_core.engine.moves import prompts
from hgivr_core.engine.moves.calls import call_model
from hgivr_core.engine.run import Run
from hgivr_core.heuristics.sentences import convert_to_clause
from hgivr_core.trace.events import NoticeEvent

MAX_OPTION_TOKENS = 8
MIN_PROBABILITY = 1e-4
NO_SCORES_NOTICE = NoticeEvent(
    topic="fallback",
    code="no_logprobs",
    text="This model gives no probabilities, so closed questions are read from its words.",
)


def score_options(
    run: Run, purpose: str, text: str, options: Sequence[str], **settings: Any
) -> Steps[list[float] | None]:
    """Compute the probability of each permitted response to a prompt.

    Args:
        run: The current run.
        purpose: A label for the call.
        text: The prompt.
        options: The permitted responses.
        **settings: As for `call_model`.

    Returns:
        Probabilities that sum to 1. For a model without log-probabilities, the option that it
        names gets 1, and the result is None if it names none.
    """
    options = tuple(options)
    call = yield from call_model(
        run, purpose, text, options=options, max_tokens=MAX_OPTION_TOKENS, **settings
    )
    if call.reply.scores:
        return call.reply.choice_probabilities
    if not call.reply.tokens:
        yield NO_SCORES_NOTICE
    named_option = parse_answer(call.text, Question(text="", choices=options)).text
    if named_option is None:
        text = f"The reply to a {purpose} question could not be read."
        yield NoticeEvent(topic="unparsed", text=text)
        return None
    return [float(option == named_option) for option in options]


def score_yes_no(run: Run, purpose: str, question: str, **settings: Any) -> Steps[float | None]:
    """Compute the probability that the model answers a question with yes.

    Args:
        run: The current run.
        purpose: A label for the call.
        question: A yes/no question.
        **settings: As for `call_model`.

    Returns:
        The probability, or None if the response is neither yes nor no.
    """
    text = f"{question}\n{prompts.format_answer_instruction(run, 'yes-no')}"
    probabilities = yield from score_options(run, purpose, text, prompts.YES_NO, **settings)
    return round(probabilities[0], 4) if probabilities else None


def score_claim(run: Run, claim: str, **settings: Any) -> Steps[float | None]:
    """Probe a claim: ask whether it is true of the media, without the reasoning around it.

    Args:
        run: The current run.
        claim: One sentence.
        **settings: As for `call_model`.

    Returns:
        The probability of yes, or None.
    """
    clause = convert_to_clause(claim, run.media_context.noun)
    text = f"{run.question.context}\n{run.format_prompt(prompts.CLAIM_PROBE, clause=clause)}"
    return score_yes_no(run, "probe", text.lstrip(), **settings)


def score_object_presence(run: Run, object_name: str, **settings: Any) -> Steps[float | None]:
    """Ask the model whether the media shows an object.

    Args:
        run: The current run.
        object_name: A noun phrase without an article, such as "red cup".
        **settings: As for `call_model`.

    Returns:
        The probability of yes, or None.
    """
    text = run.format_prompt(prompts.PRESENCE_PROBE, object=object_name)
    return score_yes_no(run, "probe", text, **settings)


def compute_log_odds(probability: float) -> float:
    """Return the log-odds of `probability`, clamped so that they are finite."""
    clamped = min(max(probability, MIN_PROBABILITY), 1 - MIN_PROBABILITY)
    return math.log(clamped / (1 - clamped))
