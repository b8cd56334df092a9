import os
import shutil
import subprocess
import sys
from pathlib import Path

import hgivr_core
from hgivr_core import load_model
from hgivr_core.models import BACKENDS, ModelSpec
from tests.scripted_model import ScriptedModel

ECHO_BACKEND = """
from hgivr_core.models.base import Abilities
from hgivr_core.models.remote.base import RemoteModel


class Echo(RemoteModel):
    abilities = Abilities()

    def __init__(self, served, base_url):
        self.name, self._served = f"echo:{served}", served

    def _stream(self, request, pictures, draft):
        yield self._served
        draft.finish = "stop"


MODEL = Echo
"""
RUN_SCRIPT = """
import sys
from hgivr_core import run
print(run(sys.argv[1], "What is it?", model="echo:kite", strategy="direct").answer)
"""


def test_module_in_remote_package_becomes_backend(tmp_path, photo):
    package = shutil.copytree(Path(hgivr_core.__file__).parent, tmp_path / "hgivr_core")
    (package / "models" / "remote" / "echo.py").write_text(ECHO_BACKEND)
    process = subprocess.run(
        [sys.executable, "-c", RUN_SCRIPT, str(photo)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.stdout == "kite\n", process.stderr


def test_registered_backend_receives_served_name_and_base_url():
    calls = []
    model = ScriptedModel()
    BACKENDS.register("custom", lambda *arguments: calls.append(arguments) or model)
    try:
        assert load_model("custom:a:b", base_url="http://127.0.0.1:1") is model
    finally:
        BACKENDS.unregister("custom")
    assert calls == [("a:b", "http://127.0.0.1:1")]
    assert not ModelSpec("custom:a").is_remote
