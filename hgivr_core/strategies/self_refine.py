"""Self-Refine: critique a chain and rewrite it, until the critique finds no error."""

from pydantic import Field

from hgivr_core.answers import split_sentences
from hgivr_core.engine import Options, Outcome, Phase, Run, Steps, Strategy, define_prompt, gather
from hgivr_core.engine.moves import (
    Framing,
    generate_caption,
    generate_reasoning,
    record_given_steps,
    record_text,
    score_claim,
)
from hgivr_core.heuristics.sentences import compute_word_distance, convert_to_clause, is_claim
from hgivr_core.trace.event_items import Candidate
from hgivr_core.trace.events import AnswerEvent, ReasoningEvent, RevisionEvent, ScoreEvent
from hgivr_core.verifiers import CriticVerifier

REWRITE = define_prompt(
    "self-refine.rewrite", "A first try was criticised: {critique} Do better this time."
)
CRITIQUE = define_prompt("self-refine.critique", "{error} In fact, {clause}.")
WRONG_CLAIM = define_prompt("self-refine.wrong-claim", '"{claim}" is wrong.')
MISSING_ANSWER = define_prompt("self-refine.missing-answer", "It gives no answer.")
DOUBTFUL_ANSWER = define_prompt("self-refine.doubtful-answer", "The answer {answer} is doubtful.")
MAX_CLAIMS = 6


class SelfRefineOptions(Options):
    rounds: int = Field(default=3, ge=1, le=10, description="The maximum number of rewrites.")


def run_self_refine(run: Run, options: SelfRefineOptions) -> Steps[Outcome]:
    """Draft a chain, then critique and rewrite it at most `options.rounds` times."""
    yield Phase("Draft")
    given_steps = [step.text for step in (yield from record_given_steps(run))]
    chain = yield from generate_reasoning(run, start=given_steps)
    critiques: list[str] = []
    for round_number in range(1, options.rounds + 1):
        yield Phase(f"Round {round_number}")
        draft = " ".join([*given_steps, chain.reasoning.text])
        if (error := (yield from _find_error(run, draft, chain.answer))) is None:
            return Outcome(chain.answer, "critique found nothing")
        critiques.append((yield from _generate_critique(run, error)))
        feedback = run.format_prompt(REWRITE, critique=" ".join(dict.fromkeys(critiques)))
        rewrite = yield from generate_reasoning(run, Framing(after=feedback), label="Rewrite")
        yield RevisionEvent(before=draft, after=rewrite.reasoning.text, feedback=critiques[-1])
        given_steps = []
        if rewrite.answer.text is not None:
            chain = rewrite
        if compute_word_distance(draft, rewrite.reasoning.text) == 0:
            return Outcome(chain.answer, "rewrite changed nothing")
    return Outcome(chain.answer, "round limit")


def _find_error(run: Run, draft: str, answer: AnswerEvent) -> Steps[str | None]:
    """Probe each claim and then the answer, since a small model writes no free critique."""
    claims = [sentence for sentence in split_sentences(draft) if is_claim(sentence)][:MAX_CLAIMS]
    supports = yield from gather([score_claim(run, claim, role="verifier") for claim in claims])
    candidates = tuple(
        Candidate(
            id=str(index),
            text=claim,
            score=support,
            kept=support is None or support >= run.profile.evidence.claim_refuted_below,
        )
        for index, (claim, support) in enumerate(zip(claims, supports, strict=True))
    )
    if candidates:
        yield ScoreEvent(code="claim_support", by="support for each claim", candidates=candidates)
    if refuted_claims := [claim for claim in candidates if not claim.kept]:
        weakest_claim = min(refuted_claims, key=lambda claim: claim.score or 0)
        return run.format_prompt(WRONG_CLAIM, claim=weakest_claim.text)
    if answer.text is None:
        return run.format_prompt(MISSING_ANSWER)
    if (yield from CriticVerifier().verify_answer(run, answer)).passed is False:
        return run.format_prompt(DOUBTFUL_ANSWER, answer=answer.text)
    return None


def _generate_critique(run: Run, error: str) -> Steps[str]:
    """Record `error` with a new caption, which is generated without the draft in the prompt."""
    critique = error
    if caption := (yield from generate_caption(run, role="verifier")):
        clause = convert_to_clause(caption, run.media_context.noun)
        critique = run.format_prompt(CRITIQUE, error=error, clause=clause)
    return (yield from record_text(ReasoningEvent(text=critique, label="Critique"))).text


STRATEGY = Strategy(
    name="self-refine",
    summary="Critique the reasoning and rewrite it, until the critique finds no error.",
    options=SelfRefineOptions,
    steps=run_self_refine,
    continues=True,
)
