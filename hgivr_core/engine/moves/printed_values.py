"""Computes an answer from printed values, if a rule accounts for every word of the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from hgivr_core.answers import Question, normalize_text
from hgivr_core.answers.numbers import format_number, parse_quantity
from hgivr_core.engine.commands import Steps, gather
from hgivr_core.engine.moves.calls import call_tool
from hgivr_core.engine.moves.views import refers_to_several_views
from hgivr_core.engine.run import Run
from hgivr_core.heuristics.charts.data import format_scaled_value
from hgivr_core.heuristics.charts.solver import RELATIONS, Solution, solve_chart_question
from hgivr_core.heuristics.charts.tokenizer import has_operator
from hgivr_core.heuristics.fields import Field, compare_values, find_field, parse_field_question
from hgivr_core.heuristics.image_references import remove_image_references
from hgivr_core.messages import ImageReference, ToolResultItem
from hgivr_core.tools.chart_parser import parse_chart
from hgivr_core.tools.field_parser import parse_fields
from hgivr_core.trace.events import AnswerEvent

OcrResults = Mapping[ImageReference, Sequence[ToolResultItem]]


@dataclass(frozen=True)
class ComputedAnswer:
    """An `answer` that is not recorded yet, and the reasoning `step` that shows its computation."""

    step: str
    answer: AnswerEvent


def may_be_computable(question: Question) -> bool:
    """Return whether printed values could determine the answer to `question`. It needs no OCR."""
    text = remove_image_references(question.text)
    return has_operator(text) or (not question.choices and bool(parse_field_question(text)))


def list_fields(ocr_results: OcrResults) -> list[Field]:
    """Return the labeled values of all views in `ocr_results`."""
    return [field for lines in ocr_results.values() for field in parse_fields(lines)]


def find_requested_field(run: Run, ocr_results: OcrResults) -> Field | None:
    """Return the field in `ocr_results` that the question of `run` asks for, if it is unique."""
    phrase = parse_field_question(run.question.text)
    if not phrase or not _is_self_contained(run):
        return None
    return find_field(phrase, list_fields(ocr_results))


def describe_field(field: Field) -> str:
    """Return a sentence that states the label and the value of `field`."""
    return f'The value beside "{field.label}" is {field.value}.'


def compute_answer(run: Run, ocr_results: OcrResults) -> Steps[ComputedAnswer | None]:
    """Answer the question from printed values, without a model call.

    Args:
        run: The current run.
        ocr_results: The lines of each view that the question refers to.

    Returns:
        The answer and its computation, or None if the values do not determine the answer.
    """
    if field := find_requested_field(run, ocr_results):
        step, text = describe_field(field), field.value
    elif (solution := _solve_question(run, ocr_results)) and (
        evaluation := (yield from _evaluate_solution(solution))
    ):
        step, text = evaluation
    else:
        return None
    question = run.question
    if question.choices:
        matching_choices = [choice for choice in question.choices if _is_same_answer(choice, text)]
        if len(matching_choices) != 1:
            return None
        text = matching_choices[0]
    answer = AnswerEvent(text=text, key=question.get_answer_key(text), rule="worked out")
    return ComputedAnswer(step, answer)


def _is_self_contained(run: Run) -> bool:
    """A context may change what the question means, and a video's values may change over time."""
    question = run.question
    return not (
        question.context
        or run.media_context.media.video
        or refers_to_several_views(run, question.text)
    )


def _solve_question(run: Run, ocr_results: OcrResults) -> Solution | None:
    if not _is_self_contained(run):
        return None
    charts = [chart for lines in ocr_results.values() if (chart := parse_chart(lines))]
    if len(charts) > 1:
        # They may be sections of one chart, so none is known to hold all values.
        charts = [replace(chart, is_complete=False) for chart in charts]
    text = remove_image_references(run.question.text)
    solutions = [solution for chart in charts if (solution := solve_chart_question(text, chart))]
    return solutions[0] if len(solutions) == 1 else None


def _evaluate_solution(solution: Solution) -> Steps[tuple[str, str] | None]:
    """Run the calculator, and return the step that shows the computation, and the answer."""
    formulas = [text for text in solution.expressions if " " in text]
    outputs = yield from gather([call_tool("calculate", expression=text) for text in formulas])
    if not all(outputs):
        return None
    results = {text: output[0].text for text, output in zip(formulas, outputs, strict=True)}
    values = [Decimal(results.get(text, text)) for text in solution.expressions]
    if solution.relation:
        answer = "yes" if RELATIONS[solution.relation](*values) else "no"
    elif solution.answer or solution.is_ratio:
        answer = solution.answer or format_number(values[0])
    else:
        scale = max(point.scale for point in solution.points)
        answer = format_scaled_value(values[0] * solution.scale / scale, scale)
    inputs = ", ".join(f"{point.label}: {point.format_value()}" for point in solution.points)
    equations = "".join(f" {text} = {result}." for text, result in results.items())
    return f"The values that count are {inputs or 'none'}.{equations} That gives {answer}.", answer


def _is_same_answer(choice: str, text: str) -> bool:
    if parse_quantity(choice):
        return bool(compare_values(choice, text))
    return normalize_text(choice) == normalize_text(text)
