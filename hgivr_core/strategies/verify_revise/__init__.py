"""Plan subgoals, verify each step with four verifiers, and revise the steps that fail."""

from collections.abc import Sequence
from dataclasses import replace

from hgivr_core.engine import Outcome, Phase, Run, Steps, Strategy
from hgivr_core.engine.moves import ToolResultCache, anchor_answer
from hgivr_core.strategies.verify_revise.episode import Episode
from hgivr_core.strategies.verify_revise.options import VerifyReviseOptions
from hgivr_core.strategies.verify_revise.planner import create_plan
from hgivr_core.trace.event_items import Subgoal
from hgivr_core.trace.events import AnswerEvent, NoticeEvent, VerificationEvent
from hgivr_core.verifiers import (
    CriticVerifier,
    CrossModalVerifier,
    RuleVerifier,
    ToolVerifier,
    VerifierEnsemble,
)


def run_verify_revise(run: Run, options: VerifyReviseOptions) -> Steps[Outcome]:
    """Execute a plan with each step verified, then verify and revise the answer too."""
    yield Phase("Plan")
    subgoals = yield from create_plan(run, has_documents=bool(options.documents.strip()))
    cache = ToolResultCache(run, has_text=any(subgoal.action == "ocr" for subgoal in subgoals))
    ensemble = _create_ensemble(options, cache)
    episode = Episode(run, options, ensemble, cache)
    answer = yield from episode.execute_plan(subgoals, run.start)
    if options.mode == "single-pass":
        return Outcome(answer, "answered")
    answer, verification = yield from _revise_until_verified(episode, subgoals, answer)
    if options.mode == "full" and options.anchor and not cache.is_computed(answer):
        anchored_answer = yield from anchor_answer(run, answer)
        if anchored_answer is not answer:
            answer = anchored_answer
            verification = yield from ensemble.verify_answer(run, answer, episode.steps)
    if verification.score is None:
        return Outcome(answer, "unverified", concerns=episode.concerns)
    return Outcome(
        answer,
        "revision limit" if verification.failed else "verified",
        confidence=round(max(verification.score - options.penalty * episode.revision_count, 0), 4),
        confidence_source="verification score, minus a penalty for each revision",
        concerns=episode.concerns + verification.objections,
    )


def _create_ensemble(options: VerifyReviseOptions, cache: ToolResultCache) -> VerifierEnsemble:
    if options.mode == "text-critique":
        return VerifierEnsemble([(CriticVerifier(is_text_only=True), 1)], options.threshold)
    switches = (options.cross_modal, options.critic, options.rules, options.tool)
    cross_modal_weight, critic_weight, rules_weight, tool_weight = (
        weight if is_enabled else 0
        for weight, is_enabled in zip(options.weights, switches, strict=True)
    )
    weighted_verifiers = [
        (CrossModalVerifier(cache), cross_modal_weight),
        (CriticVerifier(tool_results=cache, uses_ocr=tool_weight > 0), critic_weight),
        (RuleVerifier(), rules_weight),
        (ToolVerifier(cache), tool_weight),
    ]
    return VerifierEnsemble(weighted_verifiers, options.threshold)


def _revise_until_verified(
    episode: Episode, subgoals: Sequence[Subgoal], answer: AnswerEvent
) -> Steps[tuple[AnswerEvent, VerificationEvent]]:
    """Revise `answer` while it fails and revisions remain, and return the best attempt."""
    run, options, ensemble = episode.run, episode.options, episode.ensemble
    verification = yield from ensemble.verify_answer(run, answer, episode.steps)
    attempts, steps = [(answer, verification)], episode.steps
    while verification.failed and len(attempts) <= options.revisions:
        episode.revision_count += 1
        feedback = " ".join(verification.objections)
        if options.mode == "reflexion":
            text = f"{feedback} Starting again."
            yield NoticeEvent(topic="retry", code="failed_verification", text=text)
            retry = replace(episode, reflection=feedback)
            answer, steps = (yield from retry.execute_plan(subgoals, ())), retry.steps
        else:
            answer = yield from episode.revise_answer(answer, feedback)
            if answer.matches_any(earlier_answer for earlier_answer, _ in attempts):
                break
        verification = yield from ensemble.verify_answer(run, answer, steps)
        attempts.append((answer, verification))
    return max(attempts, key=lambda pair: (pair[0].text is not None, pair[1].ranking_score))


STRATEGY = Strategy(
    name="verify-revise",
    summary="Plan, use tools, verify each step with four verifiers, and revise what fails.",
    options=VerifyReviseOptions,
    steps=run_verify_revise,
    continues=True,
)
