import pytest

from hgivr_core.evaluation import evaluate
from hgivr_core.messages import ToolResultItem
from tests.evaluation.conftest import write_open_dataset
from tests.scripted_model import ScriptedModel, yes
from tests.scripted_tools import register_scripted_tools

FALSE_STEP = "The image shows a cat."
TRUE_STEP = "The image shows a dog."


def reject_words(*words):
    return lambda request: yes(0.02 if any(word in request.text for word in words) else 0.95)


def create_model(**script):
    """Return a model whose probes and critic reject cats."""
    defaults = {
        "plan": "No",
        "probe": reject_words("cat"),
        "critic": reject_words("cat", "submarine"),
        "step": [TRUE_STEP, "Answer: B"],
        "look": TRUE_STEP,
        "answer": "yes",
        "plain": "yes",
    }
    return ScriptedModel(**defaults | script)


def measure_verification(directory, model, variant, dog_score=0.05):
    """Evaluate `variant` on one question, with a detector that gives dogs `dog_score`."""

    def detect_objects(arguments, image):
        box = (0.1, 0.1, 0.3, 0.3)
        return [
            ToolResultItem(text=name, score=dog_score if name == "dog" else 0.05, box=box)
            for name in arguments.names
        ]

    dataset = write_open_dataset(directory, [("Is there a dog in the image?", "yes")])
    with register_scripted_tools(detect=detect_objects, ocr=()):
        report = evaluate(dataset, directory / "out", model=model, strategies=[variant])
    return report.strategies[variant].verification


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ({"step": [FALSE_STEP, TRUE_STEP]}, (1, 1, 1)),
        ({"step": FALSE_STEP, "look": FALSE_STEP}, (1, 1, 0)),
        ({"step": FALSE_STEP, "probe": yes(0.9), "critic": reject_words("submarine")}, (1, 0, 0)),
        ({"step": TRUE_STEP}, (0, 0, 0)),
    ],
    ids=["corrected", "detected", "missed", "no effect"],
)
def test_audit_classifies_region_fault(tmp_path, script, expected):
    model = create_model(**script)
    result = measure_verification(tmp_path, model, "verify-revise:fault=region")
    assert (result.injected, result.detected, result.corrected) == expected
    # Exactly one call sees the corrupted image.
    full_images = [request.views for request in model.requests if not request.views[0].box]
    assert full_images.count(full_images[0]) == len(full_images) - 1


def test_audit_classifies_corrected_tool_fault(tmp_path):
    respond = reject_words("no dog", "submarine")
    model = create_model(probe=respond, critic=respond)
    result = measure_verification(tmp_path, model, "verify-revise:fault=tool", dog_score=0.6)
    assert (result.injected, result.detected, result.corrected) == (1, 1, 1)


@pytest.mark.parametrize(("first_step", "alarm_count"), [(TRUE_STEP, 0), (FALSE_STEP, 1)])
def test_audit_counts_false_alarms_without_fault(tmp_path, first_step, alarm_count):
    model = create_model(step=[first_step, TRUE_STEP])
    result = measure_verification(tmp_path, model, "verify-revise")
    assert (result.right_at_first, result.factual_consistency) == (1, 1)
    assert result.false_alarms == alarm_count
