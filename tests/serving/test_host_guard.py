import pytest
from starlette.datastructures import Headers

from hgivr_core.serving.host_guard import find_refusal_cause


def check_headers(headers):
    return find_refusal_cause(Headers({"host": "127.0.0.1:7860"} | headers), ["lab.example"])


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "LOCALHOST:9000", "origin": "http://localhost:9000"},
        {"host": "[::1]:7860", "origin": "http://[::1]:7860"},
        {"origin": "http://localhost:7860"},
        {"host": "lab.example", "origin": "https://lab.example", "x-forwarded-for": "192.0.2.1"},
        {"x-forwarded-host": "lab.example:8443", "origin": "https://lab.example:8443"},
        {"forwarded": 'for=192.0.2.1;host="lab.example"'},
    ],
)
def test_host_guard_accepts_loopback_and_allowed_names(headers):
    assert check_headers(headers) is None


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "localhost.other.example"},
        {"host": "127.0.0.1.other.example:7860"},
        {"host": "sub.lab.example"},
        {"host": "other.example@localhost"},
        {"host": "[::1"},
        {"host": ""},
        {"origin": "https://other.example"},
        {"origin": "http://localhost:3000"},
        {"origin": "null"},
        {"x-forwarded-for": "127.0.0.1"},
        {"x-forwarded-proto": "https"},
        {"x-forwarded-host": "lab.example, other.example"},
        {"host": "other.example", "x-forwarded-host": "lab.example"},
        {"forwarded": "for=192.0.2.1"},
        {"via": "1.1 proxy"},
        {"x-real-ip": "192.0.2.1"},
        {"cf-connecting-ip": "192.0.2.1"},
    ],
)
def test_host_guard_refuses_foreign_and_forwarded_requests(headers):
    assert check_headers(headers)
