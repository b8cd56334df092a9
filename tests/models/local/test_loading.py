"""The choice of number format and default model, and the refusal of code from the Hub."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from hgivr_core import InputError, load_model
from hgivr_core.models import get_model_name
from hgivr_core.models.local import hardware, loading
from hgivr_core.models.local.hardware import GIB, Hardware
from hgivr_core.models.names import DEFAULT_CPU_MODEL
from tests.models.local.conftest import FP32_HARDWARE
from tests.models.local.helpers import create_request, get_responses
from tests.tiny_models import save_tiny_model


@pytest.mark.parametrize(
    ("family", "device_dtype", "expected_dtype"),
    [
        ("gemma3", torch.float16, torch.float32),
        ("gemma3", torch.bfloat16, torch.bfloat16),
        ("qwen3-vl", torch.float16, torch.float16),
    ],
)
def test_load_model_selects_dtype_by_family(
    tmp_path, monkeypatch, family, device_dtype, expected_dtype
):
    monkeypatch.setattr(
        loading, "detect_hardware", lambda: replace(FP32_HARDWARE, dtype=device_dtype)
    )
    model = load_model(str(save_tiny_model(family, tmp_path)))
    assert model.network.dtype is expected_dtype
    assert get_responses(model, [create_request("What is it?", 0)])[0].usage.output_tokens > 1


@pytest.fixture
def set_free_memory(monkeypatch):
    def set_memory(gibibytes, device="cuda"):
        fake_hardware = Hardware(
            device=device, dtype=torch.bfloat16, kernels="stock", free_bytes=gibibytes * GIB
        )
        monkeypatch.setattr(hardware, "detect_hardware", lambda: fake_hardware)

    hardware.get_default_model.cache_clear()
    yield set_memory
    hardware.get_default_model.cache_clear()


@pytest.mark.parametrize(
    ("gibibytes", "device", "expected"),
    [
        (48, "cuda", "Qwen/Qwen3-VL-8B-Instruct"),
        (15, "cuda", "Qwen/Qwen3-VL-4B-Instruct"),
        (4, "cuda", DEFAULT_CPU_MODEL),
        (48, "cpu", DEFAULT_CPU_MODEL),
    ],
)
def test_default_model_follows_initial_free_memory(set_free_memory, gibibytes, device, expected):
    set_free_memory(gibibytes, device)
    assert get_model_name(None) == expected
    set_free_memory(8)
    assert get_model_name(None) == expected


def test_default_model_ignores_loaded_models(set_free_memory, qwen_directory):
    set_free_memory(24)
    load_model(str(qwen_directory))
    set_free_memory(8)
    assert get_model_name(None) == "Qwen/Qwen3-VL-8B-Instruct"


# A new process, since bitsandbytes fetches its kernel on import. The resolver that `get_kernel`
# calls only records the request.
LOAD_SCRIPT = """
import sys
from kernels._internals import load
from hgivr_core import load_model

def record(*, kernel, **_):
    print("requested", kernel.repo_id)
    raise FileNotFoundError(kernel.repo_id)

load.get_kernel_with_resolver = record
load._get_hf_api = lambda **_: None
print("bits", load_model(sys.argv[1], bits=4).bits)
import kernels
try:
    kernels.get_kernel("example/kernel", version=1)
except ImportError:
    print("refused")
"""


def test_load_model_requests_no_hub_kernels(qwen_directory, tmp_path):
    model_directory = shutil.copytree(qwen_directory, tmp_path / "model")
    config = json.loads((model_directory / "config.json").read_text())
    config["attn_implementation"] = "kernels-community/flash-attn2"
    (model_directory / "config.json").write_text(json.dumps(config))
    command = [sys.executable, "-c", LOAD_SCRIPT, str(model_directory)]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.stdout.splitlines() == ["bits 4", "refused"], process.stderr
    assert "pip install kernels" not in process.stderr


def test_load_model_does_not_run_remote_code(tmp_path):
    config = {"model_type": "mystery", "auto_map": {"AutoConfig": "code.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="not an image-text model"):
        load_model(str(tmp_path))
    assert not (tmp_path / "ran").exists()
