"""The verifier model grades reasoning on the five-level scale of the test-time scaling paper."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from hgivr_core.engine import Run, Steps, define_prompt
from hgivr_core.engine.moves import score_options
from hgivr_core.engine.moves.prompts import ANSWER_LEAD, format_question
from hgivr_core.trace.event_items import Verdict
from hgivr_core.trace.events import AnswerEvent, NoticeEvent
from hgivr_core.verifiers.base import Step, Verifier

GRADE = define_prompt(
    "grader.grade",
    "{question}\nSomeone reasons: {reasoning}\n"
    "Judged against the {noun}, is this reasoning excellent, good, fair, poor or bad?",
)
GRADE_LEAD = define_prompt("grader.lead", "This reasoning is")
GRADE_VALUES = {"excellent": 1.0, "good": 0.75, "fair": 0.5, "poor": 0.25, "bad": 0.0}
GRADER_FALLBACK_NOTICE = NoticeEvent(
    topic="fallback",
    code="no_logprobs",
    text="This model gives no token probabilities, so a verifier scores the candidates.",
)

ScoringOption = Annotated[
    Literal["confidence", "verifier"],
    Field(description="Score by the model's token probabilities, or by a verifier model's grade."),
]


class GraderVerifier(Verifier):
    """Passes reasoning that is at least "fair".

    A verdict's `raw` is the expected grade from 0 to 1, which still ranks candidates that have
    the same most likely grade.
    """

    name = "grader"

    def verify_step(self, run: Run, step: Step) -> Steps[Verdict]:
        """Grade `step` together with its earlier steps."""
        return self._grade_reasoning(run, [*step.earlier_steps, step.text])

    def verify_answer(
        self, run: Run, answer: AnswerEvent, steps: Sequence[str] = ()
    ) -> Steps[Verdict]:
        """Grade `steps` together with `answer`."""
        return self._grade_reasoning(run, [*steps, f"{ANSWER_LEAD} {answer.text}"])

    def _grade_reasoning(self, run: Run, steps: Sequence[str]) -> Steps[Verdict]:
        probabilities = yield from score_options(
            run,
            "grade",
            run.format_prompt(
                GRADE, question=format_question(run.question), reasoning=" ".join(steps)
            ),
            list(GRADE_VALUES),
            lead=run.format_prompt(GRADE_LEAD),
            role="verifier",
        )
        if probabilities is None:
            return self.abstain("The response names no grade.")
        pairs = zip(probabilities, GRADE_VALUES.values(), strict=True)
        grade = round(sum(probability * value for probability, value in pairs), 4)
        return self.create_verdict(
            passed=grade >= GRADE_VALUES["fair"],
            evidence=f"The reasoning has an expected grade of {grade:.2f} out of 1.",
            raw=grade,
        )
