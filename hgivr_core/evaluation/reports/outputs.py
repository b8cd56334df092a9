"""Formats a report for the terminal, a spreadsheet or a browser."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from hgivr_core.datasets.sample import Sample
from hgivr_core.evaluation.reports import AccuracyReport, Report
from hgivr_core.evaluation.reports.cells import format_cell
from hgivr_core.evaluation.reports.common import ScoredRun
from hgivr_core.evaluation.reports.inertia import BEHAVIORS
from hgivr_core.evaluation.reports.tables import build_tables, describe_failures, format_headline
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.render.export import render_standalone_page
from hgivr_core.render.terminal import create_text

_LEFT_ALIGNED_COLUMNS = ("Strategy", "Category", "Error", "Known", "Verdict")
# These stay in a CSV file, with empty cells, when failed runs leave them without a value.
_REQUIRED_FIELDS = {
    "accuracy",
    "interval",
    "difference",
    "difference_interval",
    "score",
    "by_engine",
    "explicit_by_engine",
    "contamination_interval",
    "contamination_difference",
    "contamination_difference_interval",
    *(f"behaviours_{behavior}" for behavior in BEHAVIORS),
}


def print_report(report: Report, console: Console) -> None:
    """Print the headline, the failures and the tables of `report` on `console`."""
    console.print(create_text(format_headline(report), "bold"))
    if failures := describe_failures(report):
        console.print(create_text(f"\n{failures}", "red"))
    for table in build_tables(report):
        grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for name in table.rows[0]:
            is_left_aligned = name in _LEFT_ALIGNED_COLUMNS
            grid.add_column(name, justify="left" if is_left_aligned else "right", overflow="fold")
        for row in table.rows:
            grid.add_row(*(create_text(format_cell(cell)) for cell in row.values()))
        console.print(create_text(f"\n{table.title}", "bold"), grid, sep="\n")
        if table.note:
            console.print(create_text(table.note, "dim"))


def format_summary_csv(report: Report) -> str:
    """Return a CSV row for each strategy of `report`; for inertia, one in each condition."""
    if isinstance(report, AccuracyReport):
        rows = [
            {"strategy": name, **result.model_dump(exclude={"categories"})}
            for name, result in report.strategies.items()
        ]
    else:
        rows = [
            condition.model_dump(exclude={"strategies"}) | {"strategy": name} | result.model_dump()
            for condition in report.conditions
            for name, result in condition.strategies.items()
        ]
    return _format_csv(rows)


def format_runs_csv(report: Report) -> str:
    """Return a CSV row for each run of `report`, with a trace path relative to its directory."""
    relative_store = EvaluationStore("")
    return _format_csv(
        [
            {
                "dataset": run.sample.dataset,
                "id": run.sample.id,
                "category": run.sample.category,
                "question": run.sample.question.text,
                "known": _format_known_answers(run.sample),
                "strategy": run.record.arm,
                "score": run.reported_score,
                **run.record.model_dump(exclude={"arm", "item"}),
                "trace": relative_store.get_trace_path(run.record).as_posix(),
            }
            for run in report.runs
        ]
    )


def _format_known_answers(sample: Sample) -> str:
    return " | ".join(dict.fromkeys(sample.answers))


def _flatten_row(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each column name and value. Nested names are joined with underscores."""
    for name, stored_value in row.items():
        column, value = prefix + name, stored_value
        if value is None and column in _REQUIRED_FIELDS:
            value = ("", "") if name.endswith("interval") else ""
        if isinstance(value, Mapping):
            yield from _flatten_row(value, f"{column}_")
        elif isinstance(value, tuple) and name.endswith("interval"):
            yield f"{column}_low", value[0]
            yield f"{column}_high", value[1]
        elif value is not None and not isinstance(value, tuple):
            yield column, _escape_formula(value) if isinstance(value, str) else value


def _escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    is_formula = re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]", text) and not re.fullmatch(r"-[\d.]+", text)
    return f"'{text}" if is_formula else text


def _format_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    flat_rows = [dict(_flatten_row(row)) for row in rows]
    # The row with the most columns determines their order.
    longest_first = sorted(flat_rows, key=len)[::-1]
    columns = list(dict.fromkeys(name for row in longest_first for name in row))
    buffer = io.StringIO()
    # Quotes keep a semicolon from starting a new cell.
    writer = csv.DictWriter(buffer, columns, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(flat_rows)
    # The byte order mark tells Excel that the file is UTF-8.
    return f"\ufeff{buffer.getvalue()}"


def build_report_view(report: Report) -> dict[str, Any]:
    """Return `report` as the JSON value that frontend/src/report-view.js renders."""
    runs_by_question: dict[tuple[str, str], list[ScoredRun]] = defaultdict(list)
    for run in report.runs:
        runs_by_question[run.sample.key, run.record.case].append(run)
    return {
        "headline": format_headline(report),
        "failures": describe_failures(report),
        "summary": report.model_dump(mode="json"),
        "tables": [table.model_dump(mode="json") for table in build_tables(report)],
        "questions": [
            _build_question_row(runs, report.baseline) for runs in runs_by_question.values()
        ],
    }


def _build_question_row(runs: Sequence[ScoredRun], baseline: str) -> dict[str, Any]:
    """Return one question's row. Its `tags` are the values by which the page filters rows."""
    sample = runs[0].sample
    correctness = {run.record.arm: run.is_correct for run in runs}
    tag_conditions = {
        "corrected": correctness.get(baseline) is False and True in correctness.values(),
        "regressed": correctness.get(baseline) is True and False in correctness.values(),
        "incorrect": False in correctness.values(),
        "unanswered": any(run.record.answer is None for run in runs),
    }
    return {
        "item": sample.key,
        "case": runs[0].record.case,
        "text": sample.question.text,
        "known": _format_known_answers(sample),
        "tags": [tag for tag, applies in tag_conditions.items() if applies],
        "runs": {
            run.record.arm: {
                "answer": run.record.answer,
                "is_correct": run.is_correct,
                "error": run.record.error,
                "behavior": run.record.judgement and run.record.judgement.behaviour,
            }
            for run in runs
        },
    }


def export_report_html(report: Report) -> str:
    """Return `report` as one HTML page that works offline."""
    title = f"H-GIVR report on {', '.join(report.datasets)}"
    return render_standalone_page(title, "ReportView", build_report_view(report))
