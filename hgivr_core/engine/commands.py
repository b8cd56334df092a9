"""The commands that a strategy yields to the engine."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from hgivr_core.messages import MediaRequest, ModelRequest, ToolRequest
from hgivr_core.trace.events import BaseEvent, EditableEvent


@dataclass(frozen=True)
class Phase:
    """Starts a span, which lasts until the next Phase or the end of the branch."""

    title: str


@dataclass(frozen=True)
class Gather:
    """Runs branches concurrently. The engine sends back the list of their results."""

    branches: Sequence["Steps[Any]"]
    title: str = ""


@dataclass(frozen=True)
class EditPoint:
    """Marks an event as editable.

    The engine sends back the event with its `place`, and the text that a fork put there or None.
    Up to its edit, a fork gets the trace's event instead.
    """

    event: EditableEvent


@dataclass(frozen=True)
class Emit:
    """Records an event. The engine sends it back or, up to a fork's edit, the trace's event."""

    event: BaseEvent


Request = ModelRequest | ToolRequest | MediaRequest
Command = Request | Phase | Gather | EditPoint | Emit | BaseEvent
type Steps[T] = Generator[Command, Any, T]
"""A generator that yields commands and returns a T. Call one with `yield from`."""


def gather[T](branches: Sequence[Steps[T]], title: str = "") -> Steps[list[T]]:
    """Run operations concurrently, so that their calls reach the model in batches.

    Args:
        branches: Operations that have been created but not started.
        title: If given, each branch gets its own span, with this title and a number.

    Returns:
        The branches' results, in order.
    """
    results: list[T] = yield Gather(branches, title)
    return results


def emit[E: BaseEvent](event: E) -> Steps[E]:
    """Record an event that the strategy goes on to act on, such as a verdict or a plan.

    Args:
        event: The event. One that nothing depends on can simply be yielded.

    Returns:
        `event`, or the trace's own event while a fork replays the steps before its edit.
    """
    recorded: E = yield Emit(event)
    return recorded
