"""Conversion of 16-bit, 32-bit and floating-point grayscale images to 8 bits."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

PixelArray = NDArray[np.float32]

MAX_SAMPLE_COUNT = 1_000_000
CORE_PERCENTILES = (1, 99)
# An outlier lies further than this multiple of the core range outside that range.
OUTLIER_DISTANCE = 2
# Neighboring pixels of pure noise differ by more than a fifth of the core range on average.
MAX_NOISE_RATIO = 0.15
# Gray levels between outliers and the other pixels: the minimum, and the maximum added to it.
MIN_OUTLIER_MARGIN = 32
EXTRA_OUTLIER_MARGIN = 96
# An image that uses less of its nominal range than this is stretched.
MIN_RANGE_FRACTION = 0.25


def convert_to_8_bit(image: Image.Image) -> Image.Image:
    """Scale a high-depth grayscale image so that its content is visible.

    Args:
        image: An image of mode `I`, `I;16` or `F`.

    Returns:
        An image of mode `L`. NaN is black. Infinities and outliers, such as hot pixels and
        no-data values, are black or white and do not affect the scale of the other pixels.
    """
    values = np.array(image, dtype=np.float32)
    is_finite = np.isfinite(values)
    minimum, maximum = _get_range(values, is_finite)
    if minimum > maximum:
        return Image.fromarray((values > 0).astype(np.uint8) * np.uint8(255))
    lower_bound, upper_bound = _find_outlier_bounds(values, minimum, maximum)
    is_below, is_above = is_finite & (values < lower_bound), is_finite & (values > upper_bound)
    low, high = _get_range(values, is_finite & ~is_below & ~is_above)
    if (low, high) == (minimum, maximum):
        low, high = _select_display_range(low, high, is_float=image.mode == "F")
    black, white = _compute_margin(is_below), 255 - _compute_margin(is_above)
    result = np.empty(values.shape, dtype=np.uint8)
    # np.interp works in float64, which cannot overflow here; single rows bound its memory.
    for index, row in enumerate(values):
        levels = np.interp(row, (low, high), (black, white), left=0, right=255)
        result[index] = np.nan_to_num(levels).round()
    return Image.fromarray(result)


def _get_range(values: PixelArray, mask: NDArray[np.bool_]) -> tuple[float, float]:
    return (
        float(values.min(where=mask, initial=np.inf)),
        float(values.max(where=mask, initial=-np.inf)),
    )


def _find_outlier_bounds(values: PixelArray, minimum: float, maximum: float) -> tuple[float, float]:
    """Return the range outside which a value is an outlier; (minimum, maximum) if none is."""
    sample = values[:: math.ceil(values.size / MAX_SAMPLE_COUNT)].astype(np.float64)
    # A no-data value is the minimum or the maximum, and can cover any fraction of the image.
    interior = sample[(sample > minimum) & (sample < maximum)]
    if not interior.size:
        return minimum, maximum
    low, high = map(float, np.percentile(interior, CORE_PERCENTILES))
    # A mask has one interior value, and its other value is the nearer extreme.
    core_range = high - low or min(low - minimum, maximum - high)
    lower_bound = max(low - OUTLIER_DISTANCE * core_range, minimum)
    upper_bound = min(high + OUTLIER_DISTANCE * core_range, maximum)
    sample[(sample < lower_bound) | (sample > upper_bound)] = np.nan
    differences = np.abs(np.diff(sample, axis=1))
    differences = differences[~np.isnan(differences)]
    # On a background of noise, as in a star field, the outliers are the content.
    if not differences.size or differences.mean() > MAX_NOISE_RATIO * core_range:
        return minimum, maximum
    return lower_bound, upper_bound


def _select_display_range(low: float, high: float, *, is_float: bool) -> tuple[float, float]:
    """Keep zero black and the bit depth's maximum white, unless the contrast would be too low."""
    nominal_low = min(low, 0)
    if is_float:
        nominal_high = high if low < high else max(high, 1)
    else:
        nominal_high = max((1 << int(max(high, 0)).bit_length()) - 1, 255)
    if low == high or high - low >= MIN_RANGE_FRACTION * (nominal_high - nominal_low):
        return nominal_low, nominal_high
    return low, high


def _compute_margin(is_outlier: NDArray[np.bool_]) -> float:
    """Frequent outliers are a background, which the content must contrast with more."""
    fraction = float(is_outlier.mean())
    return MIN_OUTLIER_MARGIN + EXTRA_OUTLIER_MARGIN * fraction if fraction else 0
