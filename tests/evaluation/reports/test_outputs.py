from pathlib import Path

import pytest

from hgivr_core.evaluation import load_report
from hgivr_core.evaluation.reports.outputs import build_report_view

EVALUATION_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "format1" / "evaluation"


@pytest.mark.parametrize(
    ("baseline", "expected_tag"),
    [("direct", "corrected"), ("verify-revise:fault=tool", "regressed")],
)
def test_report_view_tags_questions_relative_to_baseline(baseline, expected_tag):
    questions = build_report_view(load_report(EVALUATION_DIRECTORY, baseline=baseline))["questions"]
    expected_tags = [[], [], ["incorrect"], [expected_tag, "incorrect"]]
    assert [question["tags"] for question in questions] == expected_tags


def test_report_view_sends_numbers():
    row = build_report_view(load_report(EVALUATION_DIRECTORY))["tables"][0]["rows"][0]
    assert (row["Accuracy %"]["value"], row["Accuracy %"]["interval"]) == (50, [15, 85])
