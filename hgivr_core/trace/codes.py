"""The enumerated codes that events carry beside their display text."""

from typing import Literal

RunStatus = Literal["completed", "budget_exhausted", "failed"]
DecisionCode = Literal[
    "gather_evidence", "skip_evidence", "answer", "trust_reasoning", "keep_plain_answer"
]
ScoreCode = Literal["logprob", "grade", "claim_support", "disagreement"]
CheckCode = Literal["requested", "mandatory", "low_confidence", "failed_probe"]
NoticeCode = Literal[
    "no_prefill",
    "no_logprobs",
    "contact_sheet",
    "context_overflow",
    "backend_change",
    "invalid_window",
    "tool_unusable",
    "length_limit",
    "repetition",
    "region_fault",
    "tool_fault",
    "invalid_operands",
    "failed_verification",
    "failed_self_evaluation",
]
