from tests.cli.conftest import run_hgivr
from tests.evaluation.conftest import evaluate_direct


def test_report_overwrites_only_earlier_exports(dataset, output_directory, tmp_path):
    evaluate_direct(dataset, output_directory)
    flags = ["--csv", tmp_path / "a.csv", "--runs", tmp_path / "b.csv", "--html", tmp_path / "c"]
    assert [run_hgivr("report", output_directory, *flags).returncode for _ in range(2)] == [0, 0]
    assert run_hgivr("report", output_directory, "--csv", dataset).returncode == 2
