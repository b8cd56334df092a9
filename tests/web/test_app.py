"""The server's guards, its configuration and its start-up."""

import io

import httpx
import pytest

from tests.web.conftest import (
    create_client,
    start_app,
    wait_until,
)


@pytest.mark.parametrize(
    "route",
    [
        "GET /",
        "GET /config",
        "GET /theme.css",
        "GET /gradio_api/file=x",
        "GET /gradio_api/heartbeat/x",
        "POST /gradio_api/upload",
        "POST /gradio_api/queue/join",
        "POST /gradio_api/component_server",
    ],
)
def test_private_site_guards_every_route(private_url, route):
    method, path = route.split()
    for name in ("Host", "Origin", "X-Forwarded-For"):
        response = httpx.request(method, private_url + path, headers={name: "other.example"})
        assert response.status_code == 403
        assert "--public" in response.text
        assert "--allow-host" in response.text


def test_allowed_and_public_sites_work_behind_proxy(private_url, public_url):
    for url, name in ((private_url, "lab.example"), (public_url, "any.example")):
        headers = {"Host": name, "Origin": f"https://{name}", "X-Forwarded-For": "192.0.2.1"}
        assert httpx.get(f"{url}/config", headers=headers).status_code == 200


def test_public_site_refuses_large_request_body(public_url):
    body = io.BytesIO(bytes(65 * 2**20))
    assert httpx.post(f"{public_url}/gradio_api/queue/join", content=body).status_code == 413


def test_config_disables_history_and_analytics(public_url, server):
    config = httpx.get(f"{public_url}/config").json()
    assert (config["analytics_enabled"], config["run_history"]) == (False, False)
    assert config["max_file_size"] == 200 * 2**20
    assert server.url not in str(config)


def test_login_guards_config_and_endpoint(tmp_path, server):
    variables = {"HGIVR_MODELS": "openai:x", "HGIVR_BASE_URL": server.url}
    with start_app(tmp_path, HGIVR_LOGIN="teacher:chalk", **variables) as url:
        assert httpx.get(f"{url}/config").status_code == 401
        assert httpx.post(f"{url}/gradio_api/call/ask", json={"data": []}).status_code == 401
        api = create_client(url, auth=("teacher", "chalk")).view_api(return_format="dict")
        assert list(api["named_endpoints"]) == ["/ask"]


def test_serve_logs_unknown_model_before_any_run(private_url, private_directory):
    log = private_directory / "log"
    wait_until(lambda: "no such model cannot be loaded" in log.read_text())
