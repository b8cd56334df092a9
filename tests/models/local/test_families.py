"""Cached, batched and uncached generation agree, on a tiny model of each architecture."""

import json
from dataclasses import replace

import pytest
import torch
import transformers

from hgivr_core import InputError, load_model, run
from hgivr_core.messages import ImagePart, Message, ModelRequest, TextPart
from hgivr_core.models.local import loading
from hgivr_core.models.local.cache import token_tree
from hgivr_core.models.local.cpu.kernels import detect_best_kernels
from hgivr_core.models.local.hardware import detect_hardware
from hgivr_core.models.local.model import CachingModel, LocalModel
from tests.models.local.conftest import FP32_HARDWARE
from tests.models.local.helpers import (
    IMAGES,
    create_request,
    create_session,
    create_view,
    get_responses,
)
from tests.tiny_models import FAMILY_BUILDERS, save_tiny_model

pytestmark = pytest.mark.usefixtures("always_score_options")


def create_conversation(last_image_indexes):
    last_images = [ImagePart(image=create_view(index)) for index in last_image_indexes]
    messages = (
        Message(role="system", parts=(TextPart(text="Be brief."),)),
        Message(role="user", parts=(ImagePart(image=create_view(0)), TextPart(text="What is it?"))),
        Message(role="assistant", parts=(TextPart(text="A fractal."),)),
        Message(role="user", parts=(*last_images, TextPart(text="And now?"))),
    )
    return ModelRequest(purpose="test", messages=messages, max_tokens=14)


REQUESTS = [
    create_request("What is it?", 0),
    create_request("What is it?", 1),
    create_request("What is it? Say more.", 0, lead="It is"),
    create_request("Which?", 2, 0),
    create_request("No picture here."),
    create_conversation([]),
    create_conversation([2]),
]


def get_logprobs(response):
    return [logprob for _, logprob in response.tokens]


@pytest.fixture(scope="module", params=FAMILY_BUILDERS)
def model_directory(request, tmp_path_factory):
    return save_tiny_model(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def fp32_model(request, model_directory, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    with monkeypatch.context() as patch:
        hardware = replace(FP32_HARDWARE, device=request.param)
        patch.setattr(loading, "detect_hardware", lambda: hardware)
        return load_model(str(model_directory))


def measure_score_error(model, reference_model):
    """Return the largest error of the scores for eight options, as a fraction of their range."""
    request = create_request("Pick.", 0, options=tuple("abcdefgh"))
    actual = torch.tensor(get_responses(model, [request])[0].scores)
    expected = torch.tensor(get_responses(reference_model, [request])[0].scores)
    return float((actual - expected).abs().max() / (expected.max() - expected.min()))


def generate_with_transformers(model_directory, request):
    """Return the greedy log-probabilities that transformers alone gives for `request`."""
    network = transformers.AutoModelForImageTextToText.from_pretrained(model_directory)
    processor = transformers.AutoProcessor.from_pretrained(model_directory)
    chat = []
    for message in request.conversation:
        content = []
        for view in message.images:
            content += [{"type": "text", "text": f"\n{view.caption}"}, {"type": "image"}]
        content.append({"type": "text", "text": message.text})
        chat.append({"role": message.role, "content": content})
    text = processor.apply_chat_template(chat, add_generation_prompt=True)
    images_by_id = {image.id: image for image in IMAGES}
    images = [images_by_id[view.picture].decode() for view in request.views]
    inputs = processor(
        text=[text + request.assistant_prefix],
        images=[images] if images else None,
        return_tensors="pt",
        add_special_tokens=False,
    )
    output = network.generate(
        **inputs, max_new_tokens=14, output_logits=True, return_dict_in_generate=True
    )
    return [float(logits[0].log_softmax(-1).max()) for logits in output.logits]


def test_generate_matches_transformers_when_batched_and_cached(model_directory, fp32_model):
    assert isinstance(fp32_model, CachingModel) == ("mllama" not in model_directory.name)
    session = create_session()
    batched_responses = get_responses(fp32_model, REQUESTS, session)
    cached_responses = get_responses(fp32_model, REQUESTS[::-1], session)[::-1]
    for request, batched, cached in zip(REQUESTS, batched_responses, cached_responses, strict=True):
        expected = generate_with_transformers(model_directory, request)[: len(batched.tokens)]
        assert len(expected) > 3
        assert get_logprobs(batched) == pytest.approx(expected, abs=2e-3)
        assert get_logprobs(cached) == pytest.approx(expected, abs=2e-3)
    first_logprobs, second_logprobs = map(get_logprobs, batched_responses[:2])
    assert first_logprobs != pytest.approx(second_logprobs, abs=2e-3)


def test_samples_do_not_depend_on_batching_drafting_or_eviction(fp32_model, monkeypatch):
    requests = [
        create_request(f"abab abab {seed % 2}", 0, temperature=0.9, seed=seed) for seed in range(4)
    ]
    expected = [response.content for response in get_responses(fp32_model, requests)]
    monkeypatch.setattr(token_tree, "MAX_IDLE_NODES", 4)
    session = create_session()
    actual = [get_responses(fp32_model, [request], session)[0].content for request in requests]
    assert actual == expected
    assert len(set(expected)) > 1


def test_option_scores_match_uncached_generation(fp32_model):
    request = create_request("Pick.", 0, options=("abc", "abd", "z"))
    uncached_model = LocalModel("uncached", fp32_model.network, fp32_model.chat_format.processor)
    [actual] = get_responses(fp32_model, [request])
    [expected] = get_responses(uncached_model, [request])
    assert [len(score) for score in actual.scores] == [3, 3, 1]
    for actual_score, expected_score in zip(actual.scores, expected.scores, strict=True):
        assert actual_score == pytest.approx(expected_score, abs=2e-3)


@pytest.mark.skipif(detect_best_kernels() == "stock", reason="packed kernels are for x86")
@pytest.mark.parametrize("kernels", sorted({detect_best_kernels(), "avx2"}))
def test_packed_kernels_approximate_fp32(model_directory, fp32_model, monkeypatch, kernels):
    hardware = replace(FP32_HARDWARE, device="cpu", dtype=torch.bfloat16, kernels=kernels)
    monkeypatch.setattr(loading, "detect_hardware", lambda: hardware)
    packed_model = load_model(str(model_directory))
    assert measure_score_error(packed_model, fp32_model) < 0.1
    assert get_responses(packed_model, [REQUESTS[0]])[0].usage.output_tokens > 1


@pytest.mark.parametrize(("bits", "max_error"), [(None, 0.1), (8, 0.15), (4, 0.6)])
def test_load_model_on_detected_hardware_approximates_fp32(
    model_directory, fp32_model, photo, bits, max_error
):
    model = load_model(str(model_directory), bits=bits)
    assert model.network.device.type == detect_hardware().device
    module_names = [type(module).__name__ for module in model.network.modules()]
    assert any(f"{bits}bit" in name for name in module_names) == bool(bits)
    assert model.bits == bits
    assert measure_score_error(model, fp32_model) < max_error
    choices = ["red", "blue"]
    result = run(
        photo,
        "Which colour?",
        model=model,
        choices=choices,
        strategy="self-consistency",
        options={"samples": 2},
    )
    assert result.answer in choices


def test_load_model_refuses_large_model_before_reading_weights(model_directory, tmp_path):
    config = json.loads((model_directory / "config.json").read_text())
    config["text_config"] |= {"intermediate_size": 10**10}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=r"needs about \d+ GB"):
        load_model(str(tmp_path))
