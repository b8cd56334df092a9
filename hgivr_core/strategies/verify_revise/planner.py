"""Splits a question into subgoals, each with an action."""

from hgivr_core.engine import Run, Steps, define_prompt, emit
from hgivr_core.engine.moves import score_yes_no, select_views
from hgivr_core.engine.moves.printed_values import may_be_computable
from hgivr_core.engine.moves.prompts import FIRST_STEP_LEAD
from hgivr_core.engine.moves.views import are_photographs
from hgivr_core.heuristics.objects import parse_presence_question
from hgivr_core.heuristics.questions import is_name_question
from hgivr_core.trace.event_items import Subgoal
from hgivr_core.trace.events import PlanEvent

TEXT_PROBE = define_prompt(
    "verify-revise.has-text", "Is there any written text or number in the {noun}?"
)
MAX_DETECTED_OBJECTS = 3


def create_plan(run: Run, *, has_documents: bool) -> Steps[tuple[Subgoal, ...]]:
    """Record and return the subgoals.

    Args:
        run: The current run.
        has_documents: Whether there is text to retrieve from.

    Returns:
        The subgoals in order. The last one is the only `aggregate`.
    """
    noun, subgoals = run.media_context.noun, []
    if has_documents:
        subgoals.append(Subgoal(action="retrieve", goal="Search the documents."))
    if has_text := (yield from _detect_text(run)):
        subgoals.append(Subgoal(action="ocr", goal=f"Read the text in the {noun}."))
    subgoals += _plan_detection(run)
    lead = run.format_prompt(FIRST_STEP_LEAD)
    subgoals.append(Subgoal(action="infer", goal=f"Describe the {noun}.", argument=lead))
    subgoals += _plan_inference(run, has_text=has_text)
    subgoals.append(Subgoal(action="aggregate", goal="Give the answer."))
    return (yield from emit(PlanEvent(subgoals=tuple(subgoals)))).subgoals


def _detect_text(run: Run) -> Steps[bool]:
    # A graphic is not probed, because a small model often denies that a chart holds any text.
    if not are_photographs(run, select_views(run, run.question.text)):
        return True
    return ((yield from score_yes_no(run, "plan", run.format_prompt(TEXT_PROBE))) or 0) > 0.5


def _plan_detection(run: Run) -> list[Subgoal]:
    views = select_views(run, run.question.text)
    names: tuple[str, ...] = ()
    if object_name := parse_presence_question(run.question.text):
        names = (object_name,)
    elif any(are_photographs(run, [view]) for view in views):
        names = run.analysis.target_objects[:MAX_DETECTED_OBJECTS]
    if not names:
        return []
    name_list = ", ".join(names)
    return [
        Subgoal(action="detect", goal=f"Detect: {name_list}.", argument=name_list),
        Subgoal(action="zoom", goal=f"Zoom in if the {names[0]} is small.", argument=names[0]),
    ]


def _plan_inference(run: Run, *, has_text: bool) -> list[Subgoal]:
    operation = run.analysis.operation
    is_numeric = run.analysis.answer_type != "yes-no" and not is_name_question(run.question.text)
    if operation and is_numeric:
        return [Subgoal(action="calculate", goal=f"Compute the {operation}.", argument=operation)]
    inference = Subgoal(action="infer", goal="Infer what follows for the question.")
    if has_text and may_be_computable(run.question):
        return [Subgoal(action="calculate", goal="Use the printed values."), inference]
    return [inference]
