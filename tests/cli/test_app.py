import subprocess
import sys
from typing import get_args

import pytest
from typer.main import get_command

from hgivr_core.cli import app
from hgivr_core.cli.options import MetricOption
from hgivr_core.evaluation.metrics import METRICS
from tests.cli.conftest import assert_one_line_error, run_hgivr

COMMANDS = get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_command_help_texts_are_sentences(name):
    command = COMMANDS[name]
    for text in (command.help, *(parameter.help for parameter in command.params)):
        assert text[0].isupper(), text
        assert text.endswith("."), text


def test_metric_option_lists_every_metric():
    optional_literal = get_args(MetricOption)[0]
    assert set(get_args(get_args(optional_literal)[0])) == METRICS.keys()


def test_show_exits_with_2_for_other_file(photo):
    assert_one_line_error(run_hgivr("show", photo), 2, "not an H-GIVR trace")


def test_strategies_lists_specific_and_common_options():
    output = run_hgivr("strategies").stdout
    assert "max_answers=10" in output
    assert output.count("max_calls=200") == 1


def test_app_imports_neither_torch_nor_gradio():
    script = "import sys, hgivr_core.cli; print({'torch', 'gradio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
