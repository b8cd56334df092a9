"""The interface of a verifier."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from hgivr_core.engine import Run, Steps
from hgivr_core.heuristics.sentences import is_claim
from hgivr_core.trace.event_items import Verdict
from hgivr_core.trace.events import AnswerEvent

# Steps of these actions only report text or arithmetic, which a model cannot verify.
_REPORTING_ACTIONS = {"ocr", "retrieve", "calculate"}


@dataclass(frozen=True)
class Step:
    """A reasoning step to verify.

    Attributes:
        text: The step.
        earlier_steps: The steps before it.
        action: The action of the subgoal that produced it, such as `infer`, `ocr` or `detect`.
    """

    text: str
    earlier_steps: Sequence[str] = ()
    action: str = "infer"

    @property
    def is_visual_claim(self) -> bool:
        """Whether a model could confirm or refute the step from the media."""
        return self.action not in _REPORTING_ACTIONS and is_claim(self.text)


class Verifier(ABC):
    """One source of verdicts. Its methods are operations: call them with `yield from`.

    The `evidence` of a failing verdict becomes the feedback in the prompt of a revision.

    Attributes:
        name: The `source` of its verdicts.
    """

    name: ClassVar[str]

    @abstractmethod
    def verify_step(self, run: Run, step: Step) -> Steps[Verdict]:
        """Return the verdict on one `step` of `run`."""

    @abstractmethod
    def verify_answer(
        self, run: Run, answer: AnswerEvent, steps: Sequence[str] = ()
    ) -> Steps[Verdict]:
        """Return the verdict on an `answer` of `run`, to which the reasoning `steps` led."""

    def create_verdict(
        self, *, passed: bool | None, evidence: str = "", raw: float | None = None
    ) -> Verdict:
        """Create a verdict of this verifier.

        Args:
            passed: The result. None is an abstention.
            evidence: One sentence that justifies it.
            raw: The score behind it.
        """
        return Verdict(source=self.name, passed=passed, raw=raw, evidence=evidence)

    def abstain(self, evidence: str = "", raw: float | None = None) -> Verdict:
        """Create an abstention, with `evidence` and `raw` as for `create_verdict`."""
        return self.create_verdict(passed=None, evidence=evidence, raw=raw)
