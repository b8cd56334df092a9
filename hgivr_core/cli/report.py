"""`hgivr report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hgivr_core.cli.console import print_message, stdout_console
from hgivr_core.cli.options import JsonOption, MetricOption
from hgivr_core.render.export import save_export


def report_results(
    directory: Annotated[
        Path, Argument(help="Read the results from this --out directory of eval or inertia.")
    ],
    as_json: JsonOption = False,
    html_path: Annotated[
        Path | None, Option("--html", help="Write the report to an HTML file that works offline.")
    ] = None,
    summary_csv_path: Annotated[
        Path | None, Option("--csv", help="Write a CSV file with a row for each strategy.")
    ] = None,
    runs_csv_path: Annotated[
        Path | None, Option("--runs", help="Write a CSV file with a row for each run.")
    ] = None,
    baseline: Annotated[
        str | None,
        Option(
            help="Compare the strategies with this one. "
            "The default is direct if it was run, and otherwise the first strategy."
        ),
    ] = None,
    metric: MetricOption = None,
) -> None:
    """Report on a finished or unfinished evaluation, without loading a model."""
    from hgivr_core.evaluation import load_report
    from hgivr_core.evaluation.reports import outputs

    report = load_report(directory, metric=metric, baseline=baseline)
    for path, suffix, render in (
        (html_path, ".html", outputs.export_report_html),
        (summary_csv_path, ".csv", outputs.format_summary_csv),
        (runs_csv_path, ".csv", outputs.format_runs_csv),
    ):
        if path:
            save_export(render(report), path, suffix)
            print_message(f"Wrote {path}")
    if as_json:
        print(report.model_dump_json())
    elif not (html_path or summary_csv_path or runs_csv_path):
        outputs.print_report(report, stdout_console)
