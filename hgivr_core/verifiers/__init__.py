"""Verifiers pass or fail a reasoning step or an answer, or abstain."""

from hgivr_core.verifiers.base import Step, Verifier
from hgivr_core.verifiers.critic import CriticVerifier
from hgivr_core.verifiers.cross_modal import CrossModalVerifier
from hgivr_core.verifiers.ensemble import VerifierEnsemble
from hgivr_core.verifiers.grader import GraderVerifier
from hgivr_core.verifiers.rules import RuleVerifier
from hgivr_core.verifiers.tool import ToolVerifier

__all__ = [
    "CriticVerifier",
    "CrossModalVerifier",
    "GraderVerifier",
    "RuleVerifier",
    "Step",
    "ToolVerifier",
    "Verifier",
    "VerifierEnsemble",
]
