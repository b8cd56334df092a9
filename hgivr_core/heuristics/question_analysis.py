"""Analyzes a question once, for every strategy and verifier of a run."""

from dataclasses import dataclass

from hgivr_core.answers.question import Question, ResolvedAnswerType
from hgivr_core.heuristics.arithmetic import find_operation
from hgivr_core.heuristics.objects import find_object_names


@dataclass(frozen=True)
class QuestionAnalysis:
    """The fields of a run's `analyzed` event."""

    answer_type: ResolvedAnswerType
    is_guessed: bool
    target_objects: tuple[str, ...]
    operation: str | None


def analyze_question(question: Question) -> QuestionAnalysis:
    """Return what the wording of `question` reveals. A given `answer_type` takes precedence."""
    return QuestionAnalysis(
        answer_type=question.resolved_type,
        is_guessed=question.answer_type == "auto" and not question.choices,
        target_objects=tuple(find_object_names(question.text)),
        operation=find_operation(question.text),
    )
