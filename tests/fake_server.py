"""A loopback server that implements OpenAI's and Ollama's chat APIs with scripted responses."""

import base64
import io
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


class HttpError(Exception):
    """Makes the server send an HTTP error response."""

    def __init__(self, status, body, headers=None):
        self.status = status
        self.body = body
        self.headers = headers or {}


def get_prompt(body):
    """Return the last text of the last user message in a request `body`."""
    content = [message for message in body["messages"] if message["role"] == "user"][-1]["content"]
    return content if isinstance(content, str) else content[-1]["text"]


def get_images(body):
    """Return the decoded images of all messages in a request `body`."""
    encoded_images = []
    for message in body["messages"]:
        encoded_images += message.get("images", [])
        if isinstance(message["content"], list):
            urls = [part["image_url"]["url"] for part in message["content"] if "image_url" in part]
            encoded_images += [url.partition(",")[2] for url in urls]
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in encoded_images]


def make_openai_chunk(text=None, finish=None, **fields):
    """Return an OpenAI chunk with the content `text` and any other `fields` of a choice."""
    return {
        "choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish, **fields}]
    }


def make_usage_chunk(input_tokens, output_tokens):
    usage = {"prompt_tokens": input_tokens, "completion_tokens": output_tokens}
    return {"choices": [], "usage": usage}


def make_text_chunks(text):
    """Return a complete OpenAI stream with one chunk for each word of `text`."""
    words = text.split(" ")
    text_deltas = [words[0], *(f" {word}" for word in words[1:])]
    return [
        *map(make_openai_chunk, text_deltas),
        make_openai_chunk(finish="stop"),
        make_usage_chunk(10, len(words)),
    ]


class FakeServer:
    """`reply(body)` returns a text or an iterable of chunks, or raises a Refusal.

    A chunk of type bytes is written unchanged. `before_metadata()` runs before a model list or a
    model description is sent, and may block or raise a Refusal.
    """

    def __init__(self):
        self.reset()
        self._server = _HttpServer(("127.0.0.1", 0), _RequestHandler)
        self._server.fake = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.respond = lambda body: "The answer is B."
        self.before_metadata = lambda: None
        self.owner = "someone"
        self.chunk_delay_seconds = 0
        self.ollama_models = {}
        self.bodies = []
        self.authorization_headers = []
        self.headers = {}
        self.connections = []
        self.disconnected = threading.Event()

    def set_responses(self, *responses):
        """Send `responses` in order, and then repeat the last one."""
        queue = list(responses)
        self.respond = lambda body: queue.pop(0) if len(queue) > 1 else queue[0]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _HttpServer(ThreadingHTTPServer):
    request_queue_size = 128


class _RequestHandler(BaseHTTPRequestHandler):
    @property
    def fake(self):
        return self.server.fake

    def log_message(self, *args):
        pass

    def do_GET(self):
        if self.path == "/api/tags":
            models = [{"model": name} for name in self.fake.ollama_models]
            self._send_metadata(200, {"models": models})
        else:
            self._send_metadata(200, {"data": [{"id": "stand-in", "owned_by": self.fake.owner}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            description = self.fake.ollama_models.get(body["model"])
            self._send_metadata(200 if description else 404, description or {"error": "not found"})
            return
        self.fake.connections.append(self.connection)
        self.fake.bodies.append(body)
        self.fake.headers = dict(self.headers)
        self.fake.authorization_headers.append(self.headers.get("Authorization"))
        try:
            response = self.fake.respond(body)
        except HttpError as error:
            self._send_json(error.status, error.body, error.headers)
            return
        is_ollama = self.path == "/api/chat"
        if isinstance(response, str) and is_ollama:
            message = {"role": "assistant", "content": response}
            response = [{"message": message, "done": True, "eval_count": 2}]
        elif isinstance(response, str):
            response = make_text_chunks(response)
        self._send_stream(response, "{}\n" if is_ollama else "data: {}\n\n")

    def _send_stream(self, chunks, line_format):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            for data in chunks:
                time.sleep(self.fake.chunk_delay_seconds)
                is_raw = isinstance(data, bytes)
                self.wfile.write(data if is_raw else line_format.format(json.dumps(data)).encode())
        except OSError:
            self.fake.disconnected.set()

    def _send_metadata(self, status, body):
        try:
            self.fake.before_metadata()
        except HttpError as error:
            status, body = error.status, error.body
        with suppress(OSError):
            self._send_json(status, body)

    def _send_json(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())
