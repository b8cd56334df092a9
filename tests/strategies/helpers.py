"""Scripted models and constants that the tests of several strategies share."""

from hgivr_core.models.names import DEFAULT_CPU_MODEL
from tests.scripted_model import (
    ScriptedModel,
    scored,
)

UNCERTAIN_CAT = scored(0.4, 0.35, 0.25)
CONFIDENT_DOG = scored(0.001, 0.998, 0.001)


class SmolVlmScriptedModel(ScriptedModel):
    """Its name selects the profile of SmolVLM-500M."""

    name = DEFAULT_CPU_MODEL


def create_chain_model(*letters):
    """Return a model whose chains state these answers, in order."""
    return ScriptedModel(reason=[f"Answer: {letter}" for letter in letters], answer="None")
