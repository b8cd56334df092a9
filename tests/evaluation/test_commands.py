import pytest

from hgivr_core import InputError
from hgivr_core.evaluation import evaluate, measure_inertia
from hgivr_core.evaluation.commands import plan_experiment
from hgivr_core.evaluation.store import EvaluationStore
from hgivr_core.models import MODEL_CACHE, ModelSpec, model_cache
from tests.evaluation.conftest import write_image
from tests.scripted_model import ScriptedModel


class LoadingStoppedError(Exception):
    pass


@pytest.fixture
def loaded_specs(monkeypatch):
    """Record the first load and end the experiment there. The default model changes once."""
    specs = []

    def record_load(name, *, base_url, bits, progress):
        specs.append(ModelSpec(name, base_url, bits))
        raise LoadingStoppedError

    default_names = iter(["org/large", "org/small"])
    resolved_name = property(lambda spec: spec.name or next(default_names))
    monkeypatch.setattr(ModelSpec, "resolved_name", resolved_name)
    monkeypatch.setattr(ModelSpec, "public_name", resolved_name)
    monkeypatch.setattr(model_cache, "load_model", record_load)
    MODEL_CACHE.clear()
    return specs


@pytest.fixture
def cyrillic_csv(tmp_path):
    write_image(tmp_path / "a.png")
    (tmp_path / "set.csv").write_text("image,question,answer\na.png,What?,Нет\n", "cp1251")
    return tmp_path / "set.csv"


@pytest.mark.parametrize("command", [evaluate, measure_inertia])
@pytest.mark.parametrize(
    ("model", "bits", "expected"),
    [
        (None, 4, ("org/large", 4)),
        ("org/x", 4, ("org/x", 4)),
        ("ollama:x", 4, ("ollama:x", None)),
        (ModelSpec("org/x", bits=8), None, ("org/x", 8)),
    ],
)
def test_commands_load_recorded_model_and_bits(
    dataset, output_directory, loaded_specs, command, model, bits, expected
):
    with pytest.raises(LoadingStoppedError):
        command(dataset, output_directory, model=model, bits=bits)
    settings = EvaluationStore(output_directory).read_manifest().settings
    assert (settings.models["main"], settings.bits) == expected
    assert [(spec.name, spec.bits) for spec in loaded_specs] == [expected]


def test_evaluate_loads_each_model_once(dataset, tmp_path, monkeypatch):
    loaded_names = []

    def load_scripted_model(name, **_):
        loaded_names.append(name)
        return ScriptedModel(default="B")

    monkeypatch.setattr(model_cache, "load_model", load_scripted_model)
    monkeypatch.setattr("hgivr_core.evaluation.commands.MODEL_CACHE", model_cache.ModelCache())
    for name in ("first", "second"):
        evaluate(dataset, tmp_path / name, model="org/x", verifier="org/x", limit=1)
    assert loaded_names == ["org/x"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": ScriptedModel(), "bits": 4}, "already loaded"),
        ({"model": "org/x", "bits": 5}, "bits=5"),
        ({"model": "org/x", "strategies": "direct"}, "is one string"),
        ({"model": "org/x", "recipes": ["magic"]}, "Unknown recipe 'magic'"),
    ],
)
def test_evaluate_rejects_invalid_arguments(dataset, output_directory, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(dataset, output_directory, **arguments)
    assert not output_directory.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"strategies": ["hgivr"]}, "cannot continue"), ({"protocol": {"steps": [4]}}, "steps")],
)
def test_measure_inertia_rejects_invalid_arguments(dataset, output_directory, arguments, message):
    with pytest.raises(InputError, match=message):
        measure_inertia(dataset, output_directory, model=ScriptedModel(), **arguments)


def test_plan_experiment_logs_notices_without_callback(cyrillic_csv, output_directory, caplog):
    plan_experiment(cyrillic_csv, output_directory, {"main": "org/x"})
    assert "set.csv was read as" in caplog.text
