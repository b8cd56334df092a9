import os
import subprocess
import sys

import pytest

from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY

FORK_SCRIPT = """
import multiprocessing
from hgivr_core.tools import preload_tools
preload_tools(lambda _: None)

def call_tools():
    from hgivr_core.tools import detection
    from tests.tools.helpers import call_builtin_tool
    detection.OwlViTForObjectDetection = None  # A second load would now raise.
    assert call_builtin_tool("detect", "coffee.jpg", names=["spoon"])[0].score > 0.1
    assert "83" in [line.text for line in call_builtin_tool("ocr", "chart.png")]

worker = multiprocessing.get_context("fork").Process(target=call_tools, daemon=True)
worker.start()
worker.join(120)
assert worker.exitcode == 0, worker.exitcode
"""


@pytest.mark.real
@pytest.mark.skipif(sys.platform != "linux", reason="ZeroGPU forks on Linux.")
def test_preload_tools_serves_forked_worker_without_reloading():
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run(
        [sys.executable, "-c", FORK_SCRIPT],
        check=True,
        env=environment,
        cwd=ASSETS_DIRECTORY.parent,
    )
