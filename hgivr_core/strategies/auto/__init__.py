"""Answer at low detail, then collect evidence until the fused answer is confident."""

from pydantic import Field

from hgivr_core.engine import Options, Outcome, Phase, Run, Steps, Strategy, emit
from hgivr_core.engine.moves import record_answer
from hgivr_core.strategies.auto.fusion import WeightedAnswer, fuse_answers
from hgivr_core.strategies.auto.sources import EvidenceSource, create_first_source, list_sources
from hgivr_core.trace.codes import DecisionCode
from hgivr_core.trace.events import AnswerEvent, DecisionEvent

FINAL_PHASE = Phase("Combine the evidence")


class AutoOptions(Options):
    budget: int = Field(
        default=25,
        ge=0,
        le=100,
        description="The maximum cost of the evidence after the first answer. "
        "One image at low detail costs 1.",
    )


def run_auto(run: Run, options: AutoOptions) -> Steps[Outcome]:
    """Query evidence sources in order within `options.budget`, and fuse their answers."""
    answers: dict[str, WeightedAnswer] = {}
    first_source = create_first_source(run)
    yield Phase(first_source.title)
    if first_answer := (yield from first_source.collect_answer()):
        answers[first_source.group] = WeightedAnswer(first_answer, first_source.weight)
    fused_answer = fuse_answers(run, answers.values())
    remaining_budget, stop_reason = options.budget, "no more evidence"
    for source in list_sources(run, options.budget):
        decision = _decide_on_source(run, source, fused_answer, remaining_budget)
        if decision.code == "skip_evidence":
            stop_reason = "budget of evidence"
            yield decision
            continue
        yield FINAL_PHASE if decision.code == "answer" else Phase(source.title)
        # Up to its edit, a fork follows the recorded decision, whatever its model's threshold is.
        if (yield from emit(decision)).code == "answer" and fused_answer:
            return Outcome((yield from record_answer(run, fused_answer)), "sure")
        remaining_budget -= source.cost
        if (answer := (yield from source.collect_answer())) and answer.text is not None:
            answers[source.group] = WeightedAnswer(answer, source.weight)
            fused_answer = fuse_answers(run, answers.values())
            if source.is_decisive:
                stop_reason = "settled by new evidence"
                break
    yield FINAL_PHASE
    if not fused_answer:
        return Outcome(None, stop_reason)
    yield _decide_to_answer(run, fused_answer)
    stop_reason = "sure" if _is_confident(run, fused_answer) else stop_reason
    return Outcome((yield from record_answer(run, fused_answer)), stop_reason)


def _is_confident(run: Run, answer: AnswerEvent) -> bool:
    return (answer.confidence or 0) >= run.profile.evidence.confidence_threshold


def _decide_on_source(
    run: Run, source: EvidenceSource, answer: AnswerEvent | None, remaining_budget: int
) -> DecisionEvent:
    """Decide whether to query `source`, to skip it, or to stop with `answer`."""
    is_affordable = source.cost <= remaining_budget
    if answer and _is_confident(run, answer) and not (source.is_decisive and is_affordable):
        return _decide_to_answer(run, answer)
    if is_affordable:
        return _create_decision(run, "gather_evidence", source.title, source.reason, answer)
    reason = f"Its cost is {source.cost}, and the remaining budget is {remaining_budget}."
    return _create_decision(run, "skip_evidence", f"Do not {source.title.lower()}", reason, answer)


def _decide_to_answer(run: Run, answer: AnswerEvent) -> DecisionEvent:
    if _is_confident(run, answer):
        reason = "The confidence has reached the threshold."
    else:
        reason = "No further evidence within the budget is likely to change the answer."
    return _create_decision(run, "answer", f"Answer {answer.text}", reason, answer)


def _create_decision(
    run: Run, code: DecisionCode, action: str, reason: str, answer: AnswerEvent | None
) -> DecisionEvent:
    return DecisionEvent(
        code=code,
        action=action,
        reason=reason,
        confidence=answer.confidence if answer else None,
        threshold=run.profile.evidence.confidence_threshold,
    )


STRATEGY = Strategy(
    name="auto",
    summary="Answer at low detail and, if confidence is low, add more detail, a crop or a tool.",
    options=AutoOptions,
    steps=run_auto,
)
