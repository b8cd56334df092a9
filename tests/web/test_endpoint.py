import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from hgivr_core.serving.run_service import REMOTE_SLOT_COUNT
from tests.fake_server import get_images
from tests.scripted_model import CHOICES
from tests.web.conftest import (
    create_client,
)


def upload_file(url, path):
    (server_path,) = httpx.post(
        f"{url}/gradio_api/upload", files={"files": path.read_bytes()}
    ).json()
    return {"path": server_path, "meta": {"_type": "gradio.FileData"}}


def test_ask_keeps_released_parameters_and_defaults(public_url):
    api = create_client(public_url).view_api(return_format="dict")
    parameters = api["named_endpoints"]["/ask"]["parameters"]
    assert [(item["parameter_name"], item["parameter_default"]) for item in parameters] == [
        ("media", None),
        ("question", None),
        ("choices", None),
        ("strategy", "hgivr"),
        ("options", None),
        ("context", ""),
        ("model", ""),
        ("detail", "auto"),
        ("seed", 0),
        ("answer_type", "auto"),
    ]


def test_ask_streams_events(public_url, server, photo):
    job = create_client(public_url).submit(handle_file(photo), "Which?", CHOICES, api_name="/ask")
    job.result()
    events = job.outputs()
    assert {"started", "token", "described", "confirmed"} <= {event["kind"] for event in events}
    assert (events[-1]["kind"], events[-1]["answer"]) == ("finished", "dog")


def test_ask_gives_each_concurrent_client_its_result(public_url, server, tmp_path):
    server.chunk_delay_seconds = 0.05
    server.respond = lambda body: f"Answer: {get_images(body)[0].width}"

    def ask_width(width):
        Image.new("RGB", (width, 40)).save(tmp_path / f"{width}.png")
        media = handle_file(tmp_path / f"{width}.png")
        return int(
            create_client(public_url).predict(media, "How many pixels wide?", api_name="/ask")[
                "answer"
            ]
        )

    with ThreadPoolExecutor(8) as executor:
        assert list(executor.map(ask_width, range(40, 48))) == list(range(40, 48))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"model": "openai:costly"}, "offers only"),
        ({"model": "/some/directory"}, "offers only"),
        ({"options": {"max_calls": 1000}}, "at most 200"),
        ({"options": {"max_thinking_tokens": 100_000}}, "max_thinking_tokens of at most"),
        ({"context": "x" * 30_000}, "shorten"),
    ],
)
def test_ask_applies_public_limits(public_url, server, photo, arguments, cause):
    with pytest.raises(AppError, match=cause):
        create_client(public_url).predict(
            handle_file(photo), "Which?", **arguments, api_name="/ask"
        )
    assert not server.bodies


def test_ask_refuses_large_image(public_url, server, large_image):
    with pytest.raises(AppError, match="81 megapixels"):
        create_client(public_url).predict(handle_file(large_image), "What?", api_name="/ask")


def test_ask_does_not_execute_uploaded_strategy_file(public_url, server, photo, tmp_path):
    marker = tmp_path / "executed"
    files = {"files": ("plugin.py", f"open({str(marker)!r}, 'w')".encode())}
    (path,) = httpx.post(f"{public_url}/gradio_api/upload", files=files).json()
    with pytest.raises(AppError, match="strategy"):
        create_client(public_url).predict(
            handle_file(photo), "Why?", strategy=path, api_name="/ask"
        )
    assert not marker.exists()


def test_ask_refuses_path_that_is_not_upload(public_url, server, photo):
    media = {"path": str(photo), "meta": {"_type": "gradio.FileData"}}
    call = httpx.post(
        f"{public_url}/gradio_api/call/ask",
        json={"data": [media, "What?", None, "direct", None, "", "", "low", 0]},
    )
    assert (
        "event: error"
        in httpx.get(f"{public_url}/gradio_api/call/ask/{call.json()['event_id']}").text
    )
    assert httpx.get(f"{public_url}/gradio_api/file={photo}").status_code == 403
    assert not server.bodies


def test_ask_defaults_omitted_http_arguments(public_url, server, photo):
    body = {"data": [upload_file(public_url, photo), "Which?", CHOICES]}
    call = httpx.post(f"{public_url}/gradio_api/call/ask", json=body)
    events = httpx.get(f"{public_url}/gradio_api/call/ask/{call.json()['event_id']}").text
    assert '"answer": "dog"' in events.partition("event: complete")[2]


@pytest.mark.parametrize("content", [b"{", b"[]", b'{"data": 1, "session_hash": []}'])
def test_ask_refuses_malformed_body(public_url, content):
    headers = {"Content-Type": "application/json"}
    response = httpx.post(f"{public_url}/gradio_api/call/ask", content=content, headers=headers)
    assert response.status_code == 422


def test_ask_takes_answer_type_as_last_parameter(public_url, server, photo):
    arguments = [handle_file(photo), "Is it?", None, "direct", None, "", "", "low", 0, "long"]
    job = create_client(public_url).submit(*arguments, api_name="/ask")
    job.result()
    assert job.outputs()[0]["question"]["answer_type"] == "long"


def test_ask_counts_client_by_address_that_proxy_appended(public_url, server, photo):
    may_reply = threading.Event()
    server.respond = lambda body: may_reply.wait(60) and "A"
    body = {"data": [upload_file(public_url, photo), "What?", CHOICES, "direct"]}
    with ExitStack() as stack:
        base_url = f"{public_url}/gradio_api"
        connection = stack.enter_context(httpx.Client(base_url=base_url, timeout=60))
        stack.callback(may_reply.set)
        streams = []
        first_events = []

        def post_call(forwarded_for):
            """Return the status, once an accepted call is admitted and has sent an event."""
            headers = {"X-Forwarded-For": forwarded_for}
            response = connection.post("/call/ask", json=body, headers=headers)
            if response.is_success:
                path = f"/call/ask/{response.json()['event_id']}"
                lines = stack.enter_context(connection.stream("GET", path)).iter_lines()
                first_events.append(next(line for line in lines if line.startswith("data: [")))
                streams.append(lines)
            return response.status_code

        # The proxies of a Space append the client's address, and then their own.
        statuses = [post_call(f"198.51.100.{index}, 192.0.2.1, 10.0.0.1") for index in range(45)]
        assert statuses == [200] * 40 + [503] * 5
        assert f'"position": {40 - REMOTE_SLOT_COUNT}' in first_events[-1]
        assert post_call("192.0.2.2, 10.0.0.1") == 200
        assert '"position": 1}' in first_events[-1]
        assert connection.post("/run/ask", json=body).status_code == 404
        may_reply.set()
        assert all("event: complete" in lines for lines in streams)
        assert len(server.bodies) >= 41
