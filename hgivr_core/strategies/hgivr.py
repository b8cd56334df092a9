"""The method of "History-Guided Iterative Visual Reasoning with Self-Correction"."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from hgivr_core.answers import parse_answer
from hgivr_core.engine import (
    CommaSeparated,
    Options,
    Outcome,
    Phase,
    Run,
    Steps,
    Strategy,
    Temperature,
    define_prompt,
)
from hgivr_core.engine.moves import Framing, anchor_answer, answer, observe
from hgivr_core.engine.moves.prompts import format_choice
from hgivr_core.errors import InputError
from hgivr_core.messages import TextPart
from hgivr_core.trace.events import AnswerEvent, ConfirmationEvent

# Told that a description is complete, a small model denies whatever it leaves out.
DESCRIPTIONS_HEADING = define_prompt("hgivr.descriptions", "Part of what the {noun} shows: ")
HISTORY = define_prompt(
    "hgivr.history",
    "Earlier answers: {answers}. Weigh them with care. "
    "Repeat one if it is right; if all are wrong, give a new one.",
)


def _convert_to_lowercase(value: object) -> str:
    return str(value).strip().lower()


class HgivrOptions(Options):
    describe: bool = Field(default=True, description="Describe the media before answering.")
    reobserve: bool = Field(
        default=True, description="Describe the media again after every second answer."
    )
    history: bool = Field(default=True, description="Show the model its earlier answers.")
    max_answers: int = Field(default=10, ge=1, le=30, description="The maximum number of answers.")
    seed_history: Annotated[tuple[str, ...], CommaSeparated] = Field(
        default=(),
        description="Answers to put in the history before the first one, separated by commas.",
    )
    temperature: Temperature = Field(
        default=0.7, description="The sampling temperature of descriptions."
    )
    sample_answers: bool = Field(
        default=False,
        description="Sample answers at `temperature` too, instead of taking the most likely one.",
    )
    anchor: Annotated[Literal["auto", "true", "false"], BeforeValidator(_convert_to_lowercase)] = (
        Field(
            default="auto",
            description="Keep the direct answer unless a higher detail level supports the "
            "confirmed one. `auto` does so only for a model whose profile says that its own "
            "descriptions mislead it.",
        )
    )


def run_hgivr(run: Run, options: HgivrOptions) -> Steps[Outcome]:
    """Run the paper's loop, and anchor its answer if `options.anchor` applies."""
    outcome = yield from iterate_answers(run, options)
    is_anchored = options.anchor == "true" or (
        options.anchor == "auto" and run.profile.evidence.is_misled_by_descriptions
    )
    if not is_anchored or outcome.answer is None or outcome.answer.confidence is None:
        return outcome
    yield Phase("Compare with the direct answer")
    anchored_answer = yield from anchor_answer(run, outcome.answer)
    if anchored_answer is outcome.answer:
        return outcome
    return Outcome(anchored_answer, "kept the direct answer")


def iterate_answers(run: Run, options: HgivrOptions) -> Steps[Outcome]:
    """Answer with all descriptions and earlier answers in the prompt, until an answer repeats."""
    seed_answers = [_parse_seed_answer(run, text) for text in options.seed_history]
    answer_temperature = options.temperature if options.sample_answers else 0
    descriptions: list[str] = []
    answers: list[AnswerEvent] = []
    if options.describe or seed_answers:
        yield Phase("Describe" if options.describe else "Seed the history")
        yield from seed_answers
    if options.describe:
        descriptions.append((yield from observe(run, options.temperature)))
    for iteration in range(1, options.max_answers + 1):
        yield Phase(f"Iteration {iteration}")
        history = [*seed_answers, *answers] if options.history else []
        framing = build_framing(run, descriptions, history)
        latest = yield from answer(run, framing, answer_temperature)
        if match := next((earlier for earlier in answers if latest.matches_any([earlier])), None):
            yield ConfirmationEvent(first=match.place, second=latest.place)
            return Outcome(latest, "confirmed")
        follows_two_non_answers = [earlier.text for earlier in answers[-2:]] == [None, None]
        if latest.text is not None and follows_two_non_answers:
            return Outcome(latest, "first valid answer")
        answers.append(latest)
        is_reobservation_due = iteration % 2 == 0 and iteration < options.max_answers
        if options.describe and options.reobserve and is_reobservation_due:
            yield Phase("Describe again")
            descriptions.append((yield from observe(run, options.temperature)))
    valid_answers = [earlier for earlier in answers if earlier.text is not None]
    return Outcome(valid_answers[-1] if valid_answers else None, "answer limit")


def build_framing(run: Run, descriptions: Sequence[str], history: Sequence[AnswerEvent]) -> Framing:
    """Build the text that precedes the question.

    Args:
        run: The current run.
        descriptions: The descriptions, oldest first. All but the last can be dropped on overflow.
        history: The earlier answers. Non-answers are omitted.
    """
    parts = []
    if descriptions:
        *older_descriptions, latest_description = descriptions
        parts.append(TextPart(text=run.format_prompt(DESCRIPTIONS_HEADING)))
        parts += [
            TextPart(text=f"{text}\n", drop_priority=index)
            for index, text in enumerate(older_descriptions)
        ]
        parts.append(TextPart(text=latest_description))
    answer_list = "; ".join(
        format_choice(run.question, earlier.text) for earlier in history if earlier.text is not None
    )
    # After the question, the list makes a small model invert a yes or no, whatever the media shows.
    if answer_list:
        separator = "\n" if parts else ""
        parts.append(TextPart(text=separator + run.format_prompt(HISTORY, answers=answer_list)))
    return Framing(before=parts)


def _parse_seed_answer(run: Run, text: str) -> AnswerEvent:
    parsed = parse_answer(text, run.question, is_stated=True)
    if parsed.text is None:
        raise InputError(
            f"Invalid option for strategy 'hgivr': seed_history holds {text!r}, "
            "which is not a possible answer to this question."
        )
    return AnswerEvent(text=parsed.text, key=parsed.key, rule="planted", planted=True)


STRATEGY = Strategy(
    name="hgivr",
    summary="Describe the media, then answer with the earlier answers shown, until one repeats.",
    options=HgivrOptions,
    steps=run_hgivr,
)
