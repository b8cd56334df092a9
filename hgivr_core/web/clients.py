"""Identifies the client of a request, for the run service's queue."""

import os
from typing import Any

from hgivr_core.serving.fair_queue import Client

SPACES_PROXY_NETWORKS = "127.0.0.1,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"


def trust_spaces_proxies() -> None:
    """Have uvicorn take the client address from the proxies of a Space, on its private network.

    Uvicorn reads X-Forwarded-For from the right and stops at the first untrusted address, so
    entries that the client wrote itself are never used. By default it trusts only loopback.
    """
    os.environ.setdefault("FORWARDED_ALLOW_IPS", SPACES_PROXY_NETWORKS)


def identify_client(request: Any) -> Client:
    """Return the client of a Gradio `request`, or of a Starlette one, which has no session."""
    host = request.client.host if request.client else ""
    return Client.from_host(host, getattr(request, "session_hash", None))
