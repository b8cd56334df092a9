"""The Run tab: the form, the lessons and the inspector."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import gradio as gr

from hgivr_core.serving.run_service import RunService
from hgivr_core.trace import Trace
from hgivr_core.web.clients import identify_client
from hgivr_core.web.components import LISTENER_OPTIONS, ComponentUpdates, FormValues
from hgivr_core.web.components.run_form import RunForm
from hgivr_core.web.gallery import find_example, list_lessons
from hgivr_core.web.run_listeners import add_fork_listener, add_start_listener, add_stop_listener
from hgivr_core.web.viewer import create_inspector
from hgivr_core.web.viewer_state import ViewerState, create_recorded_state, stream_viewer_states

# Each open page holds a thread while it follows the start-up.
MAX_STARTUP_SUBSCRIBERS = 8


class RunTab:
    """Adds the tab's components to `page`, with `service` behind them."""

    def __init__(self, page: Any, service: RunService) -> None:
        self._service = service
        with gr.Row():
            with gr.Column(scale=1, min_width=300, elem_classes="controls"):
                self._form = RunForm(service)
            with gr.Column(scale=3, min_width=320):
                with gr.Row(elem_classes=["strip", "lessons"]):
                    self._lesson_buttons = [
                        gr.Button(f"{number} · {lesson.header.title}", size="sm")
                        for number, lesson in enumerate(list_lessons(), start=1)
                    ]
                self._inspector = create_inspector(
                    "runs", service.settings, create_recorded_state(list_lessons()[:1])
                )
        page.load(
            self._form.stream_startup_status,
            outputs=self._form.startup_status,
            concurrency_limit=MAX_STARTUP_SUBSCRIBERS,
            **LISTENER_OPTIONS,
        )
        self._add_run_listeners()
        self._add_lesson_listeners()

    def _add_run_listeners(self) -> None:
        form = self._form
        start_triggers = [form.run_button.click, form.question_inputs.question.submit]
        run_listener = add_start_listener(
            start_triggers, self._stream_runs, form.inputs, [self._inspector]
        )
        # A run retries a model that failed at start-up.
        run_listener.then(
            form.refresh_startup_status, None, form.startup_status, **LISTENER_OPTIONS
        )
        fork_listener = add_fork_listener(
            self._service,
            self._inspector,
            media_path=form.question_inputs.media,
            model=form.model,
            verifier=form.verifier,
            base_url=form.base_url,
        )
        stop_triggers = [button.click for button in (form.stop_button, *self._lesson_buttons)]
        add_stop_listener(self._inspector, stop_triggers, [run_listener, fork_listener])

    def _add_lesson_listeners(self) -> None:
        inputs = self._form.question_inputs
        outputs = [self._inspector, self._form.strategy]
        outputs += [*inputs.controls, *inputs.dependent_controls]
        for button, lesson in zip(self._lesson_buttons, list_lessons(), strict=True):
            button.click(partial(self._open_lesson, lesson), None, outputs, **LISTENER_OPTIONS)

    def _stream_runs(self, values: FormValues, request: gr.Request) -> Iterator[ViewerState]:
        create_jobs = partial(self._form.create_jobs, values)
        yield from stream_viewer_states(self._service, identify_client(request), create_jobs)

    def _open_lesson(self, lesson: Trace) -> ComponentUpdates:
        """Show `lesson` and fill in the form, so that its exercise needs only one change."""
        inputs = self._form.question_inputs
        start_event = lesson.started
        example = find_example(start_event)
        return (inputs.create_updates(example) if example else {}) | {
            self._inspector: create_recorded_state([lesson]),
            inputs.question: start_event.question.text,
            inputs.choices: "\n".join(start_event.question.choices),
            inputs.expected: start_event.expected or "",
            self._form.strategy: start_event.strategy,
            self._form.parameters["start"]: "\n".join(start_event.start),
        }
