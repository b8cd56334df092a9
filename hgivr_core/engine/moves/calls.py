"""Operations that make exactly one call to a model or a tool."""

from collections.abc import Sequence
from typing import Any

from hgivr_core.engine.commands import Steps
from hgivr_core.engine.run import Run
from hgivr_core.messages import ImageReference, ModelRequest, TextPart, ToolRequest, ToolResultItem
from hgivr_core.trace.events import ModelCallEvent, ToolCallEvent


def call_model(
    run: Run, purpose: str, text: str | Sequence[TextPart], **settings: Any
) -> Steps[ModelCallEvent]:
    """Send one prompt to a model, with the run's images.

    Args:
        run: The current run.
        purpose: A label for the call, which the page shows and a fork aligns calls by.
        text: The prompt.
        **settings: `views`, `prefill`, `lead`, or any field of a `ModelRequest`, such as
            `max_tokens`, `temperature`, `stop`, `options` or `role`.

    Returns:
        The recorded call. Its `text` is the response, and its `reply` has the details.
    """
    defaults: dict[str, Any] = {
        "views": run.media_context.views,
        "detail": run.media_context.detail,
        "max_tokens": run.profile.token_limits.description,
    }
    event: ModelCallEvent = yield ModelRequest.from_prompt(purpose, text, **defaults | settings)
    return event


def call_tool(
    name: str, *, view: ImageReference | None = None, **arguments: Any
) -> Steps[tuple[ToolResultItem, ...]]:
    """Call a tool.

    Args:
        name: `ocr`, `detect`, `calculate`, `retrieve`, or the name of a tool passed to the run.
        view: The image that the tool reads, if it reads one.
        **arguments: The tool's arguments, as JSON values.

    Returns:
        The tool's results, each with a `text` and possibly a `score` and a `box`.
    """
    request = ToolRequest(tool=name, picture=view.picture if view else None, arguments=arguments)
    event: ToolCallEvent = yield request
    return event.findings
