"""Limits and sampling parameters for requests to a server."""

import math
import os

from hgivr_core.errors import InputError
from hgivr_core.models.profile import ModelProfile

TIMEOUT_VARIABLE = "HGIVR_TIMEOUT"
DEFAULT_TIMEOUT_SECONDS = 300.0
MAX_REQUESTS_VARIABLE = "HGIVR_MAX_REQUESTS"
DEFAULT_MAX_REQUESTS = 32
CONNECT_TIMEOUT_SECONDS = 5.0
METADATA_TIMEOUT_SECONDS = 10.0


def get_sampling_parameters(profile: ModelProfile) -> dict[str, float]:
    """Return the request fields that reproduce the local sampler's distribution for `profile`.

    A server fills an omitted field from the model's generation config, where `top_k: 1` makes
    all samples identical.
    """
    return {
        "top_p": 1.0,
        "top_k": profile.sampling.top_k,
        "min_p": 0.0,
        "frequency_penalty": 0.0,
        "presence_penalty": 0.0,
    }


def get_timeout_seconds() -> float:
    """Return how long a model call may go without a generated token."""
    return _read_positive_number(TIMEOUT_VARIABLE, DEFAULT_TIMEOUT_SECONDS)


def get_metadata_timeout_seconds() -> float:
    """Return the total time allowed for a request that lists or describes models."""
    return min(METADATA_TIMEOUT_SECONDS, get_timeout_seconds())


def get_max_requests() -> int:
    """Return how many requests one model may have in flight."""
    return math.ceil(_read_positive_number(MAX_REQUESTS_VARIABLE, DEFAULT_MAX_REQUESTS))


def _read_positive_number(variable: str, default: float) -> float:
    text = os.environ.get(variable, "").strip()
    try:
        value = float(text or default)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError(f"Invalid {variable}={text}; set a positive number, such as {default:g}.")
    return value
