"""Models that reason before they respond."""

import pytest

from hgivr_core import ModelError, run
from tests.fake_server import make_openai_chunk, make_usage_chunk
from tests.models.remote.conftest import (
    BACKENDS,
    get_response,
    get_token_limit,
    make_chunk,
    reject_with,
)
from tests.scripted_model import IMAGE, run_strategy

THOUGHT_TAGS = [
    ("<think>", "</think>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("", "</think>"),
]


def simulate_thinking(backend, thought_length, reply="B", inline_tags=None):
    """A server that applies the token limit and stop strings to the thought too, as vLLM does."""

    def generate(body):
        thought = ["Hmm.\n"] * thought_length
        if inline_tags:
            tokens = [(text, None) for text in (inline_tags[0], *thought, inline_tags[1])]
        else:
            tokens = [("", text) for text in thought]
        tokens += [("\n\n", None), (reply, None)]
        limit = get_token_limit(body)
        for text, reasoning in tokens[:limit]:
            if any(stop in (reasoning or text) for stop in body.get("stop", ())):
                yield make_chunk(backend, finish="stop")
                return
            yield make_chunk(backend, text, reasoning=reasoning)
        yield make_chunk(backend, finish="length" if len(tokens) > limit else "stop")
        yield make_usage_chunk(10, min(len(tokens), limit))

    return generate


def make_token(text, logprob, **alternatives):
    top_logprobs = [{"token": token, "logprob": value} for token, value in alternatives.items()]
    return {"token": text, "logprob": logprob, "top_logprobs": top_logprobs}


@pytest.mark.parametrize("inline_tags", [None, *THOUGHT_TAGS])
def test_vllm_thinking_model_answers_despite_stop_string(server, connect, inline_tags):
    server.respond = simulate_thinking("openai", 100, "a red kite\nIt flies.", inline_tags)
    model = connect("vllm")
    for expected_request_count in (2, 3):
        result = run(IMAGE, "What is it?", strategy="direct", model=model)
        assert (result.answer, len(server.bodies)) == ("a red kite", expected_request_count)


@pytest.mark.parametrize("backend", BACKENDS)
def test_thinking_budget_can_be_raised(server, connect, backend):
    server.respond = simulate_thinking(backend, 400)
    with pytest.raises(ModelError, match="max_thinking_tokens=50"):
        run_strategy(connect(backend), "direct", max_thinking_tokens=50)
    assert run_strategy(connect(backend), "direct", max_thinking_tokens=500).answer == "dog"


def test_zero_thinking_budget_sends_one_request(server, connect):
    server.respond = simulate_thinking("openai", 400)
    with pytest.raises(ModelError, match="max_thinking_tokens=0"):
        get_response(connect(), max_thinking_tokens=0)
    assert len(server.bodies) == 1


def test_reasoning_does_not_spend_run_budget(server, connect):
    server.respond = simulate_thinking("openai", 600)
    result = run_strategy(connect(), "self-consistency", max_tokens=1000)
    assert result.answer == "dog"
    assert result.trace.finished.stop_reason != "budget"
    assert result.output_tokens > 3000


@pytest.mark.parametrize(
    "first_attempt",
    [
        [make_openai_chunk("The answer", "length")],
        [
            make_openai_chunk("Looking closely, the answer is", "length"),
            {"usage": {"prompt_tokens": 9, "completion_tokens": 6, "total_tokens": 25}},
        ],
    ],
    ids=["few tokens", "counted in total_tokens"],
)
def test_hidden_reasoning_with_partial_response_gets_budget(server, connect, first_attempt):
    server.set_responses(first_attempt, "The answer is B.")
    assert get_response(connect()).content == "The answer is B."
    assert list(map(get_token_limit, server.bodies)) == [16, 16 + 4096]


def test_long_response_without_reasoning_is_cut_off(server, connect):
    server.set_responses([make_openai_chunk("word " * 16, "length"), make_usage_chunk(9, 16)])
    model = connect("vllm")
    assert get_response(model, purpose="describe").finish == "length"
    assert len(server.bodies) == 1
    # One extra request shows that the chat template opens no thought.
    for _ in range(2):
        assert get_response(model, stop=("\n",)).finish == "length"
    assert list(map(get_token_limit, server.bodies)) == [16, 16, 16 + 4096, 16]


@pytest.mark.parametrize("kind", ["llamacpp", "ollama"])
def test_server_that_parses_reasoning_gets_budget_only_after_reasoning(server, connect, kind):
    model = connect(kind)
    server.set_responses([make_chunk(kind, "word " * 16, "length")])
    assert (get_response(model, stop=("\n",)).finish, len(server.bodies)) == ("length", 1)
    server.respond = simulate_thinking(kind, 100)
    assert get_response(model, stop=("\n",)).content == "B"


def test_openai_reasoning_model_behind_proxy_answers(server, connect):
    def respond(body):
        if "logprobs" in body:
            reject_with(403, "You are not allowed to request logprobs from this model")()
        if "max_tokens" in body:
            reject_with(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")()
        if body["max_completion_tokens"] < 1000:
            reject_with(400, "max_tokens or model output limit was reached.")()
        return "B"

    server.respond = respond
    model = connect("vllm")
    assert get_response(model).content == "B"
    request_count = len(server.bodies)
    assert "refuses logprobs" in get_response(model).fallback
    assert len(server.bodies) == request_count + 1
    with pytest.raises(ModelError, match="max_thinking_tokens=10"):
        get_response(model, max_thinking_tokens=10)


def test_denied_request_does_not_disable_logprobs(server, connect):
    model = connect("vllm")
    server.respond = reject_with(403, "Region not supported")
    with pytest.raises(ModelError, match=r"denied access \(Region not supported\)"):
        get_response(model)
    server.set_responses("B")
    get_response(model)
    assert server.bodies[-1]["logprobs"]


def test_thinking_budget_yields_to_small_context(server, connect):
    def respond(body):
        if body.get("max_tokens", 0) > 2048:
            reject_with(400, "This model's maximum context length is 2048 tokens.")()
        return simulate_thinking("openai", 100)({"max_tokens": 2048} | body)

    server.respond = respond
    assert get_response(connect("vllm")).content == "B"


@pytest.mark.parametrize("is_one_chunk", [False, True])
@pytest.mark.parametrize(("opening_tag", "closing_tag"), THOUGHT_TAGS)
def test_reasoning_tokens_are_not_scored(server, connect, opening_tag, closing_tag, is_one_chunk):
    tokens = [
        make_token(opening_tag, -1.0),
        make_token("A", -0.1, A=-0.1, B=-3.0),
        make_token(" or B?", -2.0),
        make_token(closing_tag, -1.0),
        make_token("\n\n", -1.0),
        make_token("<|begin_of_box|>", -1.0),
        make_token("B", -0.25, A=-1.5, B=-0.25),
        make_token("<|end_of_box|>", -1.0),
    ]
    groups = [tokens] if is_one_chunk else [[token] for token in tokens]
    chunks = [
        make_openai_chunk("".join(token["token"] for token in group), logprobs={"content": group})
        for group in groups
    ]
    server.set_responses([*chunks, make_openai_chunk(finish="stop")])
    response = get_response(connect("vllm"), options=("A", "B"))
    assert (response.tokens, response.scores) == ((("B", -0.25),), ((-1.5,), (-0.25,)))


def test_reasoning_tokens_in_content_chunk_are_not_scored(server, connect):
    tokens = [make_token("A", -0.1, A=-0.1), make_token("</think>", -1), make_token("B", -1, B=-1)]
    server.set_responses([make_openai_chunk("B", "stop", logprobs={"content": tokens})])
    assert get_response(connect("vllm"), options=("A", "B")).scores == ((-30,), (-1,))


@pytest.mark.parametrize(
    "counts",
    [
        {"usage": {"prompt_tokens": 30, "completion_tokens": 2}},
        {"timings": {"cache_n": 20, "prompt_n": 10, "predicted_n": 2}},
    ],
)
def test_stop_string_closes_connection_and_keeps_token_counts(server, connect, counts):
    def respond(body):
        for text in (" a dog.", " It", *[" barks"] * 2000):
            yield make_openai_chunk(text, logprobs={"content": [make_token(text, -0.5)]}) | counts

    server.respond, server.chunk_delay_seconds = respond, 0.01
    result = get_response(connect("vllm"), purpose="step", lead="It shows", stop=("\n", ". "))
    assert (result.content, result.finish, result.logprob) == (" a dog", "stop", -0.5)
    assert (result.usage.input_tokens, result.usage.output_tokens) == (30, 2)
    assert server.disconnected.wait(10)
