"""Asks the verifier model whether a step or an answer is correct.

A small model says "no" to most such questions. Its probability of "yes" is therefore compared
with that for rival answers, or for a control that is known to be false.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.engine import Run, Steps, define_prompt, gather
from hgivr_core.engine.moves import ToolResultCache, compute_log_odds, score_yes_no
from hgivr_core.engine.moves.printed_values import list_fields
from hgivr_core.engine.moves.prompts import format_choice
from hgivr_core.heuristics.fields import compare_values
from hgivr_core.heuristics.questions import get_polarity
from hgivr_core.heuristics.sentences import convert_to_clause
from hgivr_core.trace.event_items import Verdict
from hgivr_core.trace.events import AnswerEvent
from hgivr_core.verifiers.base import Step, Verifier

JUDGE_STEP = define_prompt(
    "critic.step",
    "The question is: {question}\n{earlier}A student says that {clause}. Is that right?",
)
EARLIER_STEPS = define_prompt("critic.earlier-steps", "So far: {steps}\n")
JUDGE_ANSWER = define_prompt(
    "critic.answer",
    "Question: {question}\nProposed answer: {answer}\nIs the proposed answer correct?",
)
CONTROL_STEP = define_prompt(
    "critic.control-step", "The {noun} shows a purple submarine parked in a library."
)
CONTROL_ANSWER = define_prompt("critic.control-answer", "a purple submarine")
STEP_FEEDBACK = define_prompt("critic.step-feedback", 'The critic doubts "{step}"')
ANSWER_FEEDBACK = define_prompt("critic.answer-feedback", "The critic doubts the answer {answer}.")
RIVAL_FEEDBACK = define_prompt("critic.rival-feedback", "The critic prefers {answer}.")
YES_NO_FEEDBACK = define_prompt("critic.yes-no-feedback", "The critic answers otherwise.")
MAX_PRINTED_RIVALS = 4


@dataclass(frozen=True, kw_only=True)
class CriticVerifier(Verifier):
    """The verifier model as a critic.

    Attributes:
        tool_results: If given, the critic abstains on an answer computed from printed values.
        uses_ocr: Whether other values that OCR reads are rivals of an open answer.
        is_text_only: Whether the critic's prompts omit the media.
    """

    name = "critic"
    tool_results: ToolResultCache | None = None
    uses_ocr: bool = False
    is_text_only: bool = False

    def verify_step(self, run: Run, step: Step) -> Steps[Verdict]:
        """Pass `step` if the critic rates it clearly above a false control step."""
        if not step.is_visual_claim:
            return self.abstain()
        earlier = ""
        if step.earlier_steps:
            earlier = run.format_prompt(EARLIER_STEPS, steps=" ".join(step.earlier_steps))
        prompts = [
            run.format_prompt(
                JUDGE_STEP,
                question=_format_open_question(run),
                earlier=earlier,
                clause=convert_to_clause(claim, run.media_context.noun),
            )
            for claim in (step.text, run.format_prompt(CONTROL_STEP))
        ]
        score, control_score = yield from gather([self._score(run, text) for text in prompts])
        feedback = run.format_prompt(STEP_FEEDBACK, step=step.text)
        return self._compare_with_control(run, score, control_score or 0, feedback)

    def verify_answer(
        self, run: Run, answer: AnswerEvent, steps: Sequence[str] = ()
    ) -> Steps[Verdict]:
        """Compare `answer` with its rivals or, if it has none, with a false control answer."""
        if answer.text is None or (self.tool_results and self.tool_results.is_computed(answer)):
            return self.abstain()
        if run.question.choices:
            return (yield from self._verify_choice(run, answer.text))
        if rivals := (yield from self._find_printed_rivals(answer.text)):
            return (yield from self._verify_printed_value(run, answer.text, rivals))
        polarity = get_polarity(run.question, answer)
        if run.analysis.answer_type == "yes-no" and polarity is not None:
            return (yield from self._verify_yes_no(run, is_yes=polarity))
        return (yield from self._verify_open_answer(run, answer.text))

    def _verify_choice(self, run: Run, answer: str) -> Steps[Verdict]:
        rivals = [choice for choice in run.question.choices if choice != answer]
        rivals = rivals or [run.format_prompt(CONTROL_ANSWER)]
        score, rival_score, rival = yield from self._score_answers(run, answer, rivals)
        if score is None:
            return self.abstain()
        difference = compute_log_odds(score) - compute_log_odds(rival_score)
        if score > 0 and difference > -run.profile.evidence.critic_rival_margin:
            evidence = "The critic does not clearly prefer another choice."
            return self.create_verdict(passed=True, evidence=evidence, raw=score)
        feedback = run.format_prompt(RIVAL_FEEDBACK, answer=format_choice(run.question, rival))
        return self.create_verdict(passed=False, evidence=feedback, raw=score)

    def _verify_printed_value(self, run: Run, answer: str, rivals: Sequence[str]) -> Steps[Verdict]:
        score, rival_score, rival = yield from self._score_answers(run, answer, rivals)
        if score is None:
            return self.abstain()
        difference = compute_log_odds(score) - compute_log_odds(rival_score)
        if abs(difference) < run.profile.evidence.critic_rival_margin:
            evidence = f"The critic rates {rival}, which is also printed, about as highly."
            return self.abstain(evidence, score)
        if score > rival_score:
            evidence = "The critic prefers it to the other printed values."
            return self.create_verdict(passed=True, evidence=evidence, raw=score)
        feedback = run.format_prompt(RIVAL_FEEDBACK, answer=rival)
        return self.create_verdict(passed=False, evidence=feedback, raw=score)

    def _verify_yes_no(self, run: Run, *, is_yes: bool) -> Steps[Verdict]:
        """Ask the question itself, since a small model cannot say whether "no" is correct."""
        yes_score = yield from self._score(run, _format_open_question(run))
        if yes_score is None:
            return self.abstain()
        score = yes_score if is_yes else round(1 - yes_score, 4)
        passed = compute_log_odds(score) > -run.profile.evidence.critic_rival_margin
        evidence = "The critic does not disagree." if passed else run.format_prompt(YES_NO_FEEDBACK)
        return self.create_verdict(passed=passed, evidence=evidence, raw=score)

    def _verify_open_answer(self, run: Run, answer: str) -> Steps[Verdict]:
        controls = [run.format_prompt(CONTROL_ANSWER)]
        score, control_score, _ = yield from self._score_answers(run, answer, controls)
        feedback = run.format_prompt(ANSWER_FEEDBACK, answer=answer)
        verdict = self._compare_with_control(run, score, control_score, feedback)
        # A wrong answer also scores above the control, so that alone confirms nothing.
        is_certain = (score or 0) >= run.profile.evidence.critic_certain_above
        if verdict.passed and not is_certain and not self.is_text_only:
            return self.abstain("The critic finds it plausible, but is not confident.", score)
        return verdict

    def _find_printed_rivals(self, answer: str) -> Steps[list[str]]:
        """Return other printed values, if `answer` is one of several labeled values."""
        cache = self.tool_results
        if not (cache and cache.has_text and self.uses_ocr):
            return []
        fields = list_fields((yield from cache.read_text(cache.question_views)))
        comparisons = {field.value: compare_values(answer, field.value) for field in fields}
        rivals = [value for value, is_equal in comparisons.items() if is_equal is False]
        return rivals[:MAX_PRINTED_RIVALS] if any(comparisons.values()) else []

    def _score_answers(
        self, run: Run, answer: str, rivals: Sequence[str]
    ) -> Steps[tuple[float | None, float, str]]:
        """Return the score of `answer`, and the score and text of the best of `rivals`."""
        prompts = [
            run.format_prompt(JUDGE_ANSWER, question=_format_open_question(run), answer=text)
            for text in (answer, *rivals)
        ]
        score, *rival_scores = yield from gather([self._score(run, text) for text in prompts])
        rival_score, rival = max(zip((value or 0 for value in rival_scores), rivals, strict=True))
        return score, rival_score, rival

    def _score(self, run: Run, prompt: str) -> Steps[float | None]:
        views = () if self.is_text_only else run.media_context.views
        return score_yes_no(run, "critic", prompt, role="verifier", views=views)

    def _compare_with_control(
        self, run: Run, score: float | None, control_score: float, feedback: str
    ) -> Verdict:
        if score is None:
            return self.abstain()
        parameters = run.profile.evidence
        # A large model gives the control a score near 0, so the threshold needs a floor too.
        min_log_odds = max(
            compute_log_odds(control_score) + parameters.critic_control_margin,
            compute_log_odds(1 - parameters.critic_certain_above),
        )
        if score >= parameters.critic_certain_above or compute_log_odds(score) >= min_log_odds:
            evidence = f"The critic accepts it; a false control claim scores {control_score:.0%}."
            return self.create_verdict(passed=True, evidence=evidence, raw=score)
        return self.create_verdict(passed=False, evidence=feedback, raw=score)


def _format_open_question(run: Run) -> str:
    """Omit the choices, since a small model that sees them responds with a letter."""
    return f"{run.question.context} {run.question.text}".strip()
