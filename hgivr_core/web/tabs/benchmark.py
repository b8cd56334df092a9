"""The Benchmark tab: run a small evaluation or open a report, and inspect any of its runs."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from hgivr_core.errors import InputError
from hgivr_core.evaluation import load_report
from hgivr_core.evaluation.records import RunRecord
from hgivr_core.evaluation.reports.outputs import build_report_view
from hgivr_core.evaluation.runner import EvaluationProgress
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.serving.evaluation_jobs import (
    EvaluationRequest,
    SessionWorkspace,
    plan_evaluation,
    stream_evaluation,
)
from hgivr_core.serving.run_service import RunService
from hgivr_core.strategies import DEFAULT_STRATEGY, list_strategies
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.web.clients import identify_client
from hgivr_core.web.components import LISTENER_OPTIONS, ComponentUpdates, FormValues
from hgivr_core.web.components.question_inputs import create_model_dropdown
from hgivr_core.web.run_listeners import add_fork_listener, add_start_listener
from hgivr_core.web.viewer import (
    MAX_RUNS,
    build_command_script,
    create_inspector,
    create_report_view,
)
from hgivr_core.web.viewer_state import (
    ViewerState,
    create_error_state,
    create_recorded_state,
    format_error,
)

UPDATE_INTERVAL_SECONDS = 0.5
DATASET_HELP_HTML = (
    '<p class="lead">Upload a table and its media files. The table needs the columns image, '
    "question and answer; choices is optional. Without an upload, the bundled examples are "
    "evaluated.</p>"
)
DIRECTORY_HELP = "An evaluation to open, or where to save a new one."


class BenchmarkTab:
    """Adds the tab's components to the page that is being built, with `service` behind them."""

    def __init__(self, service: RunService) -> None:
        self._service = service
        settings = service.settings
        self._listed_directories = _label_directories(settings.reports)
        self._workspace = gr.State()
        with gr.Row():
            with gr.Column(scale=1, min_width=300, elem_classes="controls"):
                self._files = gr.File(
                    label="Questions and media",
                    file_count="multiple",
                    height=140,
                    elem_id="dataset",
                )
                gr.HTML(DATASET_HELP_HTML, elem_classes="bare")
                self._strategies = gr.Dropdown(
                    list(list_strategies()),
                    value=["direct", DEFAULT_STRATEGY],
                    multiselect=True,
                    allow_custom_value=True,
                    label="Strategies",
                    info="To set options, type them after the name: hgivr:describe=false.",
                )
                self._question_limit = gr.Number(10, precision=0, label="Question limit")
                self._model = create_model_dropdown(service, "Model")
                can_open = bool(self._listed_directories) or not settings.public
                self._directory = gr.Dropdown(
                    list(self._listed_directories),
                    value=None,
                    allow_custom_value=True,
                    label="Evaluation directory",
                    info="" if settings.public else DIRECTORY_HELP,
                    visible=can_open,
                )
                with gr.Row(elem_classes="actions"):
                    run_button = gr.Button("Evaluate", variant="primary", scale=2, min_width=90)
                    open_button = gr.Button("Open", min_width=60, visible=can_open)
                    stop_button = gr.Button("Stop", min_width=60)
                self._downloads = gr.File(
                    label="Downloads", file_count="multiple", visible=False, interactive=False
                )
            with gr.Column(scale=3, min_width=320):
                self._dataset_notes = gr.HTML(visible=False, elem_classes="bare")
                self._report = create_report_view()
                self._inspector = create_inspector("picked", settings)
        self._add_listeners(run_button, open_button, stop_button)

    def _add_listeners(self, run_button: Any, open_button: Any, stop_button: Any) -> None:
        inputs = {
            self._workspace,
            self._files,
            self._strategies,
            self._question_limit,
            self._model,
            self._directory,
        }
        outputs = [self._report, self._workspace, self._downloads, self._dataset_notes]
        listeners = [
            add_start_listener([run_button.click], self._run_evaluation, inputs, outputs),
            add_fork_listener(self._service, self._inspector, model=self._model),
        ]
        open_button.click(self._open_report, inputs, outputs, **LISTENER_OPTIONS)
        stop_button.click(None, js=build_command_script("picked", "stop"), cancels=listeners)
        stop_button.click(self._show_partial_report, self._workspace, outputs, **LISTENER_OPTIONS)
        self._report.pick(
            self._load_traces, self._workspace, self._inspector, **LISTENER_OPTIONS
        ).then(None, js=build_command_script("picked", "reveal"))

    def _run_evaluation(
        self, values: FormValues, request: gr.Request
    ) -> Iterator[ComponentUpdates]:
        service = self._service
        client = identify_client(request)
        workspace = values[self._workspace] or SessionWorkspace()
        label = (values[self._directory] or "").strip()
        notes: list[str] = []
        try:
            evaluation = EvaluationRequest(
                upload_paths=values[self._files] or (),
                strategies=values[self._strategies],
                question_limit=values[self._question_limit] or 0,
                model=service.models.resolve_spec(values[self._model]),
                output_directory=self._listed_directories.get(label, label),
            )
            with service.acquire_input_slot(client):
                experiment = plan_evaluation(service.settings, workspace, evaluation, notes.append)
            yield self._show_notes(notes)
            workspace.evaluation_directory = experiment.store.path
            next_update_time = 0.0
            updates = stream_evaluation(service, client, experiment, evaluation.model)
            with closing(updates):
                for update in updates:
                    if time.monotonic() >= next_update_time:
                        yield {self._workspace: workspace, self._report: _format_progress(update)}
                        next_update_time = time.monotonic() + UPDATE_INTERVAL_SECONDS
            yield self._show_report(workspace, experiment.store.path)
        except Exception as error:
            yield self._show_error(error) | self._show_notes(notes)

    def _open_report(self, values: FormValues, request: gr.Request) -> ComponentUpdates:
        label = (values[self._directory] or "").strip()
        workspace = values[self._workspace] or SessionWorkspace()
        try:
            if self._service.settings.public and label not in self._listed_directories:
                raise InputError("No evaluation directory is selected; select one from the list.")
            if not label:
                raise InputError(
                    "No evaluation directory is selected; enter the path of an evaluation."
                )
            directory = Path(self._listed_directories.get(label, label))
            with self._service.acquire_input_slot(identify_client(request)):
                return self._show_report(workspace, directory) | self._show_notes([])
        except Exception as error:
            return self._show_error(error)

    def _show_partial_report(
        self, workspace: SessionWorkspace | None, request: gr.Request
    ) -> ComponentUpdates:
        if workspace is None or (directory := workspace.evaluation_directory) is None:
            return {self._report: None}
        try:
            with self._service.acquire_input_slot(identify_client(request)):
                # An evaluation that is stopped before its first record has nothing to report.
                if not EvaluationStore(directory).read_records():
                    return {self._report: None}
                return self._show_report(workspace, directory)
        except Exception as error:
            return self._show_error(error)

    def _load_traces(
        self, workspace: SessionWorkspace | None, selection: gr.EventData, request: gr.Request
    ) -> ViewerState:
        try:
            if workspace is None or workspace.evaluation_directory is None:
                raise InputError("The report is no longer open; open it again.")
            store = EvaluationStore(workspace.evaluation_directory)
            records = [
                RunRecord(arm=variant_name, item=selection.item, case=selection.case)
                for variant_name in selection.arms[:MAX_RUNS]
            ]
            with self._service.acquire_input_slot(identify_client(request)):
                return create_recorded_state([store.load_run_trace(record) for record in records])
        except Exception as error:
            return create_error_state(format_error(error, public=self._service.settings.public))

    def _show_report(self, workspace: SessionWorkspace, directory: Path) -> ComponentUpdates:
        report = load_report(directory)
        workspace.evaluation_directory = directory
        download_paths = [str(path) for path in workspace.write_downloads(report)]
        return {
            self._workspace: workspace,
            self._report: build_report_view(report),
            self._downloads: gr.update(value=download_paths, visible=True),
        }

    def _show_notes(self, notes: Sequence[str]) -> ComponentUpdates:
        text = escape("\n".join(notes))
        html = f'<p class="dataset-notes">{text}</p>'
        return {self._dataset_notes: gr.update(value=html, visible=bool(notes))}

    def _show_error(self, error: Exception) -> ComponentUpdates:
        return {self._report: {"error": format_error(error, public=self._service.settings.public)}}


def _label_directories(directories: Sequence[str]) -> dict[str, str]:
    """Return `directories` by label. Visitors see a label, so it holds no path."""
    names = [Path(directory).resolve().name for directory in directories]
    return {
        name if names.count(name) == 1 else f"{name} ({number})": directory
        for number, (name, directory) in enumerate(zip(names, directories, strict=True), start=1)
    }


def _format_progress(update: EvaluationProgress | ProgressEvent) -> ViewerState:
    if isinstance(update, EvaluationProgress):
        status = f"{update.done} of {update.total} questions"
        return {"status": status, "share": update.done / update.total}
    return {"status": update.label or "Loading the model", "share": update.share}
