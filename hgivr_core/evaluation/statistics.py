"""Calibration, and 95% confidence intervals that allow for several questions on one image."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean, variance

from scipy.special import ndtri, stdtrit

from hgivr_core.utils.frozen_model import FrozenModel

UPPER_QUANTILE = 0.975
CALIBRATION_BIN_COUNT = 10

Interval = tuple[float, float]


def compute_accuracy_interval(scores: Sequence[float], clusters: Sequence[Hashable]) -> Interval:
    """Compute Wilson's interval for the mean score, at the effective sample size.

    Args:
        scores: Each question's score, from 0 to 1.
        clusters: Each question's cluster. Scores within a cluster may be correlated.
    """
    mean = fmean(scores)
    effective_size = float(len(set(clusters)))
    if effective_size > 1 and (score_variance := variance(scores)):
        independent_variance = score_variance / len(scores)
        design_effect = _compute_clustered_variance(scores, clusters) / independent_variance
        effective_size = len(scores) / max(design_effect, 1)
    z = float(ndtri(UPPER_QUANTILE))
    center = mean + z * z / (2 * effective_size)
    margin = z * math.sqrt(mean * (1 - mean) / effective_size + (z / (2 * effective_size)) ** 2)
    scale = 1 + z * z / effective_size
    return max((center - margin) / scale, 0), min((center + margin) / scale, 1)


def compute_difference_interval(
    differences: Sequence[float], clusters: Sequence[Hashable]
) -> Interval:
    """Compute the interval for the mean paired difference, with a cluster-robust standard error.

    One gain and one loss are added, after Bonett and Price, so that the interval has a
    positive width even if two strategies agree on every question.

    Args:
        differences: Each question's difference in score, from -1 to 1.
        clusters: Each question's cluster. Differences within a cluster may be correlated.
    """
    adjusted_differences = [*differences, 1, -1]
    adjusted_clusters = [*clusters, object(), object()]
    t = float(stdtrit(len(set(adjusted_clusters)) - 1, UPPER_QUANTILE))
    mean = fmean(adjusted_differences)
    margin = t * math.sqrt(_compute_clustered_variance(adjusted_differences, adjusted_clusters))
    return max(mean - margin, -1), min(mean + margin, 1)


def _compute_clustered_variance(values: Sequence[float], clusters: Sequence[Hashable]) -> float:
    """Return the cluster-robust variance of the mean of `values`."""
    mean = fmean(values)
    residuals: defaultdict[Hashable, float] = defaultdict(float)
    for value, cluster in zip(values, clusters, strict=True):
        residuals[cluster] += value - mean
    cluster_count = len(residuals)
    sum_of_squares = sum(residual * residual for residual in residuals.values())
    return cluster_count / (cluster_count - 1) * sum_of_squares / len(values) ** 2


class CalibrationBin(FrozenModel):
    """The mean confidence and accuracy of the `n` answers in one range of confidence."""

    n: int
    confidence: float
    accuracy: float


class Calibration(FrozenModel):
    """The expected calibration `error` and the `brier` score of `n` answers."""

    n: int
    error: float
    brier: float
    bins: tuple[CalibrationBin, ...]


def compute_calibration(pairs: Sequence[tuple[float, float]]) -> Calibration | None:
    """Compute the calibration of (confidence, score) `pairs` over bins of equal width.

    Returns:
        None if `pairs` is empty.
    """
    if not pairs:
        return None
    pairs_by_bin = defaultdict(list)
    for confidence, score in pairs:
        bin_index = min(int(confidence * CALIBRATION_BIN_COUNT), CALIBRATION_BIN_COUNT - 1)
        pairs_by_bin[bin_index].append((confidence, score))
    bins = tuple(
        CalibrationBin(
            n=len(bin_pairs),
            confidence=fmean(confidence for confidence, _ in bin_pairs),
            accuracy=fmean(score for _, score in bin_pairs),
        )
        for _, bin_pairs in sorted(pairs_by_bin.items())
    )
    return Calibration(
        n=len(pairs),
        error=sum(bin_.n * abs(bin_.confidence - bin_.accuracy) for bin_ in bins) / len(pairs),
        brier=fmean((confidence - score) ** 2 for confidence, score in pairs),
        bins=bins,
    )
