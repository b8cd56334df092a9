import threading

import pytest

from hgivr_core import InputError, ModelError, load_model, load_trace, run, stream
from hgivr_core.strategies import list_strategies
from hgivr_core.trace.events import AnswerEvent, DescriptionEvent, NoticeEvent, TokenEvent
from tests.fake_server import (
    HttpError,
    get_images,
    get_prompt,
    make_openai_chunk,
    make_text_chunks,
    make_usage_chunk,
)
from tests.scripted_model import CHOICES, IMAGE, run_strategy


def test_text_only_server_gets_one_request_per_call(server, connect):
    server.set_responses(
        "A pet.", "The answer is A.", "The answer is B.", "Fur.", "The answer is B."
    )
    result = run_strategy(connect())
    assert (result.answer, result.calls, len(server.bodies)) == ("dog", 5, 5)
    assert (result.input_tokens, result.confidence) == (50, None)
    assert all(len(body["messages"]) == 1 and "logprobs" not in body for body in server.bodies)


@pytest.mark.parametrize("strategy", list_strategies())
def test_text_only_server_supports_every_strategy_on_video(server, connect, clip, strategy):
    def respond(body):
        prompt = get_prompt(body)
        if "Yes, No" in prompt:
            return "No" if "written text" in prompt or "submarine" in prompt else "Yes"
        return "good" if "excellent" in prompt else "It barks loudly. The answer is B."

    server.respond = respond
    result = run_strategy(connect(), strategy, media=clip)
    assert (result.answer, result.calls) == ("dog", len(server.bodies))


def test_detail_limits_image_size(server, connect):
    for detail in ("low", "medium", "high"):
        run(
            IMAGE.resize((3000, 1500)),
            "What?",
            strategy="direct",
            model=connect(),
            detail=detail,
        )
    assert [get_images(body)[0].width for body in server.bodies] == [512, 1024, 2000]


def test_generate_sends_independent_requests_concurrently(server, connect):
    barrier = threading.Barrier(5, timeout=20)
    server.respond = lambda body: f"Chain {barrier.wait()}. Answer: B"
    assert run_strategy(connect(), "self-consistency").answer == "dog"


@pytest.mark.parametrize(
    ("owner", "prefill_fields"),
    [("llamacpp", {}), ("vllm", {"continue_final_message": True, "add_generation_prompt": False})],
)
def test_self_hosted_server_gets_prefill_and_returns_logprobs(
    server, connect, owner, prefill_fields
):
    top_logprobs = [
        {"token": token, "logprob": logprob}
        for token, logprob in ((" B", -0.2231), (" A", -1.6094), ("x", -9999.0))
    ]
    logprobs = {"content": [{"token": " B", "logprob": -0.2231, "top_logprobs": top_logprobs}]}
    server.set_responses([make_openai_chunk(" B", "stop", logprobs=logprobs)])
    result = run_strategy(connect(owner), "direct")
    [body] = server.bodies
    assert body["messages"][-1] == {"role": "assistant", "content": "Answer:"}
    assert prefill_fields.items() <= body.items()
    assert result.trace.get_events(AnswerEvent)[0].belief == {"cat": 0.2, "dog": 0.8, "bird": 0}


@pytest.mark.parametrize(
    ("host", "expected_fields", "omitted_fields"),
    [
        ("api.openai.com", {"max_completion_tokens", "seed", "logprobs"}, {"max_tokens", "stop"}),
        ("generativelanguage.googleapis.com", {"max_tokens"}, {"seed", "logprobs"}),
        ("api.anthropic.com", {"max_tokens"}, {"seed", "logprobs"}),
        ("router.huggingface.co", {"max_tokens", "seed", "logprobs"}, set()),
    ],
)
def test_provider_gets_only_supported_fields(
    server, connect_as_provider, host, expected_fields, omitted_fields
):
    model = connect_as_provider(host)
    assert (model.abilities.tools, model.abilities.json_schema) == (True, "anthropic" not in host)
    result = run_strategy(model, describe=False, temperature=1.5, sample_answers=True)
    body = server.bodies[0]
    assert expected_fields <= body.keys()
    assert not {"n", *omitted_fields} & body.keys()
    assert [message["role"] for message in body["messages"]] == ["user"]
    assert body["temperature"] == (1 if "anthropic" in host else 1.5)
    assert body.get("top_logprobs", 0) <= (5 if "huggingface" in host else 20)
    assert server.authorization_headers[0] == "Bearer secret-key"
    assert "secret-key" not in result.trace.to_jsonl()


def test_rejected_field_is_omitted_with_notice(server, connect_as_provider):
    def respond(body):
        for name in ("temperature", "logprobs"):
            if name in body:
                raise HttpError(400, {"error": {"message": f"Unsupported parameter: '{name}'"}})
        assert "top_logprobs" not in body
        return "B"

    server.respond = respond
    result = run_strategy(connect_as_provider("api.openai.com"), describe=False)
    assert (result.answer, len(server.bodies)) == ("dog", 4)
    assert "refuses logprobs, temperature" in result.trace.get_events(NoticeEvent)[0].text


def test_gemini_repeated_usage_and_array_errors_are_parsed(server, connect_as_provider):
    model = connect_as_provider("generativelanguage.googleapis.com")
    server.respond = lambda body: [
        make_usage_chunk(7, 1),
        make_openai_chunk("B", "stop"),
        make_usage_chunk(7, 2),
    ]
    assert run_strategy(model, "direct").output_tokens == 2

    def reject_image(body):
        raise HttpError(400, [{"error": {"message": "Bad image for secret-key"}}])

    server.respond = reject_image
    with pytest.raises(ModelError, match=r"Bad image for \[key\]"):
        run_strategy(model, "direct")


def test_openai_key_is_not_sent_to_other_host(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-id")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: secret\nX-Token: secret")
    run_strategy(connect(), "direct")
    assert "secret" not in str(server.headers)
    assert server.authorization_headers == ["Bearer none"]


def test_rate_limit_is_retried_then_reported(server, connect):
    def limit_rate(body):
        if len(server.bodies) != 2:
            raise HttpError(429, {"error": {"message": "slow down"}}, {"retry-after-ms": "10"})
        return "B"

    server.respond = limit_rate
    assert run_strategy(connect(), "direct").answer == "dog"
    with pytest.raises(ModelError, match="limiting requests"):
        run_strategy(connect(), "direct")


@pytest.mark.parametrize(
    ("last_chunks", "cause"),
    [([{"error": {"message": "out of memory"}}], "out of memory"), ([], "without a finish reason")],
)
def test_stream_failure_keeps_partial_trace(server, connect, tmp_path, last_chunks, cause):
    server.set_responses("A pet.", [make_openai_chunk("The"), *last_chunks])
    with pytest.raises(ModelError, match=cause):
        run(IMAGE, "Which?", choices=CHOICES, model=connect(), trace=tmp_path / "t")
    trace = load_trace(tmp_path / "t")
    assert (trace.get_events(DescriptionEvent)[0].text, trace.finished.stop_reason) == (
        "A pet.",
        "failed",
    )
    assert "127.0.0.1" not in trace.to_jsonl()


def test_thinking_model_gets_thinking_budget_on_retry(server, connect):
    thought = [{"choices": [{"delta": {"reasoning": "Hm"}}]}, make_openai_chunk(finish="length")]
    server.respond = lambda body: thought if body["max_tokens"] < 1000 else make_text_chunks("B")
    result = run_strategy(connect(), describe=False)
    assert (result.answer, len(server.bodies)) == ("dog", 3)
    assert "thinks first" in result.trace.get_events(NoticeEvent)[0].text


def test_stream_close_drops_connection(server, connect):
    server.chunk_delay_seconds, server.respond = 0.02, lambda body: "word " * 2000
    events = stream(IMAGE, "What?", model=connect())
    next(event for event in events if isinstance(event, TokenEvent) and event.text)
    events.close()
    assert server.disconnected.wait(20)


def test_load_model_reports_missing_server_key_or_url(server, connect):
    server.close()
    with pytest.raises(ModelError, match="cannot be reached"):
        connect()
    with pytest.raises(InputError, match="set OPENAI_API_KEY"):
        load_model("openai:gpt")
    with pytest.raises(InputError, match="not a valid HTTP URL"):
        load_model("openai:gpt", base_url="localhost:8000")


@pytest.mark.parametrize(
    "error_body",
    [
        [{"error": {"message": "Unknown name seed"}}],
        {"error": "seed is not supported"},
        {"detail": [{"loc": ["body", "seed"], "msg": "not permitted", "input": {"stop": 1}}]},
    ],
)
def test_rejected_field_is_found_in_any_error_format(server, connect, error_body):
    def respond(body):
        if "seed" in body:
            raise HttpError(400, error_body)
        return "The answer is B."

    server.respond = respond
    assert run_strategy(connect(), "direct").answer == "dog"
