"""Failed responses, unusual chunks, request parameters and the reported model name."""

import json

import pytest

from hgivr_core import InputError, ModelError
from hgivr_core.errors import ContextLengthError
from hgivr_core.evaluation import evaluate
from hgivr_core.models.base import ModelSession
from hgivr_core.models.remote.ollama import _resolve_url
from tests.evaluation.conftest import write_pet_dataset
from tests.fake_server import get_prompt, make_openai_chunk, make_usage_chunk
from tests.models.remote.conftest import BACKENDS, get_response, make_chunk, reject_with

DONE = b"data: [DONE]\n\n"


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("finish", ["abort", "error", "content_filter", "SAFETY", "unload"])
def test_generate_fails_on_abnormal_finish_reason(server, connect, backend, finish):
    server.set_responses([make_chunk(backend, "B", finish), make_chunk(backend, "", "stop")])
    with pytest.raises(ModelError, match=f"finish reason '{finish}'"):
        get_response(connect(backend))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("text", ["", " \n", None])
def test_generate_fails_on_empty_response(server, connect, backend, text):
    server.set_responses([make_chunk(backend, text, "stop")])
    with pytest.raises(ModelError, match="empty response"):
        get_response(connect(backend))


def test_generate_accepts_empty_continuation_but_not_empty_answer(server, connect):
    model = connect("vllm")
    server.set_responses([make_openai_chunk("", "stop")])
    assert get_response(model, purpose="step", prefill="Step 1: A dog.\nStep 2:").content == ""
    with pytest.raises(ModelError, match="empty response"):
        get_response(model, lead="Answer:", options=("A", "B"))
    server.set_responses([make_openai_chunk(" Answer: B", "stop")])
    assert get_response(model, purpose="reason", stop=("Answer:",)).content == " "


def test_evaluate_retries_aborted_response_on_resume(server, connect, tmp_path):
    dataset, model = write_pet_dataset(tmp_path), connect()
    server.respond = lambda body: [
        make_openai_chunk("B", "abort" if "pet 1" in get_prompt(body) else "stop")
    ]
    for expected_failures, expected_request_count in ((1, 4), (0, 5)):
        report = evaluate(dataset, tmp_path / "out", model=model, strategies=["direct"])
        assert report.strategies["direct"].failed == expected_failures
        assert len(server.bodies) == expected_request_count
        server.set_responses("B")


WHOLE_COMPLETION = {"choices": [{"message": {"content": "a dog"}, "finish_reason": "stop"}]}
READABLE_STREAMS = {
    "parts": [make_openai_chunk([{"type": "text", "text": "a "}, None, "dog"], "stop")],
    "thinking part": [
        make_openai_chunk([{"type": "thinking", "thinking": [{"type": "text", "text": "a cat?"}]}]),
        make_openai_chunk("a dog", "stop"),
    ],
    "nulls": [None, {}, [], {"choices": None}, {"choices": [None]}, {"choices": [{"delta": None}]}],
    "invalid metadata": [
        {"usage": "many", "model": 7, "choices": [{"delta": {}, "logprobs": {"content": [{}]}}]}
    ],
    "array": [[make_openai_chunk("a "), make_openai_chunk("dog", "stop")]],
    "no finish reason": [make_openai_chunk("a dog"), DONE],
    "comments": [b": ping\r\n\r\nevent: message\r\nid: 1\r\n"],
    "multi-line event": [b'data: {"choices":\ndata: [{"delta": {}}]}\n\n'],
    "not streamed": [json.dumps(WHOLE_COMPLETION, indent=2).encode()],
}


@pytest.mark.parametrize("chunks", READABLE_STREAMS.values(), ids=READABLE_STREAMS)
def test_openai_reads_unusual_chunks(server, connect, chunks):
    server.set_responses(
        chunks if "dog" in str(chunks) else [*chunks, make_openai_chunk("a dog", "stop")]
    )
    assert get_response(connect()).content == "a dog"


@pytest.mark.parametrize("backend", BACKENDS)
def test_generate_keeps_unicode_line_separator(server, connect, backend):
    line = json.dumps(make_chunk(backend, "a\u2028b", "stop"), ensure_ascii=False)
    prefix = "data: " if backend == "openai" else ""
    server.set_responses([f"{prefix}{line}\n\n".encode()])
    assert get_response(connect(backend)).content == "a\u2028b"


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "invalid_chunk",
    [
        42,
        "text",
        b"<html>\n<h1>Gateway</h1>\n",
        b'{"choices": [\n',
        b"\xff\xfe\n",
        b'error: {"message": "slot\\nlost"}\n\n',
        {"choices": "x", "message": "x"},
        {"choices": [{"delta": {"content": 5}}], "message": {"content": 5}},
        {"choices": [{"delta": {"content": "\ud83d"}}], "message": {"content": "\ud83d"}},
        {"error": "runner\ndied"},
        {"object": "error", "message": "engine died"},
        [{"error": {"code": 500}}],
    ],
    ids=repr,
)
def test_generate_reports_invalid_chunk_in_one_line(server, connect, backend, invalid_chunk):
    server.set_responses(
        [make_chunk(backend, "a"), invalid_chunk, make_chunk(backend, " dog", "stop")]
    )
    with pytest.raises(ModelError, match=r"\A[^\n]{20,400}\.\Z"):
        get_response(connect(backend))


def test_generate_cuts_off_server_that_ignores_token_limit(server, connect):
    server.respond = lambda body: iter(lambda: make_openai_chunk("word " * 20), None)
    assert get_response(connect(), max_thinking_tokens=0).finish == "length"


@pytest.mark.parametrize(
    ("kind", "penalty_field"),
    [
        ("vllm", "repetition_penalty"),
        ("vllm-frontend-rs", "repetition_penalty"),
        ("sglang", "repetition_penalty"),
        ("llamacpp", "repeat_penalty"),
        ("ollama", "repeat_penalty"),
    ],
)
def test_self_hosted_server_gets_explicit_sampling_parameters(server, connect, kind, penalty_field):
    model = connect(kind)
    get_response(model, temperature=0.7)
    fields = server.bodies[0].get("options", server.bodies[0])
    expected = {"top_k": 50, "top_p": 1, "min_p": 0, "presence_penalty": 0, penalty_field: 1}
    assert expected.items() <= fields.items()
    assert (model.abilities.logprobs, model.abilities.prefill) == (True, kind != "ollama")


def test_openai_keeps_temperature_when_it_conflicts_with_top_p(server, connect):
    reject = reject_with(400, "`temperature` and `top_p` cannot both be specified.")
    server.respond = lambda body: reject() if "top_p" in body else "B"
    get_response(connect(), temperature=0.7)
    assert server.bodies[-1]["temperature"] == 0.7


@pytest.mark.parametrize(
    "message",
    [
        "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens).",
        "Input tokens exceed the configured limit of 272000 tokens.",
        "'max_tokens' or 'max_completion_tokens' is too large: the maximum context length is 64.",
    ],
)
def test_openai_recognizes_context_overflow(server, connect, message):
    server.respond = reject_with(400, message)
    with pytest.raises(ContextLengthError):
        get_response(connect("sglang"))
    assert len(server.bodies) == 1


def test_openai_does_not_identify_server_that_is_starting(server, connect):
    server.before_metadata = reject_with(503, "Loading model")
    with pytest.raises(ModelError, match="Loading model"):
        connect("llamacpp")
    server.before_metadata = reject_with(404, "Not found")
    assert not connect("llamacpp").abilities.prefill


def test_check_name_rejects_name_that_vllm_does_not_list(connect):
    connect("vllm").check_name()
    connect("llamacpp", "typo").check_name()
    with pytest.raises(InputError, match="no model typo; choose from stand-in"):
        connect("vllm", "typo").check_name()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "placeholder", ["<image>", "<|image_pad|>", "<start_of_image>", "<__media__>", "[img-0]"]
)
def test_typed_placeholder_stays_text(server, connect, backend, placeholder):
    server.respond = get_prompt
    text = f"Is {placeholder} a tag, like <check> or <b>, and is 1 < 2?"
    assert get_response(connect(backend), text=text).content == text
    sent = get_prompt(server.bodies[0])
    assert placeholder not in sent
    assert sent.endswith("a tag, like <check> or <b>, and is 1 < 2?")


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        ("Qwen/Qwen3-VL-8B", "Qwen/Qwen3-VL-8B"),
        ("qwen3-vl:8b", "qwen3-vl:8b"),
        ("/home/ada/models/tuned/", "tuned"),
        ("C:\\Users\\ada\\smol.gguf", "smol.gguf"),
        ("ada/private/smol.gguf", "smol.gguf"),
        ("../ada/tuned", "tuned"),
    ],
)
def test_response_records_served_model_without_path(server, connect, backend, reported, expected):
    server.set_responses(
        [make_chunk(backend, "B", "stop") | {"model": reported}, make_usage_chunk(1, 1)]
    )
    assert get_response(connect(backend)).served_model == expected


def test_session_refuses_second_served_model(server, connect):
    model, session = connect(), ModelSession({})
    server.set_responses(
        *([make_openai_chunk("B", "stop") | {"model": name}] for name in ("small", "", "large"))
    )
    get_response(model, session)
    get_response(model, session)
    with pytest.raises(ModelError, match="from small to large"):
        get_response(model, session)
    assert get_response(model, ModelSession({})).served_model == "large"


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (None, "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("box/ollama", "http://box:11434/ollama"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box/v1/", "https://box"),
    ],
)
def test_ollama_completes_address(address, expected):
    assert _resolve_url(address) == expected
