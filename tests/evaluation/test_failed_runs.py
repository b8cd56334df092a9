"""A failed run is counted separately, and is excluded from accuracies and comparisons."""

import csv
import io

import pytest
from rich.console import Console

from hgivr_core import ModelError
from hgivr_core.evaluation import evaluate, measure_inertia
from hgivr_core.evaluation.reports.outputs import (
    build_report_view,
    format_runs_csv,
    format_summary_csv,
    print_report,
)
from tests.evaluation.conftest import write_pet_dataset
from tests.evaluation.experiments.test_inertia import SINGLE_ERROR_PROTOCOL, create_inertia_model
from tests.scripted_model import ScriptedModel, scored

STRATEGIES = ["direct", "cot"]


def raise_model_error(request):
    raise ModelError("The key was refused.")


def create_model(should_fail):
    """Return a model that answers dog, which is correct for even pet numbers, or fails."""

    def create_response(request):
        if should_fail(request):
            raise_model_error(request)
        return scored(0.1, 0.8, 0.1) if request.options else "The answer is B."

    return ScriptedModel(default=create_response)


def is_chain_for(request, *pet_numbers):
    return request.purpose == "reason" and any(
        f"pet {number}?" in request.text for number in pet_numbers
    )


def render_text(report):
    console = Console(file=io.StringIO(), width=250)
    print_report(report, console)
    return console.file.getvalue()


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_report_has_no_figures_when_all_runs_fail(dataset, output_directory):
    report = evaluate(
        dataset,
        output_directory,
        model=ScriptedModel(default=raise_model_error),
        strategies=STRATEGIES,
    )
    for result in report.strategies.values():
        assert (result.n, result.failed, result.pending) == (0, 4, 0)
        assert (result.accuracy, result.difference, result.calibration) == (None, None, None)
    for row in build_report_view(report)["tables"][0]["rows"]:
        assert {row[name] for name in ("Accuracy %", "Verdict", "Mended", "Broken")} == {None}
    text = render_text(report)
    assert "8 of 8 runs failed (direct: 4, cot: 4)" in text
    assert "The key was refused." in text
    assert "0.0" not in text
    assert {row["score"] for row in read_csv(format_runs_csv(report))} == {""}
    for row in read_csv(format_summary_csv(report)):
        assert (row["accuracy"], row["interval_low"], row["failed"]) == ("", "", "4")


def test_report_compares_only_questions_that_both_finished(tmp_path, output_directory):
    model = create_model(lambda request: is_chain_for(request, *range(0, 14, 2)))
    report = evaluate(
        write_pet_dataset(tmp_path, 16), output_directory, model=model, strategies=STRATEGIES
    )
    direct, cot = report.strategies.values()
    assert (direct.n, direct.accuracy) == (16, 0.5)
    assert (cot.n, cot.failed, cot.paired_n, cot.accuracy) == (9, 7, 9, pytest.approx(1 / 9))
    assert (cot.difference, cot.mended, cot.broken, cot.categories["even"].n) == (0, 0, 0, 1)
    assert build_report_view(report)["tables"][0]["rows"][1]["Verdict"]["code"] == "inconclusive"


def test_report_counts_no_mended_answer_where_baseline_failed(dataset, output_directory):
    model = create_model(lambda request: is_chain_for(request, 0))
    report = evaluate(dataset, output_directory, model=model, strategies=["cot", "hgivr"])
    hgivr = report.strategies["hgivr"]
    assert (hgivr.n, hgivr.paired_n, hgivr.mended, hgivr.difference) == (4, 3, 0, 0)


def test_report_omits_question_with_failed_rotation(dataset, output_directory):
    model = create_model(lambda request: "pet 0?" in request.text and "A. dog" in request.text)
    report = evaluate(dataset, output_directory, model=model, strategies=["direct"], circular=True)
    direct = report.strategies["direct"]
    assert (direct.n, direct.failed, direct.pending) == (3, 1, 0)


def test_inertia_report_counts_no_failure_as_collapsed(dataset, output_directory):
    model = create_inertia_model()
    original_generate = model.generate

    def fail_on_planted_chain(requests, session):
        if any(request.purpose == "reason" and "fox" in request.prefill for request in requests):
            raise_model_error(requests)
        return original_generate(requests, session)

    model.generate = fail_on_planted_chain
    report = measure_inertia(
        dataset, output_directory, model=model, protocol=SINGLE_ERROR_PROTOCOL, limit=2
    )
    cot, avcr = report.strategies.values()
    assert (cot.n, cot.accuracy, cot.behaviours["collapsed"], report.pending) == (0, None, None, 0)
    assert cot.failed > 0
    assert (avcr.accuracy, avcr.difference, avcr.contamination_difference) == (1, None, None)
    assert f"runs failed (cot: {cot.failed})" in render_text(report)
    assert read_csv(format_summary_csv(report))[0]["behaviours_collapsed"] == ""
