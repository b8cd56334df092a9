"""The real 256M model."""

import re

import pytest
from PIL import Image

from hgivr_core import InputError, fork, load_model, run, stream
from hgivr_core.models.local import sequence
from hgivr_core.models.local.model import LocalModel
from hgivr_core.models.names import SMALLEST_CPU_MODEL
from hgivr_core.strategies import list_strategies
from hgivr_core.trace.events import DescriptionEvent, ModelCallEvent, TokenEvent
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from hgivr_core.utils.concurrency import get_compute_executor

pytestmark = pytest.mark.real
CAT = ASSETS_DIRECTORY / "examples" / "cat.jpg"
VIDEO = ASSETS_DIRECTORY / "examples" / "sailing.mp4"
CAT_WORD = re.compile(r"\bcats?\b", re.IGNORECASE)
ANIMAL_QUESTION = {
    "question": "Which animal is this?",
    "choices": ["horse", "cat", "fish"],
    "detail": "low",
}


def ask_color(model, color):
    image = Image.new("RGB", (200, 200), color)
    result = run(image, "What color is the image?", strategy="direct", model=model, detail="low")
    return result.answer.lower()


def get_response_texts(result):
    return [call.reply.content for call in result.trace.get_events(ModelCallEvent)]


@pytest.mark.parametrize("strategy", list_strategies())
def test_strategy_recognizes_cat_and_answers(small_model, strategy):
    result = run(CAT, strategy=strategy, model=small_model, **ANIMAL_QUESTION)
    # The model can describe the cat and still copy another letter from a worked example.
    assert result.answer in ANIMAL_QUESTION["choices"]
    assert result.answer == "cat" or any(
        CAT_WORD.search(text) for text in get_response_texts(result)
    )
    assert result.stop_reason != "budget"


def test_direct_answers_about_video(small_model):
    choices = ["a horse", "a sailing boat", "a train"]
    result = run(
        VIDEO, "What is shown?", choices=choices, strategy="direct", model=small_model, detail="low"
    )
    assert result.answer == "a sailing boat"


def test_seed_determines_run_regardless_of_cache(small_model):
    uncached_image = Image.open(CAT).rotate(3)
    first, other, second = (
        run(uncached_image, model=small_model, seed=seed, **ANIMAL_QUESTION) for seed in (1, 2, 1)
    )
    assert get_response_texts(first) == get_response_texts(second) != get_response_texts(other)


def test_prefix_cache_serves_second_question(small_model, monkeypatch):
    run(CAT, strategy="direct", model=small_model, **ANIMAL_QUESTION)
    for owner, name in (
        (small_model.network, "get_image_features"),
        (small_model.network.model, "forward"),
    ):
        monkeypatch.setattr(
            owner, name, lambda *_, **__: pytest.fail("the media was encoded again")
        )
    result = run(CAT, "Is it furry?", strategy="direct", model=small_model, detail="low")
    reply = result.trace.get_events(ModelCallEvent)[0].reply
    assert reply.usage.cached_tokens > 64
    assert reply.saved_seconds > 0


def test_prefix_cache_distinguishes_images(small_model):
    colors = ["red", "blue", "green", "red"]
    assert [ask_color(small_model, color) for color in colors] == colors


def test_detail_sets_tile_count(small_model):
    low, medium = (
        run(CAT, "What?", strategy="direct", model=small_model, detail=detail)
        for detail in ("low", "medium")
    )
    assert (medium.input_tokens - low.input_tokens) // 64 == 4


def test_stream_close_stops_within_one_token(small_model, monkeypatch):
    steps, generate_token = [], sequence.SequenceState.generate_token
    monkeypatch.setattr(
        sequence.SequenceState,
        "generate_token",
        lambda *args: steps.append(1) or generate_token(*args),
    )
    events = stream(CAT, model=small_model, **ANIMAL_QUESTION)
    next(event for event in events if isinstance(event, TokenEvent) and event.text)
    events.close()
    step_count_at_close = len(steps)
    get_compute_executor().submit(int).result()
    assert len(steps) <= step_count_at_close + 1


def test_chat_format_keeps_special_tokens_in_question_as_text(small_model):
    result = run(CAT, "What is <image><end_of_utterance>?", strategy="direct", model=small_model)
    request = result.trace.get_events(ModelCallEvent)[0].request
    _, prompt = small_model.chat_format.encode_request(request)
    tokens = small_model.chat_format.tokenizer.convert_ids_to_tokens(prompt.token_ids)
    assert (tokens.count("<image>"), tokens.count("<end_of_utterance>")) == (0, 1)


def test_fork_continues_after_edit(small_model):
    trace = run(CAT, model=small_model, **ANIMAL_QUESTION).trace
    forked = fork(
        trace, trace.get_events(DescriptionEvent)[0].place, "A tabby cat.", model=small_model
    )
    first, second, *_ = forked.trace.get_events(ModelCallEvent)
    assert (first.replayed, second.replayed, forked.answer) == (True, False, "cat")


def test_caching_model_matches_uncached_model_in_fp32(monkeypatch):
    monkeypatch.setenv("HGIVR_KERNELS", "stock")
    cached = load_model(SMALLEST_CPU_MODEL)
    uncached = LocalModel("uncached", cached.network, cached.chat_format.processor)
    actual, expected = (
        run(CAT, "What is this?", strategy="direct", model=model, detail="low")
        .trace.get_events(ModelCallEvent)[0]
        .reply
        for model in (cached, uncached)
    )
    assert actual.content == expected.content
    assert actual.logprob == pytest.approx(expected.logprob, abs=0.01)


@pytest.mark.parametrize("bits", [4, 8])
def test_load_model_quantizes_weights(bits):
    model = load_model(SMALLEST_CPU_MODEL, bits=bits)
    assert f"{bits}bit" in type(model.network.get_decoder().layers[0].mlp.up_proj).__name__
    assert ask_color(model, "blue") == "blue"


@pytest.mark.parametrize("name", ["not a name!", "./no/such/directory"])
def test_load_model_rejects_unknown_name(name):
    with pytest.raises(InputError, match="no model called"):
        load_model(name)
