import pytest

from hgivr_core.heuristics.time_windows import parse_time_window


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5s–3s", (1.5, 3)),
        ("from 1 s to 2 s", (1, 2)),
        ("0, 99", (0, 4)),
        ("3-1", None),
        ("9-12", None),
        ("2", None),
    ],
)
def test_parse_time_window_clamps_or_rejects_range(text, expected):
    assert parse_time_window(text, duration=4) == expected
