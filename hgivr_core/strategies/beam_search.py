"""Beam search over reasoning steps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from hgivr_core.engine import (
    Options,
    Outcome,
    Phase,
    Run,
    Steps,
    Strategy,
    Temperature,
    define_prompt,
    gather,
)
from hgivr_core.engine.moves import (
    generate_final_answer,
    generate_step,
    record_given_steps,
    record_text,
)
from hgivr_core.heuristics.sentences import is_conclusion, is_repetition
from hgivr_core.trace.event_items import Candidate
from hgivr_core.trace.events import ReasoningEvent, ScoreEvent
from hgivr_core.verifiers import GraderVerifier, Step
from hgivr_core.verifiers.grader import GRADER_FALLBACK_NOTICE, ScoringOption

# The first words of a step in each of the paper's stages.
STAGE_LEADS = (
    define_prompt("beam-search.describe", "The {noun} shows"),
    define_prompt("beam-search.identify", "To answer, we need to know"),
    define_prompt("beam-search.reason", "Looking closely,"),
    define_prompt("beam-search.compare", "Of the {candidates},"),
    define_prompt("beam-search.conclude", "So"),
)
# Keeps the logarithm of a grade of 0 finite.
MIN_GRADE = 0.01


class BeamSearchOptions(Options):
    width: int = Field(
        default=2, ge=1, le=8, description="The number of chains kept after each step."
    )
    branches: int = Field(
        default=2, ge=1, le=8, description="The number of next steps sampled for each chain."
    )
    max_steps: int = Field(
        default=5, ge=1, le=12, description="The maximum number of reasoning steps."
    )
    scoring: ScoringOption = "confidence"
    temperature: Temperature = 0.7


@dataclass(frozen=True)
class Beam:
    """A partial chain. `id` is the `place` of its last step, and `score` is a sum of logarithms."""

    steps: tuple[str, ...]
    score: float = 0.0
    id: str | None = None
    parent_id: str | None = None
    is_finished: bool = False


def run_beam_search(run: Run, options: BeamSearchOptions) -> Steps[Outcome]:
    """Extend each beam by sampled steps, keep the `options.width` best, and answer from the top."""
    yield Phase("Search")
    beams = [Beam(tuple(step.text for step in (yield from record_given_steps(run))))]
    for depth in range(len(run.start), options.max_steps):
        if all(beam.is_finished for beam in beams):
            break
        drafts = yield from _sample_steps(run, options, beams, depth)
        uses_grader = options.scoring == "verifier"
        if not uses_grader and any(draft.text and draft.logprob is None for _, draft in drafts):
            uses_grader = True
            yield GRADER_FALLBACK_NOTICE
        children = yield from gather(
            [_extend_beam(run, beam, draft, uses_grader=uses_grader) for beam, draft in drafts]
        )
        candidates = [beam for beam in beams if beam.is_finished] + children
        beams = sorted(candidates, key=lambda beam: -beam.score)[: options.width]
        yield _create_score_event(candidates, beams, depth, uses_grader=uses_grader)
    yield Phase("Answer")
    return Outcome((yield from generate_final_answer(run, beams[0].steps)), "best beam")


def _sample_steps(
    run: Run, options: BeamSearchOptions, beams: Sequence[Beam], depth: int
) -> Steps[list[tuple[Beam, ReasoningEvent]]]:
    """Return the distinct next steps of the unfinished beams, each with its beam."""
    # The search starts from one beam, which gets the samples of all `width` beams.
    sample_count = options.branches * (options.width if depth == len(run.start) else 1)
    parents = [beam for beam in beams if not beam.is_finished for _ in range(sample_count)]
    lead = run.format_prompt(
        STAGE_LEADS[min(depth, len(STAGE_LEADS) - 1)],
        candidates="choices" if run.question.choices else "possible answers",
    )
    drafts = yield from gather(
        [generate_step(run, beam.steps, lead, temperature=options.temperature) for beam in parents]
    )
    pairs = zip(parents, drafts, strict=True)
    return list({(beam, draft.text): (beam, draft) for beam, draft in pairs}.values())


def _extend_beam(run: Run, beam: Beam, draft: ReasoningEvent, *, uses_grader: bool) -> Steps[Beam]:
    step = yield from record_text(draft)
    if step.original is not None:
        # An edited step has no probability. It counts as certain, so that the search keeps it.
        step_score = 0.0
    elif uses_grader:
        verdict = yield from GraderVerifier().verify_step(run, Step(step.text, beam.steps))
        step_score = math.log(max(verdict.raw or 0, MIN_GRADE))
    else:
        step_score = math.log(MIN_GRADE) if step.logprob is None else step.logprob
    return Beam(
        steps=(*beam.steps, step.text),
        score=round(beam.score + step_score, 4),
        id=step.place,
        parent_id=beam.id,
        is_finished=is_conclusion(step.text) or is_repetition(step.text, beam.steps),
    )


def _create_score_event(
    candidates: Sequence[Beam], kept_beams: Sequence[Beam], depth: int, *, uses_grader: bool
) -> ScoreEvent:
    return ScoreEvent(
        code="grade" if uses_grader else "logprob",
        by="summed log of grades" if uses_grader else "summed log-probability",
        depth=depth + 1,
        candidates=tuple(
            Candidate(
                id=str(beam.id),
                parent=beam.parent_id,
                text=beam.steps[-1],
                score=beam.score,
                kept=beam in kept_beams,
            )
            for beam in candidates
        ),
    )


STRATEGY = Strategy(
    name="beam-search",
    summary="Extend several chains one step at a time, keeping those with the highest scores.",
    options=BeamSearchOptions,
    steps=run_beam_search,
    continues=True,
)
