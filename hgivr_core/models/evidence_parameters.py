"""How strategies and verifiers interpret a model's probabilities."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class EvidenceParameters:
    """Thresholds, weights and costs that depend on the model.

    The defaults take a model's probabilities as calibrated, and are fitted to no model.

    Attributes:
        choice_calibration: The factor on the log-odds of a fused multiple-choice answer.
        yes_no_calibration: The same factor for a yes/no answer.
        open_calibration: The same factor for any other answer.
        min_fused_probability: The floor of a fused answer's probability before calibration.
        confidence_threshold: The fused confidence at which `auto` stops collecting evidence.
        detector_weight: The fusion weight of the detector. An answer from the whole image has 1.
        close_up_weight: The fusion weight of an answer from a crop of the detector's box.
        computation_weight: The fusion weight of an answer computed from printed values.
        search_weight: The fusion weight of an answer from the crop that a visual search found.
        medium_detail_cost: The cost of one image at medium detail, in low-detail images.
        high_detail_cost: The cost of one image at high detail, in low-detail images.
        search_threshold: The presence probability at which `auto` counts an object as found.
        search_depth_penalty: The log-odds subtracted from a crop's priority for each level.
        claim_refuted_below: A claim with a lower probe probability fails verification.
        claim_supported_above: A claim with a higher probe probability passes verification.
        claim_doubtful_below: A claim with a lower probe probability triggers a check.
        correction_margin: How far a new caption's probability must exceed a claim's to refute it.
        step_doubtful_logprob: A step with a lower mean token log-probability triggers a check.
        answer_doubtful_below: An answer with a lower confidence is treated as doubtful.
        min_anchor_confidence: A direct answer with a lower confidence never overrides reasoning.
        is_misled_by_descriptions: Whether its own descriptions lower the model's accuracy, so that
            `hgivr` anchors its answer by default.
        critic_control_margin: The log-odds by which a claim must exceed a false control claim.
        critic_rival_margin: The log-odds within which two answers count as tied for the critic.
        critic_certain_above: The critic's probability at which no comparison is needed.
    """

    choice_calibration: float = 1.0
    yes_no_calibration: float = 1.0
    open_calibration: float = 1.0
    min_fused_probability: float = 0.0
    confidence_threshold: float = 0.9

    detector_weight: float = 1.0
    close_up_weight: float = 1.0
    # These two sources run even after a confident answer, so they must be able to outweigh it.
    computation_weight: float = 2.0
    search_weight: float = 2.0

    # Proportional to the pixel count: each detail level doubles the longest side.
    medium_detail_cost: int = 4
    high_detail_cost: int = 16

    search_threshold: float = 0.8
    search_depth_penalty: float = 1.0

    claim_refuted_below: float = 0.25
    claim_supported_above: float = 0.75
    claim_doubtful_below: float = 0.5
    correction_margin: float = 0.2
    step_doubtful_logprob: float = math.log(0.5)
    answer_doubtful_below: float = 0.5
    min_anchor_confidence: float = 0.5
    is_misled_by_descriptions: bool = False

    critic_control_margin: float = math.log(2)
    critic_rival_margin: float = math.log(2)
    critic_certain_above: float = 0.9


SMOLVLM_EVIDENCE = EvidenceParameters(
    # `python -m benchmarks.calibration` fits these three factors.
    choice_calibration=0.39,
    yes_no_calibration=0.86,
    open_calibration=0.47,
    # This model's improbable open answers are often close enough to be scored as correct.
    min_fused_probability=0.15,
    confidence_threshold=0.85,
    detector_weight=1.2,
    close_up_weight=0.6,
    medium_detail_cost=5,
    high_detail_cost=15,
    claim_supported_above=0.6,
    step_doubtful_logprob=-1.3,
    min_anchor_confidence=0.2,
    is_misled_by_descriptions=True,
    critic_control_margin=0.7,
    critic_rival_margin=0.7,
)
