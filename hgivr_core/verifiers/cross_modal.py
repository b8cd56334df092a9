"""Tests a step or an answer against the media, in a prompt that holds none of the reasoning."""

from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.engine import Run, Steps, define_prompt
from hgivr_core.engine.moves import ToolResultCache, focus_run, generate_plain_answer, score_claim
from hgivr_core.engine.moves.prompts import format_choice
from hgivr_core.heuristics.equations import find_equations
from hgivr_core.heuristics.sentences import convert_to_clause
from hgivr_core.trace.event_items import Verdict
from hgivr_core.trace.events import AnswerEvent
from hgivr_core.verifiers.base import Step, Verifier

STEP_FEEDBACK = define_prompt("cross-modal.step-feedback", "It is not true that {clause}.")
ANSWER_FEEDBACK = define_prompt(
    "cross-modal.answer-feedback", "A fresh look at the {noun} gives {answer}."
)


@dataclass(frozen=True)
class CrossModalVerifier(Verifier):
    """Asks the main model about the media alone.

    Attributes:
        tool_results: If given, the verifier abstains on an answer computed from printed values.
    """

    name = "cross-modal"
    tool_results: ToolResultCache | None = None

    def verify_step(self, run: Run, step: Step) -> Steps[Verdict]:
        """Probe `step`, and abstain if its probability lies between the profile's thresholds."""
        if not step.is_visual_claim or find_equations(step.text):
            return self.abstain("The step is not a claim about what is visible.")
        parameters, noun = run.profile.evidence, run.media_context.noun
        support = yield from score_claim(*focus_run(run, step.text))
        if support is not None and support > parameters.claim_supported_above:
            evidence = f"The {noun} supports the step."
            return self.create_verdict(passed=True, evidence=evidence, raw=support)
        if support is not None and support < parameters.claim_refuted_below:
            evidence = run.format_prompt(STEP_FEEDBACK, clause=convert_to_clause(step.text, noun))
            return self.create_verdict(passed=False, evidence=evidence, raw=support)
        return self.abstain("The probe is inconclusive.", support)

    def verify_answer(
        self, run: Run, answer: AnswerEvent, steps: Sequence[str] = ()
    ) -> Steps[Verdict]:
        """Compare `answer` with the answer that the model gives without reasoning."""
        if answer.text is None or (self.tool_results and self.tool_results.is_computed(answer)):
            return self.abstain()
        direct_answer = yield from generate_plain_answer(run)
        min_confidence = run.profile.evidence.answer_doubtful_below
        if not direct_answer.belief and (direct_answer.confidence or 1) < min_confidence:
            evidence = "Without reasoning, the model has low confidence in its answer."
            return self.abstain(evidence, direct_answer.confidence)
        support = direct_answer.belief.get(answer.text)
        if answer.matches_any([direct_answer]):
            evidence = "Without reasoning, the model gives the same answer."
            return self.create_verdict(passed=True, evidence=evidence, raw=support)
        if support is None or support >= max(direct_answer.belief.values()) / 2:
            evidence = "Without reasoning, the model neither gives nor rules out this answer."
            return self.abstain(evidence, support)
        direct_text = format_choice(run.question, str(direct_answer.text))
        evidence = run.format_prompt(ANSWER_FEEDBACK, answer=direct_text)
        return self.create_verdict(passed=False, evidence=evidence, raw=support)
