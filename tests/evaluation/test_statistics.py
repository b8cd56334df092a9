import random

import pytest

from hgivr_core.evaluation.statistics import (
    compute_accuracy_interval,
    compute_calibration,
    compute_difference_interval,
)


def test_accuracy_interval_equals_wilson_for_independent_scores():
    scores = [1] * 81 + [0] * 182  # Newcombe's worked example.
    assert compute_accuracy_interval(scores, range(263)) == pytest.approx(
        (0.2553, 0.3662), abs=1e-4
    )


def test_accuracy_interval_ignores_repeats_within_cluster():
    scores = [1] * 12 + [0] * 8
    repeated = compute_accuracy_interval(scores * 10, list(range(20)) * 10)
    assert repeated == pytest.approx(compute_accuracy_interval(scores, range(20)), abs=0.01)


def test_difference_interval_is_wide_for_few_equal_scores():
    low, high = compute_difference_interval([0] * 10, range(10))
    assert low < -0.2 < 0.2 < high


def test_difference_interval_covers_true_mean_of_clustered_data():
    rng = random.Random(0)
    trial_count = 400
    true_mean = (0.3 - 0.1) * 0.8
    clustered_hits = unclustered_hits = 0
    for _ in range(trial_count):
        effects = rng.choices([1, -1, 0], [0.3, 0.1, 0.6], k=30)
        differences = [effect if rng.random() < 0.8 else 0 for effect in effects for _ in range(5)]
        low, high = compute_difference_interval(differences, [index // 5 for index in range(150)])
        clustered_hits += low <= true_mean <= high
        low, high = compute_difference_interval(differences, range(150))
        unclustered_hits += low <= true_mean <= high
    assert unclustered_hits / trial_count < 0.85
    assert 0.92 < clustered_hits / trial_count < 0.99


def test_calibration_computes_error_and_brier_score():
    result = compute_calibration([(1.0, 1), (0.9, 0), (0.2, 0), (0.2, 0)])
    assert (result.error, result.brier) == pytest.approx((0.325, 0.2225))
