"""Combines verifiers by a weighted vote against a threshold."""

from collections.abc import Sequence

from hgivr_core.engine import Run, Steps, emit, gather
from hgivr_core.trace.event_items import Verdict
from hgivr_core.trace.events import AnswerEvent, VerificationEvent
from hgivr_core.verifiers.base import Step, Verifier


class VerifierEnsemble:
    """Runs verifiers concurrently. The weights are normalized over those that do not abstain.

    Args:
        weighted_verifiers: Each verifier with its weight. One with a weight of 0 is not run.
        threshold: The fraction of the weight that must pass.
    """

    def __init__(
        self, weighted_verifiers: Sequence[tuple[Verifier, float]], threshold: float
    ) -> None:
        self._verifiers = [verifier for verifier, weight in weighted_verifiers if weight]
        self._weights = [weight for _, weight in weighted_verifiers if weight]
        self._threshold = threshold

    def has_verifier(self, name: str) -> bool:
        """Return whether a verifier called `name` takes part in the vote."""
        return any(verifier.name == name for verifier in self._verifiers)

    def verify_step(self, run: Run, step: Step) -> Steps[VerificationEvent]:
        """Record and return the vote on one `step` of `run`."""
        verdicts = yield from gather(
            [verifier.verify_step(run, step) for verifier in self._verifiers]
        )
        return (yield from self._record_vote(step.text, verdicts))

    def verify_answer(
        self, run: Run, answer: AnswerEvent, steps: Sequence[str] = ()
    ) -> Steps[VerificationEvent]:
        """Record and return the vote on an `answer` of `run`, to which `steps` led."""
        verdicts = yield from gather(
            [verifier.verify_answer(run, answer, steps) for verifier in self._verifiers]
        )
        return (
            yield from self._record_vote(f"The answer is {answer.text or 'missing'}.", verdicts)
        )

    def _record_vote(self, text: str, verdicts: Sequence[Verdict]) -> Steps[VerificationEvent]:
        weights = [
            0 if verdict.passed is None else weight
            for verdict, weight in zip(verdicts, self._weights, strict=True)
        ]
        total_weight = sum(weights)
        weighted_verdicts = tuple(
            verdict.replace(weight=weight / (total_weight or 1))
            for verdict, weight in zip(verdicts, weights, strict=True)
        )
        score = round(sum(verdict.weight for verdict in weighted_verdicts if verdict.passed), 4)
        return emit(
            VerificationEvent(
                text=text,
                verdicts=weighted_verdicts,
                score=score if total_weight else None,
                threshold=self._threshold,
            )
        )
