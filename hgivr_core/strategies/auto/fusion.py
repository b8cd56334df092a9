"""Fuses the answers of several evidence sources into one answer with a calibrated confidence."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from hgivr_core.answers.question import ResolvedAnswerType
from hgivr_core.engine import Run
from hgivr_core.engine.moves import compute_log_odds
from hgivr_core.models.evidence_parameters import EvidenceParameters
from hgivr_core.trace.events import AnswerEvent

# The probability that is assumed for an answer whose model gives none.
DEFAULT_PROBABILITY = 0.8
# The number of answers to an open question that are assumed to share the remaining probability.
UNSEEN_ANSWER_COUNT = 3
MIN_PROBABILITY = 1e-4
# A source gives another source's answer at most this fraction of its own answer's probability.
MAX_RIVAL_RATIO = 0.25


@dataclass(frozen=True)
class WeightedAnswer:
    """One source's `answer`, and the `weight` that is its exponent in the product."""

    answer: AnswerEvent
    weight: float

    def estimate_probability(self, text: str | None, key: str | None, rival_count: int) -> float:
        """Estimate this source's probability for a candidate answer.

        Args:
            text: The candidate, or None for any answer that no source gave.
            key: The candidate's key.
            rival_count: The number of answers that share what the source's own answer leaves.
        """
        if self.answer.belief:
            return max(self.answer.belief.get(str(text), 0), MIN_PROBABILITY)
        confidence = self.answer.confidence
        if confidence is None:
            confidence = DEFAULT_PROBABILITY
        if key == self.answer.key:
            return max(confidence, MIN_PROBABILITY)
        probability = (1 - confidence) / rival_count
        if text is not None:
            probability = min(probability, confidence * MAX_RIVAL_RATIO)
        return max(probability, MIN_PROBABILITY * MAX_RIVAL_RATIO)


def fuse_answers(run: Run, weighted_answers: Collection[WeightedAnswer]) -> AnswerEvent | None:
    """Select the answer with the highest weighted product of the sources' probabilities.

    Args:
        run: The current run.
        weighted_answers: One answer for each source. Non-answers are ignored.

    Returns:
        An event that is not recorded yet, or None if no source gave an answer. It has a
        confidence only if every source's answer has one.
    """
    sources = [source for source in weighted_answers if source.answer.text is not None]
    if not sources:
        return None
    answer, probability = _multiply_probabilities(run, sources)
    if any(source.answer.confidence is None for source in sources):
        return answer
    parameters = run.profile.evidence
    log_odds = compute_log_odds(max(probability, parameters.min_fused_probability))
    factor = get_calibration_factor(parameters, run.analysis.answer_type)
    return answer.replace(
        confidence=round(compute_sigmoid(factor * log_odds), 4),
        confidence_source="combined evidence",
    )


def get_calibration_factor(
    parameters: EvidenceParameters, answer_type: ResolvedAnswerType
) -> float:
    """Return the factor in `parameters` that scales the log-odds of an answer of `answer_type`."""
    factors = {"choice": parameters.choice_calibration, "yes-no": parameters.yes_no_calibration}
    return factors.get(answer_type, parameters.open_calibration)


def compute_sigmoid(log_odds: float) -> float:
    """Return the probability that has `log_odds`."""
    return 1 / (1 + math.exp(-log_odds))


def _multiply_probabilities(
    run: Run, sources: Collection[WeightedAnswer]
) -> tuple[AnswerEvent, float]:
    """Return the answer with the highest weighted product, and its normalized probability."""
    options = ("yes", "no") if run.analysis.answer_type == "yes-no" else run.question.choices
    texts_by_key = {run.question.get_answer_key(option): option for option in options}
    texts_by_key |= {str(source.answer.key): str(source.answer.text) for source in sources}
    rival_count = max(len(options) - 1, 1) if options else UNSEEN_ANSWER_COUNT

    def compute_product(text: str | None, key: str | None) -> float:
        return math.prod(
            source.estimate_probability(text, key, rival_count) ** source.weight
            for source in sources
        )

    products = {key: compute_product(text, key) for key, text in texts_by_key.items()}
    total, belief = sum(products.values()), {}
    if options:
        belief = {texts_by_key[key]: round(product / total, 4) for key, product in products.items()}
    else:
        total += UNSEEN_ANSWER_COUNT * compute_product(None, None)
    best_key = max(products, key=products.__getitem__)
    answer = AnswerEvent(text=texts_by_key[best_key], key=best_key, rule="weighed", belief=belief)
    return answer, products[best_key] / total
