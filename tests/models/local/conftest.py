from dataclasses import replace

import pytest
import torch

from hgivr_core import load_model
from hgivr_core.models import profile
from hgivr_core.models.local import loading
from hgivr_core.models.local.hardware import GIB, Hardware
from tests.tiny_models import save_tiny_model

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
FP32_HARDWARE = Hardware(device=DEVICE, dtype=torch.float32, kernels="stock", free_bytes=8 * GIB)


@pytest.fixture
def patch_default_profile(monkeypatch):
    def patch_profile(**fields):
        monkeypatch.setattr(profile, "DEFAULT_PROFILE", replace(profile.DEFAULT_PROFILE, **fields))

    return patch_profile


@pytest.fixture
def always_score_options(patch_default_profile):
    """Random weights give every option a negligible probability."""
    patch_default_profile(sampling=profile.SamplingParameters(min_option_mass=0))


@pytest.fixture(scope="package")
def qwen_directory(tmp_path_factory):
    return save_tiny_model("qwen3-vl", tmp_path_factory.mktemp("qwen"))


@pytest.fixture
def cached_model(qwen_directory, always_score_options, monkeypatch):
    monkeypatch.setattr(loading, "detect_hardware", lambda: FP32_HARDWARE)
    model = load_model(str(qwen_directory))
    # The limit of the released Qwen3-VL processors.
    model.chat_format.processor.image_processor.size.longest_edge = 2**24
    return model
