import pytest

from tests.tools.helpers import call_builtin_tool


@pytest.mark.real
def test_detector_scores_present_and_absent_objects():
    detections = call_builtin_tool("detect", "coffee.jpg", names=["spoon", "giraffe"])
    best_by_name = {detection.text: detection for detection in reversed(detections)}
    assert best_by_name["spoon"].score > 0.1 > 0.02 > best_by_name["giraffe"].score
    assert best_by_name["spoon"].box[0] > 0.35
