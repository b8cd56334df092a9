import json
import shutil

import pytest

from hgivr_core import InputError
from hgivr_core.evaluation import load_report
from hgivr_core.evaluation.commands import plan_experiment
from hgivr_core.messages import ModelResponse
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.evaluation.conftest import (
    create_failing_model,
    evaluate_direct,
    write_image,
    write_jsonl,
)
from tests.scripted_model import ScriptedModel
from tests.trace.test_format1 import FIXTURES


def remove_last_question(dataset):
    write_jsonl(dataset, map(json.loads, dataset.read_text().splitlines()[:-1]))


def test_store_rejects_results_of_earlier_release(output_directory):
    shutil.copytree(FIXTURES / "evaluation", output_directory)
    report = load_report(output_directory)
    model = ScriptedModel(default="B")
    model.name = report.settings.models["main"]
    dataset = ASSETS_DIRECTORY / "examples" / "examples.json"
    with pytest.raises(InputError, match="another version of H-GIVR"):
        evaluate_direct(dataset, output_directory, model, detail="low")
    assert load_report(output_directory) == report


def test_store_rejects_second_served_model(dataset, output_directory):
    def create_model(name):
        return ScriptedModel(default=ModelResponse(content="B", served_model=name))

    evaluate_direct(dataset, output_directory, create_model("small"), limit=2)
    with pytest.raises(InputError, match=r"reports the model large.*results of small"):
        evaluate_direct(dataset, output_directory, create_model("large"))
    assert len(load_report(output_directory).runs) == 2
    assert len(evaluate_direct(dataset, output_directory, create_model("small")).runs) == 4


@pytest.mark.parametrize(("change", "question_count"), [("repair", 4), ("remove", 3)])
def test_store_accepts_change_to_unfinished_sample(
    dataset, output_directory, change, question_count
):
    evaluate_direct(dataset, output_directory, create_failing_model("pet 3"))
    if change == "repair":
        write_image(dataset.parent / "media" / "3.png", 99)
    else:
        remove_last_question(dataset)
    model = ScriptedModel(default="B")
    report = evaluate_direct(dataset, output_directory, model)
    assert (report.questions, len(model.requests)) == (question_count, question_count - 3)
    assert [run.record.error for run in report.runs] == [None] * question_count


def test_store_rejects_removal_of_finished_sample(dataset, output_directory):
    evaluate_direct(dataset, output_directory)
    remove_last_question(dataset)
    with pytest.raises(InputError, match="q3, which is no longer in pets"):
        evaluate_direct(dataset, output_directory)


def test_store_rejects_second_writer(dataset, output_directory):
    experiment = plan_experiment(dataset, output_directory, {"main": "scripted"})
    updates = experiment.run(lambda: {"main": ScriptedModel(default="B")})
    next(updates)
    with pytest.raises(InputError, match="Another evaluation"):
        evaluate_direct(dataset, output_directory)
    updates.close()


@pytest.mark.parametrize("filename", ["results.jsonl", "evaluation.json"])
def test_store_preserves_files_of_other_program(dataset, output_directory, filename):
    (output_directory / "traces").mkdir(parents=True)
    (output_directory / filename).write_text("{}")
    with pytest.raises(InputError, match=filename):
        evaluate_direct(dataset, output_directory)
    assert (output_directory / "traces").is_dir()
    assert (output_directory / filename).read_text() == "{}"
