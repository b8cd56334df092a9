import pytest

from hgivr_core.tools.chart_parser import parse_chart
from tests.tools.ocr_lines import HORIZONTAL_BARS, VERTICAL_BARS, create_lines, create_rows


@pytest.mark.parametrize(
    ("chart", "expected"),
    [
        (HORIZONTAL_BARS, [("Peru", 30), ("New Zealand", 24), ("Fiji", 15), ("Chad", 11.5)]),
        (VERTICAL_BARS, [("2020", 1200), ("2021", 2900)]),
        (
            create_lines(("- Tea 40%", 0.2, 0.2), ("Coffee: 60 %", 0.7, 0.6)),
            [("Tea", 40), ("Coffee", 60)],
        ),
        (create_lines(("Exit", 0.2, 0.2), ("12", 0.7, 0.6)), []),
    ],
    ids=["horizontal bars", "vertical bars, one misread", "a pie", "no chart"],
)
def test_parse_chart_pairs_labels_with_values_and_omits_ticks(chart, expected):
    result = parse_chart(chart)
    assert [(point.label, point.value) for point in (result.points if result else ())] == expected


def test_parse_chart_treats_lone_year_like_number_as_value():
    chart = parse_chart(create_rows("Deaths", North="1950", South="812", East="3100"))
    assert [point.value for point in chart.points] == [1950, 812, 3100]
