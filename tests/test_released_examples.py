"""The examples in the manual of release 0.1.0 still work, unchanged."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hgivr_core import load_trace
from hgivr_core.evaluation import load_report
from hgivr_core.trace.events import DescriptionEvent
from tests.example_runner import ROOT, create_example_runner, read_code_blocks, split_commands

EXAMPLES = Path(__file__).parent / "fixtures" / "released_examples"
RESULTS_DATASETS = (
    "aokvqa",
    "halves/test/scienceqa",
    "halves/test/coco-presence",
    "halves/test/chartqa",
)
RESULTS_PLACEHOLDERS = {"N": "3", "FOLDER": "output", "NAME...": "direct"}


@pytest.fixture
def runner(tmp_path):
    with create_example_runner(tmp_path) as example_runner:
        yield example_runner


def test_readme_examples_ask_and_evaluate(runner):
    runner.run_page(EXAMPLES / "readme.md")
    assert "right" in runner.outputs[0]
    assert load_report("trial").questions == 2


def test_python_examples_run_stream_fork_and_call_endpoint(runner):
    runner.run_page(EXAMPLES / "python.md")
    assert runner.namespace["result"].answer == runner.namespace["forked"].answer == "right"
    description = load_trace("fork.jsonl").get_events(DescriptionEvent)[0]
    assert description.text == "The spoon lies on the left."
    assert "On which side is the spoon?" in Path("run.html").read_text(encoding="utf-8")
    last_event = runner.namespace["event"]
    assert (last_event["kind"], last_event["answer"]) == ("finished", "right")


def test_evaluation_examples_write_reports(runner):
    *shell_blocks, python_block = read_code_blocks(EXAMPLES / "evaluation.md")
    for block in shell_blocks:
        runner.run_block(block)
    assert len(load_report("results").strategies) == 3
    assert Path("report.html").is_file()
    assert Path("inertia/evaluation.json").is_file()
    # The Python example uses the same output directory for a smaller evaluation.
    shutil.rmtree("results")
    runner.run_block(python_block)
    assert list(runner.namespace["report"].strategies) == ["direct", "hgivr"]


def test_architecture_examples_add_strategy_and_backend(tmp_path):
    package = shutil.copytree(ROOT / "hgivr_core", tmp_path / "hgivr_core")
    strategy, backend = read_code_blocks(EXAMPLES / "architecture.md")
    (package / "strategies" / "look_first.py").write_text(strategy.code)
    (package / "models" / "remote" / "echo.py").write_text(backend.code)
    command = [sys.executable, "-c", "from hgivr_core.cli import main; main()", "ask"]
    command += [ROOT / "assets" / "examples" / "cat.jpg", "What?", "--json"]
    command += ["--strategy", "look-first", "--model", "echo:teapot"]
    summary = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert (summary["answer"], summary["calls"]) == ("teapot", 2)


def test_csv_example_is_evaluated(runner):
    [table] = read_code_blocks(EXAMPLES / "datasets.md")
    directory = shutil.copytree(ROOT / "assets" / "examples", Path("quiz"))
    (directory / "quiz.csv").write_text(table.code)
    runner.run_command(["hgivr", "eval", "quiz/quiz.csv", "--out", "results"])
    lines = Path("results/questions.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["answers"] for line in lines] == [["right"], ["83"]]


def test_trace_header_example_opens(tmp_path):
    [header] = read_code_blocks(EXAMPLES / "traces.md")
    trace_path = EXAMPLES.parent / "format1" / "traces" / "direct.jsonl"
    _, events = trace_path.read_text(encoding="utf-8").split("\n", 1)
    (tmp_path / "run.jsonl").write_text(header.code + events, encoding="utf-8")
    assert load_trace(tmp_path / "run.jsonl").events == load_trace(trace_path).events


def test_serve_example_configures_public_site(runner):
    runner.run_page(EXAMPLES / "models.md")
    [settings] = runner.served_settings
    assert settings.public
    assert settings.base_url == "http://cluster:8000/v1"


def test_results_examples_run_on_substitute_datasets(runner):
    sample = {"question": "Which?", "choices": ["dog", "cat"], "answer": "cat", "image": "cat.jpg"}
    for directory in map(Path, RESULTS_DATASETS):
        directory.mkdir(parents=True)
        shutil.copy("assets/examples/cat.jpg", directory)
        (directory / "items.jsonl").write_text(json.dumps(sample))
    for block in read_code_blocks(EXAMPLES / "results.md"):
        for command in split_commands(block.code):
            runner.run_command([RESULTS_PLACEHOLDERS.get(word, word) for word in command])
    assert load_report("output").questions == 3
    assert Path("stills/evaluation.json").is_file()


@pytest.mark.parametrize("name", ["hosting.md", "performance.md"])
def test_make_targets_and_benchmark_options_exist(runner, name):
    runner.run_page(EXAMPLES / name)
