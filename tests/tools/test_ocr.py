import pytest

from tests.tools.helpers import call_builtin_tool


@pytest.mark.real
def test_ocr_reads_chart_lines_with_boxes():
    boxes = {line.text.strip(): line.box for line in call_builtin_tool("ocr", "chart.png")}
    assert boxes["Tuesday"][2] < boxes["83"][0]
    assert boxes["Tuesday"][1] == pytest.approx(boxes["83"][1], abs=0.03)
