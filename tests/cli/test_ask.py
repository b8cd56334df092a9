import json

import pytest

from hgivr_core import load_trace
from tests.cli.conftest import assert_one_line_error, run_hgivr


@pytest.fixture
def run_ask(server, photo):
    arguments = ["ask", photo, "Which?", "--choice", "cat", "--choice", "dog"]
    arguments += ["--model", "openai:x", "--base-url", server.url]
    return lambda *flags: run_hgivr(*arguments, *flags)


def test_ask_json_prints_documented_fields(run_ask):
    result = json.loads(run_ask("--json", "--set", "describe=false").stdout)
    assert result.pop("seconds") >= 0
    assert result == {
        "answer": "dog",
        "confidence": None,
        "stop_reason": "confirmed",
        "calls": 2,
        "input_tokens": 20,
        "output_tokens": 8,
    }


def test_ask_passes_every_flag_to_run(run_ask, tmp_path):
    flags = ["--context", "A hint.", "--answer-type", "choice", "--strategy", "cot"]
    flags += ["--set", "max_calls=7", "--start", "It barks.", "--detail", "high", "--seed", "3"]
    run_ask(*flags, "--verifier", "openai:y", "--trace", tmp_path / "trace.jsonl")
    event = load_trace(tmp_path / "trace.jsonl").started
    question = event.question
    assert (question.choices, question.context) == (("cat", "dog"), "A hint.")
    assert (question.answer_type, event.strategy) == ("choice", "cot")
    assert (event.options["max_calls"], event.start) == (7, ("It barks.",))
    assert (event.detail, event.seed) == ("high", 3)
    assert (event.model, event.verifier) == ("openai:x", "openai:y")


def test_ask_output_equals_show_output(server, run_ask, tmp_path):
    trace_path = tmp_path / "trace.jsonl"
    server.set_responses("A [bold]pet[/oops] \x1b[2Jhere.", "B")
    output = run_ask("--trace", trace_path).stdout
    assert "A [bold]pet[/oops] [2Jhere." in output
    assert "Answer: dog" in output
    assert run_hgivr("show", trace_path).stdout == output
    assert run_hgivr("show", trace_path, "--html", tmp_path / "run.html").returncode == 0
    assert "pet[/oops]" in (tmp_path / "run.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--strategy", "magic"], "magic"),
        (["--set", "speed=3"], "strategy 'hgivr': speed"),
        (["--set", "describe"], "KEY=VALUE"),
        (["--trace", "/no/such/directory/t"], "directory that exists"),
    ],
)
def test_ask_exits_with_2_for_invalid_flag(run_ask, flags, message):
    assert_one_line_error(run_ask(*flags), 2, message)


def test_ask_exits_with_2_for_invalid_argument(photo, tmp_path):
    assert_one_line_error(run_hgivr("ask", tmp_path / "missing.png", "What?"), 2, "no file")
    assert_one_line_error(run_hgivr("ask", photo, " "), 2, "blank")


def test_ask_exits_with_1_for_unreachable_server(server, run_ask):
    server.close()
    assert_one_line_error(run_ask(), 1, "cannot be reached")
