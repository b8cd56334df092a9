"""`hgivr eval` and `hgivr inertia`. They import `evaluation` lazily, to keep --help fast."""

import math
from collections.abc import Generator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from typer import Option

from hgivr_core.cli.console import (
    print_message,
    show_loading_progress,
    stderr_console,
    stdout_console,
)
from hgivr_core.cli.experiment_options import (
    SELECTION_PANEL,
    AnswerTypeOption,
    ColumnsOption,
    ConcurrencyOption,
    DatasetsArgument,
    EncodingOption,
    LayoutOption,
    LimitOption,
    MediaRootOption,
    OutputDirectoryOption,
    RecipesOption,
    ShuffleOption,
    SplitOption,
    StrategiesOption,
)
from hgivr_core.cli.options import (
    BaseUrlOption,
    BitsOption,
    DetailOption,
    MetricOption,
    ModelOption,
    SeedOption,
    VerifierOption,
    VerifierUrlOption,
    create_model_specs,
    parse_assignments,
)
from hgivr_core.errors import ModelError, format_count
from hgivr_core.models import Model, ModelSpec

if TYPE_CHECKING:
    from hgivr_core.evaluation.runner import EvaluationProgress, Experiment

MAX_PROGRESS_LOG_LINES = 20


def run_evaluation(
    datasets: DatasetsArgument,
    output_directory: OutputDirectoryOption,
    strategies: StrategiesOption = None,
    recipes: RecipesOption = None,
    limit: LimitOption = None,
    shuffle: ShuffleOption = False,
    circular: Annotated[
        bool,
        Option(
            "--circular",
            help="Ask every rotation of a question's choices, and require all to be correct.",
            rich_help_panel=SELECTION_PANEL,
        ),
    ] = False,
    columns: ColumnsOption = None,
    layout: LayoutOption = None,
    split: SplitOption = None,
    media_root: MediaRootOption = None,
    encoding: EncodingOption = None,
    answer_type: AnswerTypeOption = "auto",
    metric: MetricOption = None,
    model: ModelOption = None,
    verifier: VerifierOption = None,
    verifier_url: VerifierUrlOption = None,
    base_url: BaseUrlOption = None,
    bits: BitsOption = None,
    detail: DetailOption = "auto",
    seed: SeedOption = 0,
    concurrency: ConcurrencyOption = None,
) -> None:
    """Run strategies on a dataset. The default strategies are direct and hgivr."""
    from hgivr_core.evaluation import Reading
    from hgivr_core.evaluation.commands import plan_experiment

    specs = create_model_specs({"main": model, "verifier": verifier}, base_url, verifier_url, bits)
    experiment = plan_experiment(
        datasets,
        output_directory,
        specs,
        on_message=print_message,
        strategies=strategies or (),
        recipes=recipes or (),
        reading=Reading(
            layout=layout,
            columns=parse_assignments(columns),
            split=split,
            media_root=media_root,
            metric=metric,
            encoding=encoding,
            answer_type=answer_type,
        ),
        limit=limit,
        shuffle=shuffle,
        detail=detail,
        seed=seed,
        bits=bits,
        circular=circular,
    )
    _run_and_report(experiment, specs, concurrency)


def run_inertia_experiment(
    datasets: DatasetsArgument,
    output_directory: OutputDirectoryOption,
    strategies: StrategiesOption = None,
    recipes: RecipesOption = None,
    kinds: Annotated[
        list[str] | None,
        Option(
            "--kind",
            help="Inject errors of this kind: entity, attribute, relation, or none as a control. "
            "The flag is repeatable, and the default is all four.",
        ),
    ] = None,
    steps: Annotated[
        list[int] | None,
        Option(
            "--step",
            help="Inject the error into step 1, 2 or 3. "
            "The flag is repeatable, and the default is all three.",
        ),
    ] = None,
    strengths: Annotated[
        list[int] | None,
        Option(
            "--strength",
            help="State the error 1 or 2 times. The flag is repeatable, and the default is both.",
        ),
    ] = None,
    samples: Annotated[
        int | None, Option(help="Sample this many continuations of each chain. The default is 3.")
    ] = None,
    show_choices: Annotated[
        bool, Option("--show-choices", help="Show the model the choices, which the paper hides.")
    ] = False,
    limit: LimitOption = None,
    shuffle: ShuffleOption = False,
    columns: ColumnsOption = None,
    layout: LayoutOption = None,
    split: SplitOption = None,
    media_root: MediaRootOption = None,
    encoding: EncodingOption = None,
    answer_type: AnswerTypeOption = "auto",
    metric: MetricOption = None,
    model: ModelOption = None,
    parser: Annotated[
        str | None, Option(help="Find errors to inject with this model. The default is --model.")
    ] = None,
    judge: Annotated[
        str | None, Option(help="Label continuations with this model. The default is --model.")
    ] = None,
    helper_url: Annotated[
        str | None,
        Option(
            help="Reach the parser and the judge at this URL. "
            "The default is --base-url if they have the main model's backend."
        ),
    ] = None,
    base_url: BaseUrlOption = None,
    bits: BitsOption = None,
    detail: DetailOption = "auto",
    seed: SeedOption = 0,
    concurrency: ConcurrencyOption = None,
) -> None:
    """Inject errors into the model's own reasoning. The default strategies are cot and avcr."""
    from hgivr_core.evaluation import Reading
    from hgivr_core.evaluation.commands import plan_experiment

    names = {"main": model, "parser": parser, "judge": judge}
    specs = create_model_specs(names, base_url, helper_url, bits)
    experiment = plan_experiment(
        datasets,
        output_directory,
        specs,
        on_message=print_message,
        strategies=strategies or (),
        recipes=recipes or (),
        reading=Reading(
            layout=layout,
            columns=parse_assignments(columns),
            split=split,
            media_root=media_root,
            metric=metric,
            encoding=encoding,
            answer_type=answer_type,
        ),
        limit=limit,
        shuffle=shuffle,
        detail=detail,
        seed=seed,
        bits=bits,
        protocol={
            "kinds": kinds,
            "steps": steps,
            "strengths": strengths,
            "samples": samples,
            "show_choices": show_choices,
        },
    )
    _run_and_report(experiment, specs, concurrency)


def _run_and_report(
    experiment: "Experiment", specs: Mapping[str, ModelSpec], concurrency: int | None
) -> None:
    from hgivr_core.evaluation import load_report
    from hgivr_core.evaluation.commands import load_experiment_models
    from hgivr_core.evaluation.reports.outputs import print_report

    def load_models() -> dict[str, Model]:
        with show_loading_progress() as progress:
            return load_experiment_models(experiment, specs, progress)

    final_progress = _show_progress(experiment.run(load_models, concurrency))
    report = load_report(experiment.store.path)
    print_report(report, stdout_console)
    if final_progress.failed:
        first_error = next(run.record.error for run in report.runs if run.record.error)
        failed_count = format_count(final_progress.failed, "question")
        raise ModelError(f"A run failed on {failed_count}; run again. {first_error}")


def _show_progress(updates: Generator["EvaluationProgress", None, None]) -> "EvaluationProgress":
    """Consume `updates` with a progress bar or, in a log, with lines of text. Return the last."""
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with closing(updates):
        # The bar starts after the first update, because loading a model shows its own progress.
        latest = next(updates)
        log_interval = math.ceil(latest.total / MAX_PROGRESS_LOG_LINES)
        with Progress(*columns, console=stderr_console, transient=True) as bar:
            task_id = bar.add_task("Questions", total=latest.total, completed=latest.done)
            for progress in updates:
                if progress == latest:
                    continue
                latest = progress
                label = f"Questions ({latest.failed} failed)" if latest.failed else "Questions"
                bar.update(task_id, completed=latest.done, description=label)
                if not stderr_console.is_terminal and latest.done % log_interval == 0:
                    print_message(f"{latest.done} of {latest.total} questions")
    return latest
