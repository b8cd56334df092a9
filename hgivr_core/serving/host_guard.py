"""Keeps a private site from serving other hosts.

A loopback socket is not access control: any web page can reach it by DNS rebinding or with a
cross-origin request, and a tunnel forwards the whole internet to it.
"""

import re
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hgivr_core.errors import InputError

_PROXY_HEADER = re.compile(r"(x-)?forwarded(-.+)?|via|x-real-ip|(cf-connecting|true-client)-ip")
_FORWARDED_HOST = re.compile(r'\bhost="?([^";,\s]+)', re.IGNORECASE)
_REFUSAL_MESSAGE = (
    "This H-GIVR site is private and refuses {cause}. To serve other people under a public "
    "site's limits, restart it with --public. To give a host name that only you can reach "
    "full rights, restart it with --allow-host NAME.\n"
)


def parse_allowed_host(value: str) -> str:
    """Return the lower-case host name of `value`, which may have a scheme and a port.

    Raises:
        InputError: `value` holds no host name, or is a wildcard.
    """
    name, _ = _split_address(value.strip())
    if not re.fullmatch(r"[\w.:-]+", name):
        raise InputError(f"Invalid allowed host {value!r}; give one name, such as lab.example.org.")
    return name


def find_refusal_cause(headers: Headers, allowed_hosts: Collection[str]) -> str | None:
    """Check a request to a private site.

    Args:
        headers: The request's headers.
        allowed_hosts: Parsed host names that are accepted besides loopback, also through a proxy.

    Returns:
        A phrase that names the offending header, or None if the request is accepted.
    """
    hosts = [
        *(headers.getlist("host") or [""]),
        *(host for value in headers.getlist("x-forwarded-host") for host in value.split(",")),
        *_FORWARDED_HOST.findall(",".join(headers.getlist("forwarded"))),
    ]
    addresses = [_split_address(host.strip()) for host in hosts]
    for host, (name, _) in zip(hosts, addresses, strict=True):
        if name not in allowed_hosts and not _is_loopback(name):
            return f"requests for the host {host.strip()!r}"
    proxy_header = next(filter(_PROXY_HEADER.fullmatch, headers), None)
    if proxy_header and not any(name in allowed_hosts for name, _ in addresses):
        return f"forwarded requests (this one has the header {proxy_header})"
    for origin in headers.getlist("origin"):
        name, port = _split_address(origin)
        # Another port on loopback is another program's page.
        is_same_site = _is_loopback(name) and port in {port for _, port in addresses}
        if not is_same_site and name not in allowed_hosts:
            return f"requests from the origin {origin!r}"
    return None


class HostGuardMiddleware:
    """Answers 403 on every route to a request that `find_refusal_cause` refuses.

    Args:
        app: The application to guard.
        allowed_hosts: Parsed host names that are accepted besides loopback.
    """

    def __init__(self, app: ASGIApp, allowed_hosts: Collection[str]) -> None:
        self._app = app
        self._allowed_hosts = allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_request = scope["type"] != "lifespan"
        if is_request and (cause := find_refusal_cause(Headers(scope=scope), self._allowed_hosts)):
            headers = {"X-Content-Type-Options": "nosniff"}
            response = PlainTextResponse(_REFUSAL_MESSAGE.format(cause=cause), 403, headers)
            await response(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _split_address(address: str) -> tuple[str, int | None]:
    """Return the host name and port of an origin or a Host value; no name if it is malformed."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        name = "" if "@" in parts.netloc else parts.hostname or ""
        return name.removesuffix("."), parts.port
    except ValueError:
        return "", None


def _is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
