"""The benchmarks run on the current interfaces. These tests check no timing."""

import pkgutil
import re
from importlib import import_module

import pytest

import benchmarks
from benchmarks import calibration, halves, runner, small_things, speed
from hgivr_core.datasets import load_dataset, select_samples
from tests.evaluation.conftest import write_pet_dataset
from tests.scripted_model import ScriptedModel, scored
from tests.scripted_tools import register_scripted_tools


def test_benchmark_modules_import():
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__, "benchmarks.")]
    assert all(import_module(name).__doc__ for name in names)


@pytest.mark.parametrize(
    ("workload", "word_count"), [("H-GIVR, low", 3), ("6 answers, low", 9), ("5 chains, low", 5)]
)
def test_speed_makes_calls_of_workload(monkeypatch, capsys, workload, word_count):
    monkeypatch.setattr(speed, "load_model", lambda name: ScriptedModel(default="B"))
    speed.main(plain=False, only=[workload])
    assert re.findall(r" / (\d+)\|", capsys.readouterr().out) == [str(word_count)] * 2


def test_calibration_shrinks_factor_of_overconfident_model(tmp_path, monkeypatch, capsys):
    model = ScriptedModel(default=scored(0.01, 0.98, 0.01))
    monkeypatch.setattr(calibration, "load_model", lambda name: model)
    with register_scripted_tools(ocr=(), detect=()):
        calibration.main([write_pet_dataset(tmp_path / "pets")], tmp_path / "cache")
    output = capsys.readouterr().out
    assert "50.0% correct of 4" in output
    assert re.search(r"choice_calibration=0\.\d+, from 4 answers", output)


def test_runner_prints_row_for_size(capsys):
    runner.main([2])
    assert re.search(r"^\|2\|([\d.]+ s\|){3}\d+ MB\|$", capsys.readouterr().out, re.MULTILINE)


def test_halves_partitions_questions_by_image(tmp_path):
    halves.main([write_pet_dataset(tmp_path / "pets", 32, image_count=16).parent], tmp_path)
    tune, test = (
        select_samples([load_dataset(tmp_path / name / "pets")]) for name in halves.SPLITS
    )
    assert len(tune) + len(test) == 32
    assert not {sample.sample.image for sample in tune} & {sample.sample.image for sample in test}


def test_small_things_writes_readable_dataset(tmp_path):
    small_things.main(tmp_path, count=2)
    samples = select_samples([load_dataset(tmp_path)])
    assert [sample.sample.category for sample in samples] == ["sign", "cat"]
