"""The figures that a report gives for runs of `evaluate`."""

import csv
import io

from hgivr_core import load_trace
from hgivr_core.evaluation import evaluate, load_report
from hgivr_core.evaluation.reports.outputs import format_runs_csv, format_summary_csv
from tests.evaluation.conftest import evaluate_direct, write_open_dataset
from tests.scripted_model import ScriptedModel


def answer_from_description(request):
    """Answer dog without a description. With one, answer correctly for all pets but the first."""
    answers_cat = any(f"pet {index}" in request.text for index in (0, 1, 3))
    return "A" if "Part of what" in request.text and answers_cat else "B"


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_report_pairs_strategy_with_direct(dataset, output_directory):
    model = ScriptedModel(describe="A pet.", answer=answer_from_description)
    direct, hgivr = evaluate(dataset, output_directory, model=model).strategies.values()
    assert (direct.n, direct.accuracy, direct.difference, direct.calls) == (4, 0.5, None, 1)
    assert (hgivr.accuracy, hgivr.difference, hgivr.mended, hgivr.broken) == (0.75, 0.25, 2, 1)
    assert (hgivr.calls, hgivr.answers) == (3, 2)
    accuracies = {name: estimate.accuracy for name, estimate in hgivr.categories.items()}
    assert accuracies == {"even": 0.5, "odd": 1}


def test_report_requires_every_rotation_to_be_correct(dataset, output_directory):
    model = ScriptedModel(default=lambda request: "B" if "pet 0" in request.text else "dog")
    report = evaluate_direct(dataset, output_directory, model, circular=True)
    direct = report.strategies["direct"]
    assert (len(report.runs), direct.n, direct.accuracy) == (12, 4, 0.25)


def test_report_computes_yes_no_statistics(tmp_path, output_directory):
    dataset = write_open_dataset(tmp_path, [("Is it?", "yes")] * 3 + [("Is it?", "no")])
    model = ScriptedModel(answer=["Yes", "No", "Don't know", "Yes"])
    direct = evaluate_direct(dataset, output_directory, model).strategies["direct"]
    assert (direct.yes_no.f1, direct.yes_no.yes_rate, direct.unparsed) == (0.4, 0.5, 1)


def test_report_rescores_with_other_metric(tmp_path, output_directory):
    dataset = write_open_dataset(tmp_path, [("How many?", "100")])
    evaluate_direct(dataset, output_directory, ScriptedModel(answer="103"))
    assert load_report(output_directory).strategies["direct"].accuracy == 0
    assert load_report(output_directory, metric="relaxed").strategies["direct"].accuracy == 1


def test_report_escapes_formulas_in_csv(tmp_path, output_directory):
    dataset = write_open_dataset(tmp_path, [("=1+1", "-5")])
    report = evaluate_direct(dataset, output_directory, ScriptedModel(answer="@SUM(A1);=B2"))
    [row] = parse_csv(format_runs_csv(report))
    assert (row["question"], row["known"], row["answer"]) == ("'=1+1", "-5", "'@SUM(A1);=B2")
    assert load_trace(output_directory / row["trace"]).finished.answer == "@SUM(A1);=B2"
    assert parse_csv(format_summary_csv(report))[0]["interval_low"]
