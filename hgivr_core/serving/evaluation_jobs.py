"""The evaluations that a client can start: a benchmark, and the search for errors to inject."""

import shutil
import tempfile
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hgivr_core.datasets import load_dataset
from hgivr_core.datasets.readers.tables import DATASET_SUFFIXES, DELIMITED_SUFFIXES, JSON_SUFFIXES
from hgivr_core.errors import InputError
from hgivr_core.evaluation import Reading
from hgivr_core.evaluation.commands import plan_experiment
from hgivr_core.evaluation.experiments.inertia.suggestions import Suggestions, suggest_errors
from hgivr_core.evaluation.reports import Report, outputs
from hgivr_core.evaluation.runner import EvaluationProgress, Experiment
from hgivr_core.models import MODEL_CACHE, ModelSpec
from hgivr_core.models.profile import get_profile
from hgivr_core.serving import public_limits
from hgivr_core.serving.fair_queue import Client
from hgivr_core.serving.gpu_duration import compute_slot_seconds, estimate_run_seconds
from hgivr_core.serving.run_jobs import RunJob
from hgivr_core.serving.run_service import RunService
from hgivr_core.serving.settings import ServerSettings
from hgivr_core.strategies import get_strategy
from hgivr_core.trace.events import Event, ProgressEvent
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY

MAX_PUBLIC_RUNS = 24
MAX_PUBLIC_TABLE_MB = 5
EXAMPLE_DATASET_PATH = ASSETS_DIRECTORY / "examples" / "examples.json"
# The description and the search for errors each cost about as much as the chain.
SUGGESTION_RUN_COUNT = 3

type EvaluationUpdates = Generator[EvaluationProgress | ProgressEvent, None, None]
type SuggestionUpdates = Generator[Event | Suggestions, None, None]


class SessionWorkspace:
    """One session's temporary directory, which is deleted with this object.

    Attributes:
        evaluation_directory: The evaluation that the session has open.
    """

    def __init__(self) -> None:
        self._root = tempfile.TemporaryDirectory(prefix="hgivr-workspace-")
        self.evaluation_directory: Path | None = None

    def create_empty_directory(self, name: str) -> Path:
        """Create the subdirectory `name`, deleting any earlier one of that name."""
        path = Path(self._root.name, name)
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        return path

    def write_downloads(self, report: Report) -> list[Path]:
        """Write `report` as a page and two CSV files, and return their paths."""
        directory = self.create_empty_directory("downloads")
        for name, render in (
            ("report.html", outputs.export_report_html),
            ("strategies.csv", outputs.format_summary_csv),
            ("runs.csv", outputs.format_runs_csv),
        ):
            (directory / name).write_text(render(report), encoding="utf-8", newline="")
        return sorted(directory.iterdir())


@dataclass(frozen=True, kw_only=True)
class EvaluationRequest:
    """What a client asks to evaluate.

    Attributes:
        upload_paths: One table and its media. If there are none, the bundled examples are used.
        strategies: Strategy names, each with optional options as in `hgivr:describe=false`.
        question_limit: The maximum number of questions.
        model: The model to evaluate.
        output_directory: Where to keep the results. If it is blank or the site is public, they
            are kept in the workspace.
    """

    upload_paths: Sequence[str]
    strategies: Sequence[str]
    question_limit: int
    model: ModelSpec
    output_directory: str = ""


def plan_evaluation(
    settings: ServerSettings,
    workspace: SessionWorkspace,
    request: EvaluationRequest,
    report_note: Callable[[str], object],
) -> Experiment:
    """Validate `request` without loading a model, and return its experiment.

    Args:
        settings: The site's settings.
        workspace: Receives the dataset and, by default, the results.
        request: What to evaluate.
        report_note: Receives each line on how the dataset was read.

    Raises:
        InputError: The request is invalid, or over a limit of a public site.
    """
    if not request.strategies:
        raise InputError("No strategy is selected; select one or more.")
    table_path = EXAMPLE_DATASET_PATH
    if request.upload_paths:
        table_path = _copy_uploads(request.upload_paths, workspace, public=settings.public)
    workspace.evaluation_directory = None
    if settings.public:
        _check_dataset_headers(table_path, request)
    output_directory = "" if settings.public else request.output_directory
    experiment = plan_experiment(
        table_path,
        output_directory or workspace.create_empty_directory("job"),
        {"main": request.model.name},
        on_message=report_note,
        strategies=request.strategies,
        reading=Reading(uploaded=True),
        limit=request.question_limit,
        detail=settings.detail,
        seed=settings.seed,
        bits=settings.bits,
    )
    if settings.public:
        _check_experiment(experiment)
    return experiment


def stream_evaluation(
    service: RunService, client: Client, experiment: Experiment, model: ModelSpec
) -> EvaluationUpdates:
    """Run `experiment` on `model` as one request of `client`, and yield its progress."""
    profile = get_profile(model.public_name)
    run_seconds = []
    for variant in experiment.variants:
        strategy = get_strategy(variant.strategy)
        options = strategy.parse_options(variant.options)
        for sample in experiment.samples:
            question = sample.sample.question
            run_seconds.append(estimate_run_seconds(strategy, options, question, profile))
    work = partial(_execute_evaluation, experiment, model)
    gpu_seconds = compute_slot_seconds(run_seconds)
    return service.stream_work(client, work, specs=[model], gpu_seconds=gpu_seconds)


def stream_suggestions(service: RunService, client: Client, job: RunJob) -> SuggestionUpdates:
    """Run `job` as one request of `client`. Yield its events, and last the errors to inject."""
    work = partial(_execute_suggestion_search, job)
    gpu_seconds = compute_slot_seconds([job.estimate_seconds()] * SUGGESTION_RUN_COUNT)
    return service.stream_work(client, work, specs=job.specs, gpu_seconds=gpu_seconds, jobs=[job])


def _execute_evaluation(
    experiment: Experiment, model: ModelSpec, deadline: float | None
) -> EvaluationUpdates:
    yield from MODEL_CACHE.stream_load([model])
    with closing(experiment.run(lambda: {"main": MODEL_CACHE.load(model)})) as updates:
        for progress in updates:
            if deadline is not None and time.monotonic() > deadline:
                return
            yield progress


def _execute_suggestion_search(job: RunJob, deadline: float | None) -> SuggestionUpdates:
    yield from MODEL_CACHE.stream_load([job.model])
    suggestions = yield from suggest_errors(job.create_task(deadline), MODEL_CACHE.load(job.model))
    yield suggestions


def _copy_uploads(paths: Sequence[str], workspace: SessionWorkspace, *, public: bool) -> Path:
    """Copy `paths` to one directory, where a table finds its media. Return the table's path."""
    directory = workspace.create_empty_directory("dataset")
    names = [Path(path).name for path in paths]
    if len(set(names)) < len(names):
        raise InputError(f"Two files are named {max(names, key=names.count)}; rename one.")
    for path, name in zip(paths, names, strict=True):
        shutil.copyfile(path, directory / name)
    table_paths = [
        directory / name for name in names if Path(name).suffix.lower() in DATASET_SUFFIXES
    ]
    if len(table_paths) != 1:
        raise InputError(f"The upload has {len(table_paths)} tables; upload one, with its media.")
    (table_path,) = table_paths
    # A compressed table can unpack to any size.
    is_plain_text = table_path.suffix.lower() in (*DELIMITED_SUFFIXES, *JSON_SUFFIXES)
    if public and (not is_plain_text or table_path.stat().st_size > MAX_PUBLIC_TABLE_MB * 2**20):
        raise InputError(
            f"This site accepts only a CSV, TSV or JSON table of up to {MAX_PUBLIC_TABLE_MB} MB; "
            f"convert or shorten {table_path.name}."
        )
    return table_path


def _check_dataset_headers(table_path: Path, request: EvaluationRequest) -> None:
    """Apply a public site's limits before planning decodes any file, embedded ones included."""
    rows = load_dataset(table_path, Reading(uploaded=True)).sample_rows
    groups = list(dict.fromkeys(row.sample.group or row.sample.id for row in rows))
    selected_groups = set(groups[: max(request.question_limit, 0)])
    selected_rows = [row for row in rows if (row.sample.group or row.sample.id) in selected_groups]
    _check_run_count(len(selected_rows) * len(request.strategies))
    for row in selected_rows:
        try:
            public_limits.check_media_files(row.files)
        except InputError as error:
            raise InputError(f"{row.location}: {error}") from error


def _check_experiment(experiment: Experiment) -> None:
    _check_run_count(len(experiment.samples) * len(experiment.variants))
    # A header does not tell into how many sections a long image is cut.
    for sample in {sample.files: sample for sample in experiment.samples}.values():
        public_limits.check_images(sample.load_media().images)
    for variant in experiment.variants:
        options = get_strategy(variant.strategy).parse_options(variant.options)
        public_limits.check_budget(options)
        for sample in experiment.samples:
            public_limits.check_text(options, sample.sample.question)


def _check_run_count(run_count: int) -> None:
    if run_count > MAX_PUBLIC_RUNS:
        raise InputError(
            f"The evaluation has {run_count} runs, and this site allows {MAX_PUBLIC_RUNS}; "
            "use fewer questions or strategies."
        )
