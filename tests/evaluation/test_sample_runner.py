import pytest

from hgivr_core import InputError, load_trace
from hgivr_core.evaluation import evaluate, load_report
from hgivr_core.messages import ModelResponse
from hgivr_core.trace import parse_trace
from tests.evaluation.conftest import evaluate_direct, write_pet_dataset
from tests.scripted_model import ScriptedModel


def test_record_run_shares_images_between_traces(tmp_path, output_directory):
    evaluate(
        write_pet_dataset(tmp_path, image_count=2),
        output_directory,
        model=ScriptedModel(default="B"),
    )
    paths = list((output_directory / "traces").rglob("*.jsonl"))
    assert (len(paths), len(list((output_directory / "pictures").iterdir()))) == (8, 2)
    assert all(len(parse_trace(load_trace(path).to_jsonl()).pictures) == 1 for path in paths)
    with pytest.raises(InputError, match="evaluation directory"):
        parse_trace(paths[0].read_text())


def test_record_run_reuses_trace_of_truncated_record(dataset, output_directory):
    evaluate_direct(dataset, output_directory)
    results_path = output_directory / "results.jsonl"
    results_path.write_bytes(results_path.read_bytes()[:-30])
    assert load_report(output_directory).strategies["direct"].n == 3
    model = ScriptedModel(default="B")
    assert evaluate_direct(dataset, output_directory, model).strategies["direct"].n == 4
    assert not model.requests


def test_record_run_adds_seconds_saved_by_cache(dataset, output_directory):
    model = ScriptedModel(answer=ModelResponse(content="B", saved_seconds=30))
    assert 30 <= evaluate_direct(dataset, output_directory, model).strategies["direct"].seconds < 45
