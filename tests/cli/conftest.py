"""Runs the installed `hgivr` command."""

import subprocess
import sys
from pathlib import Path

from tests.evaluation.conftest import dataset, output_directory  # noqa: F401 - fixtures

HGIVR_EXECUTABLE = Path(sys.executable).with_name("hgivr")


def run_hgivr(*arguments):
    return subprocess.run(
        [HGIVR_EXECUTABLE, *map(str, arguments)], capture_output=True, text=True, check=False
    )


def assert_one_line_error(process, exit_status, message):
    assert (process.returncode, process.stdout) == (exit_status, "")
    assert message in process.stderr
    assert len(process.stderr.strip().splitlines()) == 1
