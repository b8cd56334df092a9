"""Operations that record an editable event, and apply a fork's edit to it."""

from hgivr_core.engine.commands import EditPoint, Steps
from hgivr_core.engine.run import Run
from hgivr_core.engine.runtime.replay import apply_answer_edit
from hgivr_core.trace.events import AnswerEvent, DescriptionEvent, NoticeEvent, ReasoningEvent


def record_text[Text: (DescriptionEvent, ReasoningEvent)](event: Text) -> Steps[Text]:
    """Record a description or a reasoning step, so that a user can edit it.

    Args:
        event: The event.

    Returns:
        The event with its `place`. In a fork its text may differ, so use the returned one.
    """
    placed: tuple[Text, str | None] = yield EditPoint(event)
    event, edit = placed
    if edit is not None:
        event = event.replace(text=edit, original=event.original or event.text)
    yield event
    return event


def record_answer(run: Run, event: AnswerEvent) -> Steps[AnswerEvent]:
    """Record an answer, so that a user can edit it. A missing answer also records a notice.

    Args:
        run: The current run.
        event: The event.

    Returns:
        The event with its `place`. In a fork its answer may differ, so use the returned one.
    """
    placed: tuple[AnswerEvent, str | None] = yield EditPoint(event)
    event, edit = placed
    if edit is not None:
        event = apply_answer_edit(event, edit, run.question)
    elif event.text is not None:
        # A replayed answer has the key of the release that recorded it.
        event = event.replace(key=run.question.get_answer_key(event.text))
    yield event
    if event.text is None:
        yield NoticeEvent(topic="unparsed", text="The reply holds no answer that could be read.")
    return event


def record_given_steps(run: Run) -> Steps[list[ReasoningEvent]]:
    """Record the steps in `run.start`. A strategy with `continues=True` calls this first.

    Args:
        run: The current run.

    Returns:
        One event for each step.
    """
    steps = []
    for number, text in enumerate(run.start, start=1):
        step = ReasoningEvent(text=text, label=f"Step {number}", author="given")
        steps.append((yield from record_text(step)))
    return steps
