"""Active Visual-Context Refinement: check doubtful steps against the media, and fold errors."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from hgivr_core.answers import parse_answer
from hgivr_core.engine import (
    Options,
    Outcome,
    Phase,
    Run,
    Steps,
    Strategy,
    Temperature,
    define_prompt,
)
from hgivr_core.engine.moves import (
    Framing,
    anchor_answer,
    generate_final_answer,
    generate_step,
    record_text,
)
from hgivr_core.engine.moves.anchoring import AnchorOption
from hgivr_core.heuristics.sentences import expresses_doubt, is_conclusion, is_repetition
from hgivr_core.strategies.avcr.checks import check_step, format_check_instruction, remove_check_tag
from hgivr_core.trace.events import AnswerEvent, FoldEvent, NoticeEvent, ReasoningEvent

CORRECTION = define_prompt("avcr.correction", "On a closer look, that is wrong. {caption}")
FOLD_SUMMARY = define_prompt("avcr.fold", "What is verified so far: {summary}")
# After this many corrections, a model only rewords the same claim.
MAX_CORRECTIONS = 2


class AvcrOptions(Options):
    check: bool = Field(
        default=True, description="Test each doubtful step against new frames or a crop."
    )
    fold: Literal["replace", "append", "off"] = Field(
        default="replace",
        description="After a correction, replace the reasoning with a summary, append the "
        "summary, or do neither.",
    )
    retry: bool = Field(
        default=True, description="Start again once if the self-evaluation finds a problem."
    )
    anchor: AnchorOption = True
    max_steps: int = Field(
        default=4, ge=1, le=12, description="The maximum number of steps that the model adds."
    )
    temperature: Temperature = 0


def run_avcr(run: Run, options: AvcrOptions) -> Steps[Outcome]:
    """Reason with checks and folds. If the self-evaluation fails, retry and check every claim."""
    answer, concern = yield from _run_attempt(run, options, run.start, checks_all=False)
    stop_reason = "answered"
    if concern and options.retry:
        yield Phase("Retry")
        yield NoticeEvent(
            topic="retry", code="failed_self_evaluation", text=f"{concern} Starting again."
        )
        retry_answer, concern = yield from _run_attempt(run, options, (), checks_all=True)
        if retry_answer.text is not None:
            answer = retry_answer
        stop_reason = "answered after a retry"
    if options.check and options.anchor:
        answer = yield from anchor_answer(run, answer)
    return Outcome(answer, stop_reason, concerns=[concern] if concern else [])


def _run_attempt(
    run: Run, options: AvcrOptions, given_steps: Sequence[str], *, checks_all: bool
) -> Steps[tuple[AnswerEvent, str | None]]:
    """Reason one step at a time, and return the answer with its self-evaluation."""
    framing = Framing(before=format_check_instruction(run) if options.check else "")
    context: list[str] = []  # The reasoning in the next prompt.
    written_steps: list[str] = []
    accepted_steps: list[str] = []  # Each refuted step is replaced by its correction.
    correction_count = 0
    for index in range(len(given_steps) + options.max_steps):
        if index < len(given_steps):
            draft = ReasoningEvent(text=given_steps[index], author="given")
        else:
            draft = yield from generate_step(run, context, "", framing, options.temperature)
            if is_conclusion(draft.text):
                break
        yield Phase(f"Step {index + 1}")
        step = yield from record_text(draft.replace(label="Reasoning"))
        claim = remove_check_tag(step.text)
        context.append(claim)
        if step.author == "model" and is_repetition(claim, [*written_steps, *accepted_steps]):
            context = yield from _fold_context(run, options, context, accepted_steps, "repetition")
            break
        written_steps.append(claim)
        correction = None
        if options.check:
            correction = yield from check_step(run, step, is_mandatory=checks_all)
        if not is_repetition(correction or claim, accepted_steps):
            accepted_steps.append(correction or claim)
        if correction:
            context.append(run.format_prompt(CORRECTION, caption=correction))
            context = yield from _fold_context(run, options, context, accepted_steps, "correction")
            if step.author == "model":
                correction_count += 1
        if correction_count == MAX_CORRECTIONS:
            break
    yield Phase("Answer")
    answer = yield from generate_final_answer(run, context)
    return answer, _evaluate_result(run, accepted_steps, answer)


def _fold_context(
    run: Run, options: AvcrOptions, context: list[str], accepted_steps: list[str], reason: str
) -> Steps[list[str]]:
    """Return `context` with `accepted_steps` in its place or after it, as `options.fold` says."""
    if options.fold == "off":
        return context
    summary = " ".join(accepted_steps)
    yield FoldEvent(mode=options.fold, reason=reason, replaced=tuple(context), summary=summary)
    if options.fold == "replace":
        return list(accepted_steps)
    return [*context, run.format_prompt(FOLD_SUMMARY, summary=summary)]


def _evaluate_result(run: Run, steps: Sequence[str], answer: AnswerEvent) -> str | None:
    """Run the self-evaluation, and return the reason to distrust `answer` if there is one."""
    if answer.text is None:
        return "The reasoning led to no answer."
    if any(map(expresses_doubt, steps)):
        return "The reasoning expresses doubt."
    if answer.belief and (answer.confidence or 0) < run.profile.evidence.answer_doubtful_below:
        return f"The answer has a probability of only {answer.confidence:.0%}."
    if steps and run.question.choices:
        implied_answer = parse_answer(steps[-1], run.question)
        if implied_answer.text is not None and not answer.matches_any([implied_answer]):
            return f"The last step implies {implied_answer.text}, not {answer.text}."
    return None


STRATEGY = Strategy(
    name="avcr",
    summary="Check doubtful steps against new frames or a crop, and remove refuted text.",
    options=AvcrOptions,
    steps=run_avcr,
    continues=True,
)
