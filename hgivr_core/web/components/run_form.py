"""The controls that describe a run."""

from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any, get_args

import gradio as gr

from hgivr_core.answers.question import AnswerType
from hgivr_core.errors import HgivrError, InputError, redact_message
from hgivr_core.media import DetailChoice
from hgivr_core.run_parameters import RunParameters
from hgivr_core.serving.preloader import StartupStatus
from hgivr_core.serving.run_jobs import RunJob
from hgivr_core.serving.run_service import RunService
from hgivr_core.strategies import DEFAULT_STRATEGY, get_strategy, list_strategies
from hgivr_core.web.clients import identify_client
from hgivr_core.web.components import LISTENER_OPTIONS, ComponentUpdates, FormValues
from hgivr_core.web.components.option_controls import OptionControls
from hgivr_core.web.components.question_inputs import (
    QuestionInputs,
    create_model_dropdown,
    load_upload,
    render_alert,
)
from hgivr_core.web.viewer import MAX_RUNS


class RunForm:
    """The form of the Run tab, whose jobs `service` checks.

    Attributes:
        inputs: All controls that `create_jobs` reads.
    """

    def __init__(self, service: RunService) -> None:
        self._service = service
        settings = service.settings
        self.startup_status = gr.HTML(visible=False, elem_classes=["bare", "loading"])
        self.question_inputs = QuestionInputs(service, "media")
        self.strategy = gr.Dropdown(
            list(list_strategies()),
            value=DEFAULT_STRATEGY,
            label="Strategy",
            info=get_strategy(DEFAULT_STRATEGY).summary,
        )
        self.model = create_model_dropdown(service, "Model")
        with gr.Row(elem_classes="actions"):
            self.run_button = gr.Button("Run", variant="primary", scale=2, min_width=100)
            self.stop_button = gr.Button("Stop", scale=1, min_width=80)
        with gr.Accordion("Strategy options", open=False):
            self._options = OptionControls()
        with gr.Accordion("Compare", open=False):
            self._other_strategies = gr.Dropdown(
                list(list_strategies()), multiselect=True, label="Also run these strategies"
            )
            self._other_models = create_model_dropdown(
                service, "Also run these models", value=[], multiselect=True
            )
            self.question_inputs.expected.render()
        with gr.Accordion("More", open=False):
            # Each key is a field of RunParameters.
            self.parameters = {
                "context": gr.Textbox(
                    label="Context", info="A hint or a passage, shown before the question.", lines=2
                ),
                "answer_type": gr.Dropdown(
                    list(get_args(AnswerType)),
                    value=RunParameters.answer_type,
                    label="Answer type",
                    info="With auto, the type is inferred from the question.",
                ),
                "start": gr.Textbox(
                    label="Start from these steps",
                    info="One reasoning step per line. Include a false step to test recovery.",
                    lines=2,
                ),
                "detail": gr.Radio(
                    list(get_args(DetailChoice)), value=settings.detail, label="Detail"
                ),
                "seed": gr.Number(settings.seed, precision=0, label="Seed"),
            }
            self.verifier = create_model_dropdown(service, "Verifier model", value=None)
            self.base_url = gr.Textbox(
                label="Server address",
                info="The server for models named openai:NAME or ollama:NAME.",
                visible=not settings.public,
            )
        self.inputs = {
            *self.question_inputs.controls,
            *self._options.components.values(),
            *self.parameters.values(),
            self.strategy,
            self.model,
            self.verifier,
            self.base_url,
            self._other_strategies,
            self._other_models,
        }
        self._add_listeners()

    def create_jobs(self, values: FormValues) -> list[RunJob]:
        """Return one job for each strategy and model that `values` select.

        Raises:
            InputError: A value is invalid or over a limit.
        """
        main_strategy = values[self.strategy]
        main_model = values[self.model]
        pairs = [(main_strategy, main_model)]
        pairs += [(strategy, main_model) for strategy in values[self._other_strategies] or ()]
        pairs += [(main_strategy, model) for model in values[self._other_models] or ()]
        pairs = list(dict.fromkeys(pairs))
        if len(pairs) > MAX_RUNS:
            raise InputError(f"The comparison has {len(pairs)} runs; select at most {MAX_RUNS}.")
        parameters = {
            name: values[control]
            for name, control in self.parameters.items()
            if values[control] is not None
        }
        main_options = self._options.read_options(main_strategy, values)
        jobs = []
        for strategy, model in pairs:
            options = main_options if strategy == main_strategy else {}
            task = self.question_inputs.create_task(
                values, strategy=strategy, options=options, **parameters
            )
            jobs.append(
                self._service.create_job(task, model, values[self.verifier], values[self.base_url])
            )
        return jobs

    def stream_startup_status(self) -> Iterator[Any]:
        """Yield an update of `startup_status` for each status, until the start-up is complete."""
        yield from map(self._render_startup_status, self._service.preloader.stream_status())

    def refresh_startup_status(self) -> Any:
        """Return the update of `startup_status` for the current status."""
        return next(self.stream_startup_status())

    def _render_startup_status(self, status: StartupStatus) -> Any:
        is_public = self._service.settings.public
        errors = map(redact_message, status.errors) if is_public else status.errors
        html = "".join(map(render_alert, errors))
        if status.progress and status.progress.label:
            html += f'<p role="status">{escape(status.progress.label)}…</p>'
        return gr.update(value=html, visible=bool(html))

    def _add_listeners(self) -> None:
        dependent_controls = [self.parameters["context"], self.parameters["start"]]
        media_listener = self.question_inputs.add_listeners(dependent_controls)
        inputs = [self.question_inputs.media, self.model, self.parameters["detail"]]
        media_listener.then(self._prefetch_media, inputs, **LISTENER_OPTIONS)
        outputs = [self.strategy, *self._options.components.values()]
        self.strategy.change(self._show_strategy, self.strategy, outputs, **LISTENER_OPTIONS)

    def _show_strategy(self, name: str) -> ComponentUpdates:
        summary_update = {self.strategy: gr.update(info=get_strategy(name).summary)}
        return summary_update | self._options.create_updates(name)

    def _prefetch_media(
        self, path: str | None, model: str, detail: str, request: gr.Request
    ) -> None:
        service = self._service
        with suppress(HgivrError):  # The preview shows the same error.
            with service.acquire_input_slot(identify_client(request)):
                media = load_upload(path, service.settings)
            service.prefetch_media(media, service.models.resolve_spec(model), detail)
