"""The inspector and the report view as Gradio components.

Traces are kept in the visitor's browser, not on the server. frontend/src/gradio.js is the other
side of this module.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

import gradio as gr

from hgivr_core.errors import InputError
from hgivr_core.render.export import (
    BUNDLE_DIRECTORY,
    PLOTLY_PATH,
    export_html,
    load_viewer_settings,
    read_viewer_script,
    serialize_for_script,
)
from hgivr_core.serving.public_limits import parse_visitor_trace
from hgivr_core.serving.settings import ServerSettings
from hgivr_core.web.viewer_state import (
    ViewerState,
    create_error_state,
    create_recorded_state,
    format_error,
)

PAGE_STYLES_DIRECTORY = BUNDLE_DIRECTORY
MAX_RUNS = 4

ViewerCommand = Literal["wait", "lose", "stop", "reveal"]
"""Show that a request is queued, has failed or was cancelled; or scroll to the viewer."""


def build_head_script() -> str:
    """Return the script element for the page's head, which defines `window.hgivrViews`."""
    settings = load_viewer_settings() | {
        "maxRuns": MAX_RUNS,
        "plotlyPath": f"gradio_api/file={quote(PLOTLY_PATH.as_posix())}",
    }
    setup = f"window.hgivrViews = new hgivr.GradioViews({serialize_for_script(settings)});"
    return f"<script>{read_viewer_script()}\n{setup}</script>"


def create_inspector(name: str, settings: ServerSettings, value: ViewerState | None = None) -> Any:
    """Create an inspector. Its `fork` event has the fields `log`, `place` and `text`.

    Args:
        name: The component's element id, by which commands address it.
        settings: Determines the limits on the traces that a visitor opens or exports.
        value: The initial state.
    """
    server_functions = _create_server_functions(settings)
    return _create_component(name, "mountInspector", "fork", value, server_functions)


def create_report_view() -> Any:
    """Create the report view. Its `pick` event has the fields `item`, `case` and `arms`."""
    return _create_component("report", "mountReport", "pick")


def build_command_script(name: str, command: ViewerCommand) -> str:
    """Return JavaScript that sends `command` to the viewer `name` without a server request."""
    arguments = ", ".join(map(serialize_for_script, (name, command)))
    return f"() => {{ hgivrViews.sendCommand({arguments}); }}"


def _create_component(
    name: str,
    mount_method: str,
    event_name: str,
    value: ViewerState | None = None,
    server_functions: list[Callable[..., Any]] | None = None,
) -> Any:
    # Gradio defines a listener only for an event whose name is quoted in `js_on_load`.
    script = (
        f"hgivrViews.{mount_method}({serialize_for_script(name)}, "
        f"{{ element, props, server, watch, emit: (data) => trigger('{event_name}', data) }})"
    )
    # Gradio evaluates a template as code, so the template is constant and `script` renders `value`.
    return gr.HTML(
        value,
        elem_id=name,
        elem_classes="bare",
        html_template='<div class="inspector-host"></div>',
        js_on_load=script,
        apply_default_css=False,
        server_functions=server_functions,
    )


def _create_server_functions(settings: ServerSettings) -> list[Callable[..., Any]]:
    """Return the functions that gradio.js calls by name."""
    parse_trace = partial(parse_visitor_trace, public=settings.public)

    def open_traces(request: dict[str, Any]) -> ViewerState:
        """Validate and migrate the files, so that the browser reads only the current format."""
        try:
            files = request["files"][:MAX_RUNS]
            return create_recorded_state([parse_trace(text, name) for name, text in files])
        except Exception as error:
            return create_error_state(format_error(error, public=settings.public))

    def export_page(request: dict[str, Any]) -> dict[str, str]:
        try:
            if not request["logs"]:
                raise InputError("There is no run to export; start one or open a trace.")
            return {"page": export_html([parse_trace(log) for log in request["logs"][:MAX_RUNS]])}
        except Exception as error:
            return {"error": format_error(error, public=settings.public)}

    return [open_traces, export_page]
