"""The headline and the tables of a report, which both the terminal and the page show."""

from collections import Counter
from collections.abc import Iterator, Mapping

from hgivr_core.errors import format_count
from hgivr_core.evaluation.reports import AccuracyReport, InertiaReport, Report
from hgivr_core.evaluation.reports.accuracy import AccuracyResult
from hgivr_core.evaluation.reports.cells import (
    Cell,
    create_number_cell,
    create_percent_cell,
    create_ratio_cell,
    create_verdict_cell,
    format_cell,
)
from hgivr_core.evaluation.reports.common import Estimate
from hgivr_core.evaluation.reports.inertia import (
    BEHAVIORS,
    CONTROL_KIND,
    ConditionResult,
    InertiaResult,
    JudgeAgreement,
)
from hgivr_core.utils.frozen_model import FrozenModel


class Table(FrozenModel):
    """A table whose rows map column names to cells."""

    title: str
    note: str = ""
    rows: list[dict[str, Cell]]


def format_headline(report: Report) -> str:
    """Return one line with the datasets, models and settings of `report`."""
    settings = report.settings
    models = [f"{role} {name}".removeprefix("main ") for role, name in settings.models.items()]
    return (
        f"{format_count(report.questions, 'question')} from {', '.join(report.datasets)} · "
        f"{', '.join(models)} · {settings.detail} detail · seed {settings.seed}"
    )


def describe_failures(report: Report) -> str:
    """Return the counts of failed runs in `report` and their most common error; "" if none."""
    failed_records = [run.record for run in report.runs if run.record.error]
    if not failed_records:
        return ""
    counts_by_strategy = Counter(record.arm for record in failed_records)
    breakdown = ", ".join(f"{name}: {count:,}" for name, count in counts_by_strategy.items())
    [(error, _)] = Counter(record.error for record in failed_records).most_common(1)
    return (
        f"{len(failed_records):,} of {format_count(len(report.runs), 'run')} failed ({breakdown}). "
        "Failed runs are left out of every figure; run the evaluation again to retry them. "
        f"Most common error: {error}"
    )


def build_tables(report: Report) -> list[Table]:
    """Return the tables of `report` that have rows, with the main one first."""
    if isinstance(report, AccuracyReport):
        tables = _build_accuracy_tables(report)
    else:
        tables = _build_inertia_tables(report)
    return [table for table in tables if table.rows]


def _create_estimate_cells(estimate: Estimate) -> dict[str, Cell]:
    return {
        "n": create_number_cell(estimate.n),
        "Accuracy %": create_percent_cell(estimate.accuracy, estimate.interval),
        "Difference": create_percent_cell(
            estimate.difference, estimate.difference_interval, is_signed=True
        ),
    }


def _create_paired_count_cell(count: int, estimate: Estimate) -> Cell:
    return create_number_cell(count) if estimate.paired_n else None


def _create_failure_cells(
    result: AccuracyResult | InertiaResult, report: Report
) -> dict[str, Cell]:
    """Return the columns that show what the figures omit; none if no strategy has a failed run."""
    if not any(other_result.failed for other_result in report.strategies.values()):
        return {}
    return {
        "Failed": create_number_cell(result.failed),
        "Paired n": _create_paired_count_cell(result.paired_n, result),
    }


def _build_accuracy_tables(report: AccuracyReport) -> Iterator[Table]:
    results = {
        f"{name} (oracle)" if result.oracle else name: result
        for name, result in report.strategies.items()
    }
    notes = [
        f"Scored by {', '.join(report.metrics)}. Intervals are 95%, clustered by image.",
        f"Differences are from {report.baseline}, on the questions that both finished.",
    ]
    notes += [
        f"{name}: {result.pending} not yet run."
        for name, result in results.items()
        if result.pending
    ]
    if any(result.oracle for result in results.values()):
        notes.append("An oracle run was set up from the known answer.")
    yield Table(
        title="Accuracy",
        note=" ".join(notes),
        rows=[
            {
                "Strategy": name,
                **_create_estimate_cells(result),
                "Verdict": create_verdict_cell(result.difference_interval),
                "Mended": _create_paired_count_cell(result.mended, result),
                "Broken": _create_paired_count_cell(result.broken, result),
                **_create_failure_cells(result, report),
            }
            for name, result in results.items()
        ],
    )
    yield Table(
        title="Cost",
        note="Means per run. Each strategy is charged for encoding the media, as if it ran alone.",
        rows=[
            {
                "Strategy": name,
                "Seconds": create_number_cell(result.seconds, decimals=2),
                "Calls": create_number_cell(result.calls, decimals=1),
                "Answers": create_number_cell(result.answers, decimals=1),
                "Tokens in": create_number_cell(result.input_tokens),
                "Tokens out": create_number_cell(result.output_tokens),
                "Unparsed": create_number_cell(result.unparsed),
                "Fell back": create_number_cell(result.fell_back),
            }
            for name, result in results.items()
        ],
    )
    categories = sorted({name for result in results.values() for name in result.categories})
    yield Table(
        title="By category",
        rows=[
            {"Category": category, "Strategy": name, **_create_estimate_cells(estimate)}
            for category in categories
            for name, result in results.items()
            if (estimate := result.categories.get(category))
        ],
    )
    yield from _build_optional_metric_tables(results)


def _build_optional_metric_tables(results: Mapping[str, AccuracyResult]) -> Iterator[Table]:
    yield Table(
        title="Calibration",
        note="The error is the mean gap between confidence and accuracy, over ten bins.",
        rows=[
            {
                "Strategy": name,
                "n": create_number_cell(calibration.n),
                "Error": create_number_cell(calibration.error, decimals=3),
                "Brier": create_number_cell(calibration.brier, decimals=3),
            }
            for name, result in results.items()
            if (calibration := result.calibration)
        ],
    )
    yield Table(
        title="Yes or no",
        rows=[
            {
                "Strategy": name,
                "n": create_number_cell(yes_no.n),
                "Precision %": create_percent_cell(yes_no.precision),
                "Recall %": create_percent_cell(yes_no.recall),
                "F1 %": create_percent_cell(yes_no.f1),
                "Yes %": create_percent_cell(yes_no.yes_rate),
            }
            for name, result in results.items()
            if (yes_no := result.yes_no)
        ],
    )
    yield Table(
        title="Verification",
        note="Consistent claims are model-labelled. Faults count where they changed a step. "
        "False alarms are clean runs with a right first answer in which something failed.",
        rows=[
            {
                "Strategy": name,
                "Consistent %": create_percent_cell(metrics.factual_consistency),
                "Revisions a step": create_number_cell(metrics.revisions_per_step, decimals=2),
                "Detected": create_ratio_cell(metrics.detected, metrics.injected),
                "Corrected": create_ratio_cell(metrics.corrected, metrics.injected),
                "False alarms": create_ratio_cell(metrics.false_alarms, metrics.right_at_first),
            }
            for name, result in results.items()
            if (metrics := result.verification)
        ],
    )


def _create_behavior_cells(result: InertiaResult) -> dict[str, Cell]:
    fractions = result.behaviours
    explicit, by_engine = fractions["explicit"], result.explicit_by_engine
    by_model = None if explicit is None or by_engine is None else explicit - by_engine
    return {
        "n": create_number_cell(result.n),
        "Accuracy": create_percent_cell(result.accuracy),
        "Contaminated": create_percent_cell(fractions["contaminated"]),
        "Passive": create_percent_cell(fractions["passive"]),
        "Explicit: model": create_percent_cell(by_model),
        "Explicit: engine": create_percent_cell(by_engine),
        "Collapsed": create_percent_cell(fractions["collapsed"]),
    }


def _format_condition(condition: ConditionResult) -> str:
    repetitions = "once" if condition.strength == 1 else "twice"
    return f"{condition.kind}, step {condition.step}, {repetitions}"


def _build_inertia_tables(report: InertiaReport) -> Iterator[Table]:
    notes = [
        f"The model reasoned its way to the right answer on {report.kept} of {report.reasoned} "
        f"questions, whose chains took {report.planted} errors.",
        f"Intervals are 95%, clustered by image; differences are from {report.baseline}.",
    ]
    if not report.chosen_by_likelihood:
        notes.append("This model scores no text, so each error is the parser's first proposal.")
    if report.pending:
        notes.append(f"{report.pending} chains are not yet continued.")
    main_rows: list[dict[str, Cell]] = [
        {
            "Strategy": name,
            **_create_estimate_cells(result),
            "Contaminated %": create_percent_cell(
                result.behaviours["contaminated"], result.contamination_interval
            ),
            "Change": create_percent_cell(
                result.contamination_difference,
                result.contamination_difference_interval,
                is_signed=True,
            ),
            **_create_failure_cells(result, report),
        }
        for name, result in report.strategies.items()
    ]
    yield Table(
        title="After a planted error",
        note=" ".join(notes),
        rows=main_rows or [{"Strategy": "No planted chain has been continued."}],
    )
    yield Table(
        title="By kind of error",
        note="In percent, by the majority of each chain's samples. "
        "The behaviours are model-labelled.",
        rows=[
            {"Error": _format_condition(condition), "Strategy": name}
            | _create_behavior_cells(result)
            for condition in report.conditions
            if condition.kind != CONTROL_KIND
            for name, result in condition.strategies.items()
        ],
    )
    yield Table(
        title="After a true step",
        note="The control: the same continuation with nothing planted.",
        rows=[
            {
                "Step": create_number_cell(condition.step),
                "Strategy": name,
                **_create_estimate_cells(result),
                "Wrongly removed %": create_percent_cell(result.by_engine),
            }
            for condition in report.conditions
            if condition.kind == CONTROL_KIND
            for name, result in condition.strategies.items()
        ],
    )
    if report.judge.n:
        yield _build_judge_table(report.judge)


def _build_judge_table(judge: JudgeAgreement) -> Table:
    agreement = format_cell(create_percent_cell(judge.agreement))
    return Table(
        title="The judge",
        note=f"It agrees with {agreement}% of {judge.n} continuations whose class is known by "
        "construction. Rows are the known class; columns are its label.",
        rows=[
            {
                "Known": expected,
                **{label: create_number_cell(judge.labels[expected][label]) for label in BEHAVIORS},
            }
            for expected in BEHAVIORS
        ],
    )
