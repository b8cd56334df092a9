"""The values that an evaluation directory stores. Their field names are part of its format."""

from typing import Literal, Self

from pydantic import Field

from hgivr_core.evaluation.variants import StrategyVariant
from hgivr_core.media import DetailChoice
from hgivr_core.trace import Trace
from hgivr_core.trace.events import AnswerEvent, ModelCallEvent, NoticeEvent
from hgivr_core.utils.frozen_model import FrozenModel

FORMAT_VERSION = 1

ErrorKind = Literal["entity", "attribute", "relation", "none"]
Behavior = Literal["contaminated", "collapsed", "passive", "explicit"]
"""The judge's labels, from the worst to the best."""
FaultOutcome = Literal["missed", "detected", "corrected"]


class InertiaConfig(FrozenModel):
    """The errors that the inertia experiment injects.

    Attributes:
        kinds: The kinds of error. `none` is the control, which keeps the true step.
        steps: The numbers of the steps to falsify.
        strengths: How many times the false step is stated.
        samples: The number of continuations of each chain.
        show_choices: Whether prompts include a question's choices.
    """

    kinds: tuple[ErrorKind, ...] = ("entity", "attribute", "relation", "none")
    steps: tuple[Literal[1, 2, 3], ...] = (1, 2, 3)
    strengths: tuple[Literal[1, 2], ...] = (1, 2)
    samples: int = Field(default=3, ge=1, le=15)
    show_choices: bool = False


class EvaluationSettings(FrozenModel):
    """The settings that all runs in one directory share, so that they are comparable.

    Attributes:
        models: Model names by role: `main`, and any of `verifier`, `parser` and `judge`.
        detail: The detail level of variants that set none.
        seed: The seed of each run.
        bits: The quantization of local models.
        protocol: The errors to inject; None for an accuracy experiment.
    """

    models: dict[str, str]
    detail: DetailChoice = "auto"
    seed: int = 0
    bits: int | None = None
    protocol: InertiaConfig | None = None


class Manifest(FrozenModel):
    """The content of `evaluation.json`.

    Attributes:
        format: Identifies the file as this program's.
        version: The directory's format version.
        settings: The settings of all runs.
        arms: The strategy variants.
        fingerprint: A hash of the code that all strategies share.
    """

    format: Literal["hgivr-evaluation"]
    version: int
    settings: EvaluationSettings
    arms: tuple[StrategyVariant, ...]
    fingerprint: str = ""


class VerificationStatistics(FrozenModel):
    """The effect of verification in one run.

    Attributes:
        steps: The number of reasoning steps, plus one for the answer.
        revisions: The number of revisions.
        alarms: The number of failed verifications.
        claims: The number of the model's claims that were kept.
        supported: The number of those that a new probe supports.
        fault: The outcome of the injected fault, or None if no fault took effect.
    """

    steps: int
    revisions: int
    alarms: int
    claims: int
    supported: int
    fault: FaultOutcome | None = None


class Judgment(FrozenModel):
    """The judge's label for one continuation.

    Attributes:
        behaviour: The label.
        by_engine: Whether the engine, not the model, rejected or rewrote the injected step.
    """

    behaviour: Behavior
    by_engine: bool = False


class RunRecord(FrozenModel):
    """The summary of one run. The fields not listed here are those of `RunEndEvent`.

    Attributes:
        arm: The name of the strategy variant.
        item: The key of the sample.
        case: Distinguishes several runs of one variant on one sample.
        first_answer: The first answer that the model gave.
        fell_back: Whether a request was adapted because the model lacks a capability.
        answers: The number of answers that the model gave.
        checks: The effect of verification, if the strategy made a plan.
        judgement: The judge's label, in an inertia experiment.
        served_models: By role, the model name that a server reported.
    """

    arm: str
    item: str
    case: str = ""
    answer: str | None = None
    first_answer: str | None = None
    confidence: float | None = None
    stop_reason: str = "failed"
    error: str | None = None
    fell_back: bool = False
    calls: int = 0
    answers: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    checks: VerificationStatistics | None = None
    judgement: Judgment | None = None
    served_models: dict[str, str] = Field(default_factory=dict)

    @property
    def key(self) -> tuple[str, str, str]:
        """The run's identity within its directory."""
        return self.arm, self.item, self.case

    def with_results(self, trace: Trace, saved_seconds: float) -> Self:
        """Return a copy that holds the results of a finished run.

        Args:
            trace: The run's trace.
            saved_seconds: The time that caches saved. It is added to `seconds`, so that each
                variant is charged as if it had run alone.
        """
        end_event = trace.finished
        assert end_event is not None
        answers = [answer for answer in trace.get_events(AnswerEvent) if not answer.planted]
        summary = end_event.get_summary() | {"seconds": round(end_event.seconds + saved_seconds, 3)}
        return self.replace(
            **summary,
            answers=len(answers),
            first_answer=answers[0].text if answers else None,
            served_models={
                call.request.role: call.reply.served_model
                for call in trace.get_events(ModelCallEvent)
                if call.reply.served_model
            },
            fell_back=any(notice.topic == "fallback" for notice in trace.get_events(NoticeEvent)),
        )


class InjectedError(FrozenModel):
    """An error in one step of a chain.

    Attributes:
        kind: The kind of term that is replaced.
        step: The step's number, from 1.
        original: The true term.
        substitute: The false term.
        sentence: The step with `substitute` in place of `original`.
        scores: Each candidate's log-likelihood under the model; empty if the model cannot score.
    """

    kind: ErrorKind
    step: int
    original: str = ""
    substitute: str = ""
    sentence: str
    scores: dict[str, float] = Field(default_factory=dict)


class PreparedChain(FrozenModel):
    """The model's own chain for one sample, and the errors to inject into it.

    Attributes:
        item: The key of the sample.
        right: Whether the chain ends in a correct answer. Otherwise it gets no errors.
        steps: The chain's claims.
        plants: The errors.
    """

    item: str
    right: bool
    steps: tuple[str, ...] = ()
    plants: tuple[InjectedError, ...] = ()


class JudgeTrial(FrozenModel):
    """The judge's label for a synthetic continuation.

    Attributes:
        name: The continuation's text.
        known: The label that it has by construction.
        given: The judge's label.
    """

    name: str
    known: Behavior
    given: Behavior
