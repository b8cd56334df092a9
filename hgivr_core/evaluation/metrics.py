"""The benchmarks' metrics, each of which scores an answer from 0 to 1."""

import re
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from hgivr_core.answers import normalize_text, parse_answer
from hgivr_core.answers.numbers import Quantity, find_numbers, format_number, parse_quantity
from hgivr_core.datasets.sample import Metric, Sample

RELAXED_TOLERANCE = Decimal("0.05")
DEFAULT_PRECISION = 2
ANLS_THRESHOLD = 0.5
FULL_CREDIT_VOTES = 3
# Where correct answers are counted, this is the lowest partial score that counts.
MIN_CORRECT_SCORE = 0.5

type Comparison = Callable[[Sample, str, str], float]
"""Scores an answer against one known answer."""


def score_answer(sample: Sample, answer: str | None, metric: Metric | None = None) -> float:
    """Score an answer against the known answers of a sample.

    Args:
        sample: The question and its known answers.
        answer: The extracted answer, or None if the response held none.
        metric: The metric for an open question; by default the sample's.

    Returns:
        A score from 0 to 1. A choice scores 0 or 1 under every metric.
    """
    if sample.question.choices:
        return float(answer in sample.answers)
    compare, aggregate = METRICS[metric or sample.metric]

    def score_reference(reference: str) -> float:
        # `answer` is the extractor's output, so `reference` is extracted too.
        if answer == parse_answer(reference, sample.question).text:
            return 1.0
        return 0.0 if answer is None else compare(sample, answer, reference)

    # Annotators often give the same answer, which is then extracted only once.
    scores = {reference: score_reference(reference) for reference in set(sample.answers)}
    return float(aggregate([scores[reference] for reference in sample.answers]))


def _compare_exactly(sample: Sample, answer: str, reference: str) -> bool:
    actual, expected = parse_quantity(answer), parse_quantity(reference)
    if actual and expected:
        return format_number(expected.value) in map(
            format_number, _get_comparable_values(actual, expected)
        )
    return sample.question.get_answer_key(answer) == sample.question.get_answer_key(reference)


def _compare_numerically(
    is_close: Callable[[Sample, Decimal, Decimal], bool],
    sample: Sample,
    answer: str,
    reference: str,
) -> bool:
    """If `reference` is a number, compare it with the only number in `answer`."""
    actual, expected = parse_quantity(answer), parse_quantity(reference)
    if actual is None and len(numbers := find_numbers(answer)) == 1:
        actual = parse_quantity(numbers[0].text)
    if not (actual and expected):
        return _compare_exactly(sample, answer, reference)
    values = _get_comparable_values(actual, expected)
    return any(is_close(sample, value, expected.value) for value in values)


def _get_comparable_values(actual: Quantity, expected: Quantity) -> list[Decimal]:
    """`expected` may omit the unit or scale word of `actual`, but must not contradict them."""
    if actual.unit and expected.unit and actual.unit != expected.unit:
        return []
    return [actual.value, actual.value / actual.scale] if expected.scale == 1 else [actual.value]


def _is_within_tolerance(_: Sample, actual: Decimal, expected: Decimal) -> bool:
    return abs(actual - expected) <= RELAXED_TOLERANCE * abs(expected)


def _is_equal_when_rounded(sample: Sample, actual: Decimal, expected: Decimal) -> bool:
    # Decimal keeps trailing zeros, so "1.20" has two decimals.
    written_decimals = max(-int(expected.as_tuple().exponent), 0)
    decimals = (
        (written_decimals or DEFAULT_PRECISION) if sample.precision is None else sample.precision
    )
    round_half_up = Context(rounding=ROUND_HALF_UP).to_integral_value
    return round_half_up(actual.scaleb(decimals)) == round_half_up(expected.scaleb(decimals))


def _compute_similarity(_: Sample, answer: str, reference: str) -> float:
    distance = Levenshtein.normalized_distance(
        *(" ".join(text.lower().split()) for text in (answer, reference))
    )
    return 1 - distance if distance < ANLS_THRESHOLD else 0.0


def _compare_words(_: Sample, answer: str, reference: str) -> bool:
    def split_words(text: str) -> list[str]:
        words = re.split(r"[\s-]+", normalize_text(text.replace("'", "")))
        return ["0" if word == "none" else word for word in words if word not in {"a", "an", "the"}]

    return (split_words(answer) or answer) == (split_words(reference) or reference)


def _aggregate_vqa(votes: Sequence[float]) -> float:
    """Average the score over all subsets of `votes` that omit one annotator."""
    if len(votes) <= FULL_CREDIT_VOTES:
        return max(votes)
    return fmean(min((sum(votes) - vote) / FULL_CREDIT_VOTES, 1) for vote in votes)


def _aggregate_aokvqa(votes: Sequence[float]) -> float:
    if len(votes) <= FULL_CREDIT_VOTES:
        return max(votes)
    return min(sum(votes) / FULL_CREDIT_VOTES, 1)


METRICS: dict[Metric, tuple[Comparison, Callable[[Sequence[float]], float]]] = {
    "accuracy": (_compare_exactly, max),
    "relaxed": (partial(_compare_numerically, _is_within_tolerance), max),
    "rounded": (partial(_compare_numerically, _is_equal_when_rounded), max),
    "anls": (_compute_similarity, max),
    "vqa": (_compare_words, _aggregate_vqa),
    "aokvqa": (_compare_words, _aggregate_aokvqa),
}
