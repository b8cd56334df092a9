import pytest

from hgivr_core import InputError
from hgivr_core.evaluation import evaluate
from hgivr_core.evaluation.store import EvaluationStore
from tests.evaluation.conftest import evaluate_direct, write_image, write_pet_dataset
from tests.scripted_model import ScriptedModel


def change_answers_to_dog(dataset):
    dataset.write_text(dataset.read_text().replace('"answer": "cat"', '"answer": "dog"'))


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"seed": 1}, "seed: 0"),
        ({"detail": "high"}, "detail: auto"),
        ({"model": "openai:other"}, "main: scripted"),
        ({"circular": True}, "--circular differs"),
    ],
)
def test_compatibility_rejects_other_settings(dataset, output_directory, change, difference):
    evaluate_direct(dataset, output_directory, limit=1)
    with pytest.raises(InputError, match=rf"other settings \({difference}\)"):
        evaluate_direct(dataset, output_directory, **change)


def test_compatibility_rejects_other_dataset(dataset, output_directory, tmp_path):
    evaluate_direct(dataset, output_directory)
    with pytest.raises(InputError, match="other questions, from pets"):
        evaluate_direct(write_pet_dataset(tmp_path / "animals"), output_directory)


def test_compatibility_rejects_changed_strategy_code(dataset, output_directory, monkeypatch):
    evaluate_direct(dataset, output_directory)
    monkeypatch.setattr("hgivr_core.evaluation.variants.compute_strategy_fingerprint", repr)
    with pytest.raises(InputError, match="direct had other options or code"):
        evaluate_direct(dataset, output_directory)


def test_compatibility_rejects_changed_image(dataset, output_directory):
    evaluate_direct(dataset, output_directory)
    write_image(dataset.parent / "media" / "2.png", 99)
    with pytest.raises(InputError, match="question q2 was different"):
        evaluate_direct(dataset, output_directory)


def test_compatibility_accepts_corrected_answer(dataset, output_directory):
    evaluate_direct(dataset, output_directory)
    change_answers_to_dog(dataset)
    report = evaluate_direct(dataset, output_directory, ScriptedModel())
    assert report.strategies["direct"].accuracy == 1
    store = EvaluationStore(output_directory)
    assert {store.load_run_trace(record).started.expected for record in store.results.read()} == {
        "dog"
    }


def test_compatibility_rejects_corrected_answer_for_oracle(dataset, output_directory):
    arguments = {"model": ScriptedModel(default="B"), "strategies": ["hgivr:fault=history"]}
    evaluate(dataset, output_directory, **arguments)
    change_answers_to_dog(dataset)
    with pytest.raises(InputError, match="q1 had another answer"):
        evaluate(dataset, output_directory, **arguments)
