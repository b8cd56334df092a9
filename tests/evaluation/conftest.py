"""Datasets and scripted models for the evaluation tests."""

import json

import pytest
from PIL import Image

from hgivr_core import ModelError
from hgivr_core.evaluation import evaluate
from hgivr_core.evaluation.store import EvaluationStore
from tests.scripted_model import CHOICES, ScriptedModel


def write_image(path, shade=0):
    """Write an image whose size and color are distinct for each `shade`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (40 + shade, 30), (shade % 256, 90, 90)).save(path)
    return path


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_pet_dataset(directory, count=4, image_count=None):
    """Write a dataset in which question n is about pet n: a dog if n is even, else a cat."""
    rows = []
    for index in range(count):
        shade = index % (image_count or count)
        write_image(directory / "media" / f"{shade}.png", shade)
        rows.append(
            {
                "id": f"q{index}",
                "media": f"media/{shade}.png",
                "question": f"Which animal is pet {index}?",
                "choices": CHOICES,
                "answer": "cat" if index % 2 else "dog",
                "category": "odd" if index % 2 else "even",
            }
        )
    return write_jsonl(directory / "items.jsonl", rows)


def write_open_dataset(directory, questions_and_answers):
    """Write a dataset of questions without choices, all about one image."""
    write_image(directory / "a.png")
    rows = [
        {"media": "a.png", "question": question, "answer": answer}
        for question, answer in questions_and_answers
    ]
    return write_jsonl(directory / "set.jsonl", rows)


def create_failing_model(trigger):
    """Return a model that fails on prompts that contain `trigger`, and otherwise answers B."""

    def respond(request):
        if trigger in request.text:
            raise ModelError("The server failed.")
        return "B"

    return ScriptedModel(default=respond)


def evaluate_direct(dataset, output_directory, model=None, **options):
    """Evaluate `direct` alone, by default with a model that answers B, which is "dog"."""
    model = model or ScriptedModel(default="B")
    return evaluate(dataset, output_directory, model=model, strategies=["direct"], **options)


def load_traces_by_variant(output_directory):
    """Return the last trace of each variant."""
    store = EvaluationStore(output_directory)
    return {record.arm: store.load_run_trace(record) for record in store.results.read()}


@pytest.fixture
def dataset(tmp_path):
    return write_pet_dataset(tmp_path / "pets")


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"
