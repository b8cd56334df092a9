"""Connects a viewer to the controls that start, stop and fork its runs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import gradio as gr

from hgivr_core.serving.public_limits import parse_visitor_trace
from hgivr_core.serving.run_jobs import RunJob
from hgivr_core.serving.run_service import RunService
from hgivr_core.web.clients import identify_client
from hgivr_core.web.components import LISTENER_OPTIONS, FormValues
from hgivr_core.web.gallery import find_example
from hgivr_core.web.viewer import build_command_script
from hgivr_core.web.viewer_state import ViewerState, stream_viewer_states


def add_start_listener(
    triggers: Sequence[Any], handler: Callable[..., Any], inputs: set[Any], outputs: Sequence[Any]
) -> Any:
    """Call `handler` on each of `triggers`, and return the listener.

    Args:
        triggers: The Gradio events that start a run.
        handler: A generator function of the values of `inputs`.
        inputs: The controls that describe the run.
        outputs: The components to update. The first is the viewer, which is notified at once.
    """
    # Gradio runs a trigger's listeners in order, each to its end, so this one comes first.
    gr.on(triggers, None, js=build_command_script(outputs[0].elem_id, "wait"))
    return gr.on(triggers, handler, inputs, outputs, **LISTENER_OPTIONS)


def add_stop_listener(inspector: Any, triggers: Sequence[Any], listeners: Sequence[Any]) -> None:
    """Cancel `listeners`, which update `inspector`, on each of `triggers`."""
    for listener in listeners:
        listener.failure(None, js=build_command_script(inspector.elem_id, "lose"))
    gr.on(triggers, None, js=build_command_script(inspector.elem_id, "stop"), cancels=listeners)


def add_fork_listener(service: RunService, inspector: Any, **controls: Any) -> Any:
    """Fork a run when it is edited in `inspector`, and return the listener.

    Args:
        service: Runs the fork.
        inspector: The viewer, which shows the fork beside the original.
        **controls: The control for each keyword argument of `RunService.create_fork_job`.
    """

    def fork(values: FormValues, edit: gr.EventData, request: gr.Request) -> Iterator[ViewerState]:
        def create_jobs() -> list[RunJob]:
            arguments = {name: values[control] for name, control in controls.items()}
            trace = parse_visitor_trace(edit.log, public=service.settings.public)
            if trace.started.video_hash and (example := find_example(trace.started)):
                arguments["media_path"] = example.path
            return [service.create_fork_job(trace, edit.place, edit.text, **arguments)]

        yield from stream_viewer_states(service, identify_client(request), create_jobs, beside=True)

    return inspector.fork(fork, set(controls.values()), inspector, **LISTENER_OPTIONS)
