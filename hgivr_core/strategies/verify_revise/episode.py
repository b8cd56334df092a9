"""One pass through a plan, in which each step is drafted, verified and revised."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hgivr_core.engine import Phase, Run, Steps, define_prompt, emit
from hgivr_core.engine.moves import (
    Framing,
    ToolResultCache,
    correct_equations,
    focus_run,
    generate_caption,
    generate_final_answer,
    generate_step,
    record_answer,
    record_text,
)
from hgivr_core.engine.moves.views import get_view_phrase
from hgivr_core.heuristics.image_references import restore_image_reference
from hgivr_core.heuristics.sentences import compute_word_distance, is_conclusion, is_repetition
from hgivr_core.strategies.verify_revise import actions
from hgivr_core.strategies.verify_revise.options import VerifyReviseOptions
from hgivr_core.trace.event_items import Subgoal
from hgivr_core.trace.events import AnswerEvent, ReasoningEvent, RevisionEvent, VerificationEvent
from hgivr_core.verifiers import Step, ToolVerifier, VerifierEnsemble

FEEDBACK = define_prompt("verify-revise.feedback", "Keep in mind: {feedback}")
GIVEN_STEP_SUBGOAL = Subgoal(action="infer", goal="Verify a given step.")
REVISION_TEMPERATURE = 0.7


@dataclass
class Episode:
    """The state of one pass through a plan.

    Attributes:
        run: The current run.
        options: The strategy's options.
        ensemble: The verifiers.
        cache: The run's tool results, which all episodes share.
        reflection: Feedback on the previous episode, which every prompt holds.
        steps: The accepted reasoning steps.
        quotations: The accepted OCR and retrieval steps. They precede the question, because a
            small model repeats them if they are among its own steps.
        concerns: The steps that still fail after their revisions, with the objections.
        revision_count: The number of revisions so far.
    """

    run: Run
    options: VerifyReviseOptions
    ensemble: VerifierEnsemble
    cache: ToolResultCache
    reflection: str = ""
    steps: list[str] = field(default_factory=list, init=False)
    quotations: list[str] = field(default_factory=list, init=False)
    concerns: list[str] = field(default_factory=list, init=False)
    revision_count: int = field(default=0, init=False)

    def execute_plan(
        self, subgoals: Sequence[Subgoal], given_steps: Sequence[str]
    ) -> Steps[AnswerEvent]:
        """Verify `given_steps`, execute `subgoals` in order, and return the recorded answer."""
        for text in given_steps:
            yield Phase(GIVEN_STEP_SUBGOAL.goal)
            yield from self._add_step(GIVEN_STEP_SUBGOAL, ReasoningEvent(text=text, author="given"))
        *step_subgoals, aggregation = subgoals
        for subgoal in step_subgoals:
            if self._get_computed_answer():
                break
            yield Phase(subgoal.goal)
            draft = yield from self._draft_step(subgoal)
            if draft and not is_repetition(draft.text, self.steps):
                yield from self._add_step(subgoal, draft)
        yield Phase(aggregation.goal)
        if computed_answer := self._get_computed_answer():
            return (yield from record_answer(self.run, computed_answer))
        return (yield from generate_final_answer(self.run, self.steps, self._build_framing()))

    def revise_answer(self, failed_answer: AnswerEvent, feedback: str) -> Steps[AnswerEvent]:
        """Replace `failed_answer` with one that has `feedback` in place of the reasoning."""
        answer = yield from generate_final_answer(self.run, [feedback], self._build_framing())
        yield RevisionEvent(
            before=failed_answer.text or "", after=answer.text or "", feedback=feedback
        )
        return answer

    def _get_computed_answer(self) -> AnswerEvent | None:
        """Return the answer computed from printed values, unless its step was revised or edited."""
        computed = self.cache.computed_answer
        return computed.answer if computed and computed.step in self.steps else None

    def _build_framing(self, feedback: str = "") -> Framing:
        feedback = f"{self.reflection} {feedback}".strip()
        return Framing(
            before="\n".join(self.quotations),
            after=feedback and self.run.format_prompt(FEEDBACK, feedback=feedback),
        )

    def _draft_step(self, subgoal: Subgoal, feedback: str = "") -> Steps[ReasoningEvent | None]:
        """Execute the subgoal's action. Return None if it gives nothing but the final answer."""
        run, cache, argument = self.run, self.cache, subgoal.argument
        framing = self._build_framing(feedback)
        temperature = REVISION_TEMPERATURE if feedback else 0
        match subgoal.action:
            case "infer":
                draft = yield from generate_step(run, self.steps, argument, framing, temperature)
                return None if is_conclusion(draft.text) else draft
            case "retrieve":
                text = yield from actions.quote_documents(run, self.options.documents)
            case "ocr":
                text = yield from cache.read_transcript()
            case "detect":
                text = yield from actions.report_detections(run, cache, argument.split(", "))
            case "zoom":
                text = yield from actions.describe_small_object(run, cache, argument)
            case _:
                text = yield from self._calculate(argument, feedback)
        return ReasoningEvent(text=text, author="engine") if text else None

    def _calculate(self, operation: str, feedback: str) -> Steps[str]:
        """Use the printed values first. A revision asks the model for the operands instead."""
        can_compute = self.cache.has_text and not feedback
        if can_compute and (computed := (yield from self.cache.compute_answer())):
            return computed.step
        if not operation:
            return ""
        framing = self._build_framing(feedback)
        temperature = REVISION_TEMPERATURE if feedback else 0
        return (
            yield from actions.calculate_from_model_operands(
                self.run, operation, framing, temperature
            )
        )

    def _add_step(self, subgoal: Subgoal, draft: ReasoningEvent) -> Steps[None]:
        text = (yield from record_text(draft.replace(label="Reasoning"))).text
        if self.options.mode in {"full", "text-critique"}:
            text = yield from self._revise_until_verified(subgoal, text)
        accepted_texts = self.quotations if subgoal.action in {"ocr", "retrieve"} else self.steps
        if not is_repetition(text, accepted_texts):
            accepted_texts.append(text)

    def _revise_until_verified(self, subgoal: Subgoal, text: str) -> Steps[str]:
        """Revise the step `text` while it fails and revisions remain; return the best attempt."""
        attempts = [(yield from self._verify_step(subgoal, text))]
        for index in range(self.options.revisions):
            if not attempts[-1].failed:
                break
            self.revision_count += 1
            revision = yield from self._revise_step(subgoal, attempts[-1], is_first=index == 0)
            if is_repetition(revision.after, ["", *(attempt.text for attempt in attempts)]):
                continue
            revision = yield from emit(revision)
            if revision.accepted:
                attempts.append((yield from self._verify_step(subgoal, revision.after)))
        best_attempt = max(attempts, key=lambda attempt: attempt.ranking_score)
        if best_attempt.failed:
            self.concerns.append(f"{best_attempt.text} ({' '.join(best_attempt.objections)})")
        return best_attempt.text

    def _verify_step(self, subgoal: Subgoal, text: str) -> Steps[VerificationEvent]:
        step = Step(text, earlier_steps=tuple(self.steps), action=subgoal.action)
        return self.ensemble.verify_step(self.run, step)

    def _revise_step(
        self, subgoal: Subgoal, failure: VerificationEvent, *, is_first: bool
    ) -> Steps[RevisionEvent]:
        """Only the first revision sees the feedback: a small model repeats the error it names."""
        run, feedback, text = self.run, " ".join(failure.objections), failure.text
        is_rewrite = False
        if self.ensemble.has_verifier(ToolVerifier.name):
            text = yield from correct_equations(text)
        if subgoal.action in {"detect", "ocr"}:
            self.cache.rescaled_tools.add(subgoal.action)
        if not is_first and subgoal.action == "detect":
            text = yield from actions.report_presence_probes(run, subgoal.argument.split(", "))
        elif not is_first and text == failure.text and subgoal.action in {"infer", "zoom"}:
            caption = yield from generate_caption(focus_run(run, text)[0])
            text = restore_image_reference(caption, get_view_phrase(run, text))
        elif text == failure.text:
            draft = yield from self._draft_step(subgoal, feedback)
            text = draft.text if draft else ""
            is_rewrite = subgoal.action == "infer"
        distance = round(compute_word_distance(failure.text, text), 3)
        # New evidence may say anything. Only a rewrite can diverge from the step's subject.
        is_accepted = not is_rewrite or distance <= self.options.divergence
        return RevisionEvent(
            before=failure.text,
            after=text,
            feedback=feedback,
            accepted=is_accepted,
            distance=distance,
        )
