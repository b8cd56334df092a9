"""Anchoring: reasoning replaces the direct answer only if a higher detail level supports it.

A small model's reasoning makes about as many correct answers wrong as wrong answers correct.
"""

from typing import Annotated

from pydantic import Field

from hgivr_core.engine.commands import Steps, emit
from hgivr_core.engine.moves.generation import generate_plain_answer
from hgivr_core.engine.moves.media import select_detail
from hgivr_core.engine.moves.recording import record_answer
from hgivr_core.engine.run import Run
from hgivr_core.trace.events import AnswerEvent, DecisionEvent

AnchorOption = Annotated[
    bool,
    Field(
        description="Keep the answer given without reasoning, unless a higher detail level "
        "supports the reasoned answer."
    ),
]


def anchor_answer(run: Run, reasoned_answer: AnswerEvent) -> Steps[AnswerEvent]:
    """Choose between a reasoned answer and the direct answer, which is given without reasoning.

    Args:
        run: The current run.
        reasoned_answer: A recorded answer. If a fork edited it, it is always kept.

    Returns:
        `reasoned_answer` itself, or the direct answer after it has been recorded.
    """
    if reasoned_answer.original is not None:
        return reasoned_answer
    direct_answer = yield from generate_plain_answer(run)
    if reasoned_answer.matches_any([direct_answer]) or direct_answer.confidence is None:
        return reasoned_answer
    decision = yield from _compare_answers(run, reasoned_answer, direct_answer)
    if (yield from emit(decision)).code == "trust_reasoning":
        return reasoned_answer
    return (yield from record_answer(run, direct_answer))


def _compare_answers(
    run: Run, reasoned_answer: AnswerEvent, direct_answer: AnswerEvent
) -> Steps[DecisionEvent]:
    summary = f"Without reasoning, the answer is {direct_answer.text}."
    if reasoned_answer.text is None:
        return _keep_direct_answer(summary)
    confidence = direct_answer.confidence or 0
    if detail := run.media_context.next_detail:
        detailed_answer = yield from generate_plain_answer((yield from select_detail(run, detail)))
        detailed_confidence = detailed_answer.confidence or 0
        if reasoned_answer.matches_any([detailed_answer]) and detailed_confidence > confidence:
            return _keep_reasoned_answer(
                f"{summary} At {detail} detail it is {reasoned_answer.text}, "
                "with higher confidence."
            )
        summary += (
            f" At {detail} detail, the model does not answer {reasoned_answer.text} "
            "with higher confidence."
        )
        confidence = max(confidence, detailed_confidence)
    if confidence < run.profile.evidence.min_anchor_confidence:
        return _keep_reasoned_answer(
            f"Without reasoning, the model's confidence is only {confidence:.0%}."
        )
    return _keep_direct_answer(summary)


def _keep_reasoned_answer(reason: str) -> DecisionEvent:
    return DecisionEvent(code="trust_reasoning", action="Keep the reasoned answer", reason=reason)


def _keep_direct_answer(reason: str) -> DecisionEvent:
    return DecisionEvent(code="keep_plain_answer", action="Keep the direct answer", reason=reason)
