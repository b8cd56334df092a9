"""Memory limits, option scoring and failures of local models, on tiny random weights."""

import math

import pytest
import torch
from PIL import Image

from hgivr_core import InputError, ModelError, load_model, run
from hgivr_core.media import EncodedImage
from hgivr_core.messages import ImageReference, ModelRequest
from hgivr_core.models.base import ModelSession
from hgivr_core.models.local import attention, loading
from hgivr_core.models.local.model import LocalModel
from hgivr_core.models.profile import PixelBudget
from hgivr_core.trace.events import ModelCallEvent, NoticeEvent
from tests.models.local.conftest import DEVICE, FP32_HARDWARE
from tests.models.local.helpers import create_request, create_session, get_responses

PIXELS_PER_TOKEN = 28 * 28


@pytest.fixture(params=["cached", "generate"])
def model(request, cached_model):
    if request.param == "cached":
        return cached_model
    return LocalModel("generate", cached_model.network, cached_model.chat_format.processor)


def build_request(sizes, detail):
    """Return a request that shows one distinct image of each size, and its session."""
    images = [
        EncodedImage.from_pil(Image.new("RGB", size, (index, 0, 0)))
        for index, size in enumerate(sizes)
    ]
    views = tuple(ImageReference(picture=image.id) for image in images)
    return (
        ModelRequest.from_prompt(
            purpose="test", text="?", views=views, detail=detail, max_tokens=4
        ),
        ModelSession({image.id: image for image in images}),
    )


def count_processed_pixels(model, sizes, detail):
    model_request, media_session = build_request(sizes, detail)
    prefix, _ = model.chat_format.encode_request(model_request)
    inputs = model.chat_format.process_prefix(prefix, media_session.images)
    return (inputs["image_grid_thw"].prod(-1) * PIXELS_PER_TOKEN // 4).tolist()


@pytest.mark.parametrize(
    ("sizes", "detail", "expected_pixels"),
    [
        ([(3000, 4000)], "high", [3.15e6]),
        ([(3000, 4000)], "medium", [1024 * 768]),
        ([(1400, 1400)], "high", [1400 * 1400]),
        ([(2000, 2000)] * 4, "high", [1.57e6] * 4),
        ([(280, 280), *[(2000, 2000)] * 3], "high", [280 * 280, *[2.07e6] * 3]),
        ([(1100, 1100)] * 12, "medium", [0.524e6] * 12),
    ],
)
def test_process_prefix_limits_pixels_per_image_and_request(
    cached_model, sizes, detail, expected_pixels
):
    actual_pixels = count_processed_pixels(cached_model, sizes, detail)
    assert actual_pixels == pytest.approx(expected_pixels, rel=0.03)


def test_feature_cache_separates_sizes_of_one_image(
    patch_default_profile, qwen_directory, monkeypatch
):
    patch_default_profile(pixel_budget=PixelBudget(max_request_pixels=224 * 224))
    monkeypatch.setattr(loading, "detect_hardware", lambda: FP32_HARDWARE)
    cached_model = load_model(str(qwen_directory))
    four_image_request, media_session = build_request([(224, 224)] * 4, "high")
    one_image_request = build_request([(224, 224)], "high")[0]
    reference = LocalModel("generate", cached_model.network, cached_model.chat_format.processor)
    for model_request in (one_image_request, four_image_request):
        [actual] = get_responses(cached_model, [model_request], media_session)
        [expected] = get_responses(reference, [model_request], media_session)
        assert actual.logprob == pytest.approx(expected.logprob, abs=5e-3)
        assert ("limited to 0.01 megapixels" in actual.fallback) == (
            model_request is four_image_request
        )


def test_repeated_head_attention_equals_grouped_attention():
    query, key, value = (torch.randn(1, heads, 9, 16, device=DEVICE) for heads in (6, 2, 2))
    expected = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, is_causal=True, scale=0.3, enable_gqa=True
    )
    actual = attention._attend_with_repeated_heads(query, key, value, 0.3)
    torch.testing.assert_close(actual, expected.transpose(1, 2), atol=1e-4, rtol=1e-4)


def inject_error(model, error, should_fail):
    """Raise `error` in a middle decoder layer when `should_fail(token_count)` is true."""

    def raise_error(_, inputs):
        if should_fail(inputs[0].shape[1]):
            raise error

    return model.network.get_decoder().layers[2].mlp.register_forward_pre_hook(raise_error)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA"),
        RuntimeError("MPS backend out of memory (MPS allocated: 17.9 GB)"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate"),
        MemoryError(),
    ],
)
def test_run_lowers_detail_after_out_of_memory(model, error):
    inject_error(model, error, lambda token_count: token_count > 600)
    page = Image.new("RGB", (840, 840), "white")
    result = run(page, "Is it blank?", model=model, strategy="direct", detail="medium")
    assert [call.request.detail for call in result.trace.get_events(ModelCallEvent)] == ["low"]
    assert any("medium detail" in notice.text for notice in result.trace.get_events(NoticeEvent))


@pytest.mark.parametrize(
    ("error", "error_type", "message"),
    [
        (torch.OutOfMemoryError("CUDA"), InputError, "ran out of memory"),
        (RuntimeError("launch failure"), ModelError, "launch failure"),
    ],
)
def test_generate_recovers_after_failed_forward_pass(model, error, error_type, message):
    first, second = create_request("What is it?", 0), create_request("What else is there?", 0)
    [expected], run_session = get_responses(model, [second]), create_session()
    get_responses(model, [first], run_session)
    with inject_error(model, error, lambda _: True), pytest.raises(error_type, match=message):
        get_responses(model, [second], run_session)
    [actual] = get_responses(model, [second], run_session)
    assert (actual.content, actual.logprob) == (
        expected.content,
        pytest.approx(expected.logprob, 1e-3),
    )


@pytest.mark.parametrize("value", [math.nan, math.inf])
@pytest.mark.parametrize("temperature", [0, 0.7])
@pytest.mark.parametrize("options", [(), ("Yes", "No")])
def test_generate_rejects_non_finite_logits(model, value, temperature, options):
    model.network.lm_head.register_forward_hook(
        lambda _, __, logits: logits.index_fill(-1, torch.tensor(7, device=DEVICE), value)
    )
    with pytest.raises(ModelError, match="NaN or infinite logits"):
        get_responses(
            model, [create_request("Is it?", 0, options=options, temperature=temperature)]
        )


def test_option_scores_include_lower_case_spelling(model):
    spellings = ("Yes", "yes", "No", "no", "A")
    merged, exact = get_responses(
        model,
        [
            create_request("Is it?", 0, options=("Yes", "No", "A")),
            create_request("Is it?", 0, options=spellings, max_tokens=0),
        ],
    )
    probability = dict(
        zip(spellings, (math.exp(sum(score)) for score in exact.scores), strict=True)
    )
    expected = [
        math.log(total)
        for total in (
            probability["Yes"] + probability["yes"],
            probability["No"] + probability["no"],
            probability["A"],
        )
    ]
    assert [sum(score) for score in merged.scores] == pytest.approx(expected, abs=2e-3)
    assert merged.content in {"Yes", "No", "A"}


def test_likelihood_request_scores_exact_text(model):
    [response] = get_responses(model, [create_request("Is it?", 0, options=("Yes",), max_tokens=0)])
    assert [len(score) for score in response.scores] == [len("Yes")]
