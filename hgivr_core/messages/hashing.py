"""The hash that identifies a request in a trace or a response cache."""

import hashlib
import json

from pydantic import JsonValue

HASH_VERSION = 2
"""Increase it when a projection changes, so that no cache returns another request's response."""


def hash_projection(projection: JsonValue) -> str:
    """Return 16 hexadecimal digits for the JSON values that determine a response."""
    serialized = json.dumps([HASH_VERSION, projection], sort_keys=True)
    return hashlib.sha256(serialized.encode()).hexdigest()[:16]
