import threading

import pytest

from hgivr_core import ModelError, load_model
from hgivr_core.evaluation import evaluate
from tests.evaluation.conftest import create_failing_model, evaluate_direct, write_pet_dataset
from tests.scripted_model import ScriptedModel


def test_experiment_resumes_with_more_samples_and_variants(dataset, output_directory):
    model = ScriptedModel(default="B")
    evaluate_direct(dataset, output_directory, model, limit=2)
    report = evaluate(dataset, output_directory, model=model, limit=3, strategies=["cot"])
    assert [(result.n, result.pending) for result in report.strategies.values()] == [(2, 1), (3, 0)]
    evaluate_direct(dataset, output_directory, model)
    assert len(model.asked("answer")) == 4


def test_experiment_stops_after_consecutive_failures(tmp_path, output_directory):
    dataset = write_pet_dataset(tmp_path, 12)
    with pytest.raises(ModelError, match="resumes"):
        evaluate_direct(dataset, output_directory, create_failing_model("pet"))
    # No run finished, so the directory accepts other settings.
    assert evaluate_direct(dataset, output_directory, seed=1).strategies["direct"].n == 12


def test_experiment_sends_samples_to_server_concurrently(server, dataset, output_directory):
    barrier = threading.Barrier(4, timeout=30)
    server.respond = lambda body: f"{barrier.wait()}. Answer: B"
    model = load_model("openai:x", base_url=server.url)
    result = evaluate_direct(dataset, output_directory, model).strategies["direct"]
    assert (result.n, result.accuracy) == (4, 0.5)
