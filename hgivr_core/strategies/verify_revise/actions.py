"""Executes the subgoals that use a tool, and states each result as a reasoning step."""

from collections.abc import Mapping

from hgivr_core.engine import Run, Steps, define_prompt, gather
from hgivr_core.engine.moves import (
    Framing,
    ToolResultCache,
    call_model,
    call_tool,
    crop_image,
    focus_run,
    generate_caption,
    score_object_presence,
)
from hgivr_core.engine.moves.views import get_view_phrase
from hgivr_core.heuristics.arithmetic import build_expression, find_operands
from hgivr_core.heuristics.image_references import restore_image_reference
from hgivr_core.heuristics.sentences import convert_to_clause
from hgivr_core.media.boxes import compute_area, expand_box
from hgivr_core.trace.events import NoticeEvent, ZoomEvent

PASSAGES = define_prompt("verify-revise.passages", "The documents say: {passages}")
OPERANDS = define_prompt(
    "verify-revise.operands", "Which numbers are needed? List only the numbers."
)
# An object whose box covers more than this fraction of the image is not cropped.
MAX_ZOOM_AREA = 0.2


def quote_documents(run: Run, documents: str) -> Steps[str]:
    """Return a step that quotes the passages of `documents` relevant to the question, or ""."""
    passages = yield from call_tool("retrieve", query=run.question.text, documents=documents)
    text = " ".join(passage.text for passage in passages)
    return run.format_prompt(PASSAGES, passages=text) if passages else ""


def report_detections(run: Run, cache: ToolResultCache, names: list[str]) -> Steps[str]:
    """Return a step that says which of `names` the detector finds, or "" if it is inconclusive."""
    detections = yield from cache.detect_objects(names, cache.question_views)
    presence = {name: detection.is_present for name, detection in detections.items()}
    return _format_presence(run, presence)


def report_presence_probes(run: Run, names: list[str]) -> Steps[str]:
    """Return a step that says which of `names` the model finds, in place of the detector."""
    focused_run, _ = focus_run(run, run.question.text)
    probabilities = yield from gather([score_object_presence(focused_run, name) for name in names])
    presence = {
        name: probability > 0.5
        for name, probability in zip(names, probabilities, strict=True)
        if probability is not None
    }
    return _format_presence(run, presence)


def describe_small_object(run: Run, cache: ToolResultCache, name: str) -> Steps[str]:
    """Return a step that captions a crop of the object `name`, or "" unless it is small."""
    detection = (yield from cache.detect_objects([name], cache.question_views)).get(name)
    if not detection or detection.is_present is False:
        return ""
    if not (box := detection.result.box) or compute_area(box) > MAX_ZOOM_AREA:
        return ""
    crop = yield from crop_image(detection.view, expand_box(box))
    yield ZoomEvent(view=crop, reason=f"The detector's best box for the {name} is small.")
    caption = yield from generate_caption(run, views=(crop,), detail="low")
    caption = restore_image_reference(caption, get_view_phrase(run, detection.view.caption))
    return caption and f"Up close, {convert_to_clause(caption, run.media_context.noun)}."


def calculate_from_model_operands(
    run: Run, operation: str, framing: Framing, temperature: float
) -> Steps[str]:
    """Have the model list the operands, and apply an operation to them with the calculator.

    Args:
        run: The current run.
        operation: The operation, such as `sum`.
        framing: Text to add around the question.
        temperature: The sampling temperature of the list.

    Returns:
        A step with the equation, or "" if the operands do not fit the operation.
    """
    call = yield from call_model(
        run,
        "values",
        framing.build_prompt(run, run.format_prompt(OPERANDS)),
        lead="[",
        max_tokens=run.profile.token_limits.operands,
        stop=("]", "\n"),
        temperature=temperature,
    )
    operands = find_operands(call.text)
    if not (expression := build_expression(operation, operands)):
        text = f"No {operation} can be computed from the model's operands (count: {len(operands)})."
        yield NoticeEvent(topic="fallback", code="invalid_operands", text=text)
        return ""
    results = yield from call_tool("calculate", expression=expression)
    return f"The {operation} is {expression} = {results[0].text}." if results else ""


def _format_presence(run: Run, presence: Mapping[str, bool | None]) -> str:
    """Write the form that `parse_presence_statement` parses, so that the step can be verified."""
    phrases = [
        f"{'a' if is_present else 'no'} {name}"
        for name, is_present in presence.items()
        if is_present is not None
    ]
    view_phrase = get_view_phrase(run, run.question.text)
    location = f" in {view_phrase}" if view_phrase else ""
    return f"There is {' and '.join(phrases)}{location}." if phrases else ""
