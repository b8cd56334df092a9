import numpy as np
import pytest
from PIL import Image

from hgivr_core.media import load_media

FLOAT_MAX = np.finfo(np.float32).max


def make_ramp(low, high, dtype):
    return np.tile(np.linspace(low, high, 200), (100, 1)).astype(dtype)


def load_levels(tmp_path, values):
    Image.fromarray(values).save(tmp_path / "a.tif")
    return np.asarray(load_media(tmp_path / "a.tif").images[0].decode())[..., 0].astype(int)


def assert_ramp_visible(row):
    assert row[-1] - row[0] > 150
    assert np.corrcoef(row, np.arange(row.size))[0, 1] > 0.999


@pytest.mark.parametrize(
    ("dtype", "low", "high", "outliers"),
    [
        (np.float32, 0, 1, [np.inf, -np.inf, np.nan]),
        (np.float32, 200, 3000, [-9999]),
        (np.float32, -5, 5, [-FLOAT_MAX, FLOAT_MAX]),
        (np.float32, 280, 300, []),
        (np.float32, 1e-9, 9e-9, [1]),
        (np.uint16, 0, 700, range(20_000, 65_000, 500)),
        (np.uint16, 30_000, 30_400, [0, 65_535]),
        (np.int32, -50, 400, [-32_768]),
    ],
)
def test_convert_to_8_bit_scales_without_outliers(tmp_path, dtype, low, high, outliers):
    values = make_ramp(low, high, dtype)
    values[0, : len(outliers)] = outliers
    assert_ramp_visible(load_levels(tmp_path, values)[-1])


@pytest.mark.parametrize("no_data", [-9999, 9999, np.nan])
def test_convert_to_8_bit_ignores_large_no_data_region(tmp_path, no_data):
    values = make_ramp(0, 50, np.float32)
    values[:60] = no_data
    assert_ramp_visible(load_levels(tmp_path, values)[-1])


@pytest.mark.parametrize(
    ("dtype", "foreground", "corner"),
    [(np.uint16, 1, 0), (np.uint16, 65_535, 0), (np.float32, 1, 0), (np.float32, 1, -9999)],
)
def test_convert_to_8_bit_keeps_sparse_mask(tmp_path, dtype, foreground, corner):
    values = np.zeros((100, 200), dtype)
    values[50:52, 50:52], values[0, 0] = foreground, corner
    levels = load_levels(tmp_path, values)
    assert levels[50, 50] - levels[10, 10] > 200


@pytest.mark.parametrize("noise", [0, 8])
def test_convert_to_8_bit_keeps_star_field(tmp_path, noise):
    values = np.random.default_rng(0).normal(300, noise, (100, 200)).astype(np.uint16)
    values[50, [20, 60, 100]] = 20_000, 40_000, 60_000
    levels = load_levels(tmp_path, values)
    assert levels[:50].max() < 10
    assert 60 < levels[50, 20] < levels[50, 60] < levels[50, 100]


@pytest.mark.parametrize(("value", "expected"), [(np.nan, 0), (0, 0), (0.5, 128), (-3, 0)])
def test_convert_to_8_bit_accepts_constant_image(tmp_path, value, expected):
    assert (load_levels(tmp_path, np.full((8, 8), value, np.float32)) == expected).all()
