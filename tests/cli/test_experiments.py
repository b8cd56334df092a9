import json
import subprocess
import threading

import pytest
from typer.testing import CliRunner

from hgivr_core.cli import app
from hgivr_core.evaluation.records import InertiaConfig
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.models import ModelSpec
from tests.cli.conftest import HGIVR_EXECUTABLE, run_hgivr
from tests.evaluation.test_commands import cyrillic_csv, loaded_specs  # noqa: F401 - fixtures
from tests.fake_server import get_prompt


def invoke_experiment(command, dataset, output_directory, flags):
    arguments = [command, str(dataset), "--out", str(output_directory), *flags.split()]
    return CliRunner().invoke(app, arguments)


@pytest.mark.parametrize("command", ["eval", "inertia"])
def test_experiment_commands_pass_shared_flags(
    cyrillic_csv,  # noqa: F811
    loaded_specs,  # noqa: F811
    output_directory,
    command,
):
    flags = "--encoding cp1251 --answer-type short --metric anls --bits 8 --seed 3 --detail high"
    result = invoke_experiment(command, cyrillic_csv, output_directory, f"{flags} --strategy cot")
    assert "set.csv was read as cp1251" in result.stderr
    store = EvaluationStore(output_directory)
    [sample] = store.questions.read()
    assert (sample.answers, sample.metric) == (("Нет",), "anls")
    assert sample.question.answer_type == "short"
    manifest = store.read_manifest()
    assert (manifest.settings.seed, manifest.settings.detail) == (3, "high")
    assert [variant.name for variant in manifest.arms] == ["cot"]
    assert loaded_specs == [ModelSpec("org/large", bits=8)]


@pytest.mark.usefixtures("loaded_specs")
def test_inertia_passes_protocol_and_roles(dataset, output_directory):
    flags = "--kind entity --step 2 --strength 1 --samples 5 --show-choices"
    invoke_experiment("inertia", dataset, output_directory, f"{flags} --parser a/b --judge c/d")
    settings = EvaluationStore(output_directory).read_manifest().settings
    assert settings.models == {"main": "org/large", "parser": "a/b", "judge": "c/d"}
    assert settings.protocol == InertiaConfig(
        kinds=["entity"], steps=[2], strengths=[1], samples=5, show_choices=True
    )


@pytest.mark.usefixtures("loaded_specs")
def test_eval_passes_limit_and_circular(dataset, output_directory):
    invoke_experiment("eval", dataset, output_directory, "--limit 1 --circular")
    samples = EvaluationStore(output_directory).questions.read()
    assert [sample.id for sample in samples] == ["q0", "q0@1", "q0@2"]


def test_eval_resumes_after_kill(server, dataset, output_directory):
    third_request_received = threading.Event()

    def respond(body):
        if len(server.bodies) == 3:
            third_request_received.set()
            process.wait()
        return "B"

    server.respond = respond
    arguments = ["eval", dataset, "--out", output_directory, "--strategy", "direct"]
    arguments += ["--concurrency", "1", "--model", "openai:x", "--base-url", server.url]
    process = subprocess.Popen([HGIVR_EXECUTABLE, *arguments])
    assert third_request_received.wait(60)
    process.kill()
    assert "direct" in run_hgivr(*arguments).stdout
    pet_numbers = [get_prompt(body).partition("pet ")[2][0] for body in server.bodies]
    assert pet_numbers == list("01223")
    report = json.loads(run_hgivr("report", output_directory, "--json").stdout)
    direct = report["strategies"]["direct"]
    assert (direct["n"], direct["accuracy"], direct["seconds"] > 0) == (4, 0.5, True)
