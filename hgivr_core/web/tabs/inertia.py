"""The Inertia tab: inject an error into a real chain, and compare two strategies' continuations."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import gradio as gr

from hgivr_core.errors import InputError
from hgivr_core.evaluation.experiments.inertia.suggestions import Suggestions
from hgivr_core.serving.evaluation_jobs import stream_suggestions
from hgivr_core.serving.fair_queue import Client
from hgivr_core.serving.run_jobs import IndexedEvents, RunJob
from hgivr_core.serving.run_service import RunService
from hgivr_core.web.clients import identify_client
from hgivr_core.web.components import LISTENER_OPTIONS, ComponentUpdates, FormValues
from hgivr_core.web.components.question_inputs import QuestionInputs, create_model_dropdown
from hgivr_core.web.gallery import list_lessons
from hgivr_core.web.run_listeners import add_fork_listener, add_start_listener, add_stop_listener
from hgivr_core.web.viewer import create_inspector
from hgivr_core.web.viewer_state import ViewerState, create_recorded_state, stream_viewer_states

INTRODUCTION_HTML = (
    '<p class="lead">A model often follows its earlier text even when the image contradicts it. '
    "Generate reasoning, make one step false, and compare two continuations: cot continues "
    "without checking, and avcr checks each doubtful step against the image.</p>"
)
COMPARED_STRATEGIES = ("cot", "avcr")
NO_SUGGESTION_MESSAGE = "No error could be suggested. Edit one of the steps below to make it false."


class InertiaTab:
    """Adds the tab's components to the page that is being built, with `service` behind them."""

    def __init__(self, service: RunService) -> None:
        self._service = service
        with gr.Row():
            with gr.Column(scale=1, min_width=300, elem_classes="controls"):
                self._question_inputs = QuestionInputs(service, "lab-media")
                self._question_inputs.expected.render()
                self._model = create_model_dropdown(service, "Model")
                generate_button = gr.Button("1 · Generate reasoning")
                self._suggestions = gr.Radio([], label="Suggested errors", visible=False)
                self._steps = gr.Textbox(
                    label="Steps to continue from",
                    placeholder="One step per line. Make the last step false.",
                    lines=3,
                )
                with gr.Row(elem_classes="actions"):
                    continue_button = gr.Button(
                        "2 · Continue", variant="primary", scale=2, min_width=100
                    )
                    stop_button = gr.Button("Stop", scale=1, min_width=80)
            with gr.Column(scale=3, min_width=320):
                gr.HTML(INTRODUCTION_HTML, elem_classes="bare")
                inertia_lessons = [lesson for lesson in list_lessons() if lesson.started.start]
                self._inspector = create_inspector(
                    "lab", service.settings, create_recorded_state(inertia_lessons)
                )
        self._add_listeners(generate_button, continue_button, stop_button)

    def _add_listeners(self, generate_button: Any, continue_button: Any, stop_button: Any) -> None:
        media = self._question_inputs.media
        self._question_inputs.add_listeners([self._steps])
        inputs = {*self._question_inputs.controls, self._model, self._steps}
        outputs = [self._inspector, self._suggestions, self._steps]
        listeners = [
            add_start_listener([generate_button.click], self._generate_chain, inputs, outputs),
            add_start_listener([continue_button.click], self._continue_chain, inputs, outputs[:1]),
            add_fork_listener(self._service, self._inspector, model=self._model, media_path=media),
        ]
        add_stop_listener(self._inspector, [stop_button.click], listeners)
        self._suggestions.input(None, self._suggestions, self._steps, js="(steps) => steps")
        media.change(lambda: gr.update(visible=False), None, self._suggestions, **LISTENER_OPTIONS)

    def _create_job(self, values: FormValues, strategy: str, start: Sequence[str] = ()) -> RunJob:
        settings = self._service.settings
        task = self._question_inputs.create_task(
            values, strategy=strategy, start=start, detail=settings.detail, seed=settings.seed
        )
        return self._service.create_job(task, values[self._model])

    def _generate_chain(
        self, values: FormValues, request: gr.Request
    ) -> Iterator[ComponentUpdates]:
        suggestions: Suggestions | None = None

        def stream_events(client: Client, jobs: Sequence[RunJob]) -> IndexedEvents:
            nonlocal suggestions
            with closing(stream_suggestions(self._service, client, jobs[0])) as updates:
                for update in updates:
                    if isinstance(update, Suggestions):
                        suggestions = update
                    else:
                        yield 0, update

        for state in stream_viewer_states(
            self._service,
            identify_client(request),
            lambda: [self._create_job(values, "cot")],
            stream_events=stream_events,
        ):
            yield {self._inspector: state}
        if suggestions is not None:
            yield self._show_suggestions(suggestions)

    def _show_suggestions(self, suggestions: Suggestions) -> ComponentUpdates:
        choices = [(label, "\n".join(chain)) for label, chain in suggestions.chains.items()]
        first_chain = choices[0][1] if choices else None
        info = "" if choices else NO_SUGGESTION_MESSAGE
        return {
            self._suggestions: gr.update(
                choices=choices, value=first_chain, visible=True, info=info
            ),
            self._steps: first_chain or "\n".join(suggestions.steps),
        }

    def _continue_chain(self, values: FormValues, request: gr.Request) -> Iterator[ViewerState]:
        def create_jobs() -> list[RunJob]:
            steps = (values[self._steps] or "").strip().splitlines()
            if not steps:
                raise InputError("There are no steps yet; generate reasoning, or write a step.")
            return [self._create_job(values, name, steps) for name in COMPARED_STRATEGIES]

        yield from stream_viewer_states(self._service, identify_client(request), create_jobs)
