"""Fixed rules that need no model. They fail a step or an answer, or abstain."""

from collections.abc import Sequence

from hgivr_core.answers.numbers import parse_quantity
from hgivr_core.engine import Run, Steps, define_prompt
from hgivr_core.engine.moves.views import find_named_views
from hgivr_core.heuristics.objects import find_asserted_objects, parse_presence_statement
from hgivr_core.heuristics.questions import is_count_question
from hgivr_core.heuristics.sentences import convert_to_clause
from hgivr_core.trace.event_items import Verdict
from hgivr_core.trace.events import AnswerEvent
from hgivr_core.verifiers.base import Step, Verifier

EMPTY_STEP = define_prompt("rules.empty-step", "The step is empty.")
REPETITIVE_STEP = define_prompt("rules.repetitive-step", "The step repeats its own words.")
CONTRADICTION = define_prompt(
    "rules.contradiction", "An earlier step says that there is {determiner} {object}."
)
MISSING_ANSWER = define_prompt("rules.missing-answer", "The reply is not a {answer_type} answer.")
NEGATIVE_COUNT = define_prompt("rules.negative-count", "A count cannot be negative.")
MIN_REPETITION_WORDS = 12
MIN_DISTINCT_WORD_FRACTION = 0.4


class RuleVerifier(Verifier):
    """Never passes anything, because a text that violates no rule may still be false."""

    name = "rules"

    def verify_step(self, run: Run, step: Step) -> Steps[Verdict]:
        """Fail `step` if it is empty, is repetitive or contradicts an earlier step."""
        yield from ()  # An operation is a generator, even if it makes no call.
        return self._report_violation(_find_step_violation(run, step))

    def verify_answer(
        self, run: Run, answer: AnswerEvent, steps: Sequence[str] = ()
    ) -> Steps[Verdict]:
        """Fail `answer` if it is missing or is a negative count."""
        yield from ()
        return self._report_violation(_find_answer_violation(run, answer))

    def _report_violation(self, violation: str | None) -> Verdict:
        if violation is None:
            return self.abstain("No rule is violated.")
        return self.create_verdict(passed=False, evidence=violation)


def _find_step_violation(run: Run, step: Step) -> str | None:
    words = step.text.lower().split()
    if not words:
        return run.format_prompt(EMPTY_STEP)
    distinct_fraction = len(set(words)) / len(words)
    if len(words) >= MIN_REPETITION_WORDS and distinct_fraction < MIN_DISTINCT_WORD_FRACTION:
        return run.format_prompt(REPETITIVE_STEP)
    for earlier_step in step.earlier_steps:
        if name := _find_contradiction(run, denial=step.text, assertion=earlier_step):
            return run.format_prompt(CONTRADICTION, determiner="a", object=name)
        if name := _find_contradiction(run, denial=earlier_step, assertion=step.text):
            return run.format_prompt(CONTRADICTION, determiner="no", object=name)
    return None


def _find_answer_violation(run: Run, answer: AnswerEvent) -> str | None:
    if answer.text is None:
        return run.format_prompt(MISSING_ANSWER, answer_type=run.analysis.answer_type)
    quantity = parse_quantity(answer.text) if is_count_question(run.question.text) else None
    return run.format_prompt(NEGATIVE_COUNT) if quantity and quantity.value < 0 else None


def _find_contradiction(run: Run, *, denial: str, assertion: str) -> str | None:
    """Return an object that `denial` denies and `assertion` asserts of the same image."""
    if len(run.media_context.media.images) > 1:
        views = find_named_views(run, denial)
        if not views or views != find_named_views(run, assertion):
            return None
    statement = parse_presence_statement(convert_to_clause(denial, run.media_context.noun))
    asserted_names = find_asserted_objects(convert_to_clause(assertion, run.media_context.noun))
    return next((name for name in asserted_names if statement.get(name) is False), None)
