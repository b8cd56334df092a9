"""Downloads, checks and loads a local model."""

import gc
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import safe_open

from hgivr_core.errors import HgivrError, InputError, ModelError, summarize_error
from hgivr_core.models.local import attention
from hgivr_core.models.local.allocator import configure_allocator, release_device_memory
from hgivr_core.models.local.cpu import kernels
from hgivr_core.models.local.families import get_family
from hgivr_core.models.local.hardware import GIB, Hardware, detect_hardware, get_default_model
from hgivr_core.models.local.hub import (
    CONFIG_FILE_PATTERNS,
    WEIGHT_FILE_PATTERNS,
    resolve_model_directory,
)
from hgivr_core.models.local.hub_kernels import disable_hub_kernels
from hgivr_core.models.local.model import CachingModel, LocalModel
from hgivr_core.models.names import Bits
from hgivr_core.models.spec import ModelSpec
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.utils.concurrency import get_compute_executor

# The memory for activations and caches, in addition to the weights.
WORKING_BYTES = GIB // 2
_NO_REMOTE_CODE = {"trust_remote_code": False}
# A quantized vision tower reads text badly, and is a small part of the whole.
_UNQUANTIZED_MODULES = [r".*(vision|visual|connector|projector).*", "lm_head"]


def load_local_model(spec: ModelSpec, report: Callable[[ProgressEvent], None]) -> LocalModel:
    """Load the local model of `spec`, and pass the progress to `report`.

    Raises:
        InputError: The model is unknown, is not an image-text model, or does not fit in memory.
        ModelError: The download or the load failed.
    """
    disable_hub_kernels()
    configure_allocator()
    # oneDNN keeps a compiled kernel per prompt length; a thousand of them take half a gigabyte.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "192")
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    release_device_memory()  # A model that was just dropped must not count as memory in use.
    get_default_model()  # Its result is cached now, before any model takes memory.
    name = spec.resolved_name
    bits = spec.bits
    hardware = detect_hardware()
    config = _read_config(name, resolve_model_directory(name, CONFIG_FILE_PATTERNS, report))
    hardware = replace(hardware, dtype=hardware.select_dtype(config.get_text_config().model_type))
    if bits or not get_family(config.model_type).supports_caching:
        dtype = torch.float32 if hardware.kernels == "avx2" else hardware.dtype
        hardware = replace(hardware, dtype=dtype, kernels="stock")
    _check_free_memory(name, config, hardware, bits)
    directory = resolve_model_directory(name, WEIGHT_FILE_PATTERNS, report)
    report(ProgressEvent(label=f"Loading {spec.public_name}"))
    try:
        # A second OpenMP team would halve a CPU's speed; ZeroGPU patches only the main thread.
        if hardware.device != "cpu":
            return _create_model(spec, directory, config, hardware)
        return (
            get_compute_executor().submit(_create_model, spec, directory, config, hardware).result()
        )
    except HgivrError:
        raise
    except Exception as error:
        raise ModelError(
            f"{name} could not be loaded ({summarize_error(error)}); "
            "check that its files are complete, or choose another model."
        ) from error


def _read_config(name: str, directory: Path) -> Any:
    message = f"{name} is not an image-text model that transformers knows; choose one that is."
    try:
        config = transformers.AutoConfig.from_pretrained(directory, **_NO_REMOTE_CODE)
    except (OSError, ValueError) as error:
        raise InputError(message) from error
    if type(config) not in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        raise InputError(message)
    # A config can name an attention kernel on the Hub. The setter also resets the sub-configs.
    config._attn_implementation = None
    return config


def _check_free_memory(name: str, config: Any, hardware: Hardware, bits: Bits | None) -> None:
    with torch.device("meta"):
        meta_network = transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING[type(config)](config)
    required_bytes = _estimate_weight_bytes(meta_network, hardware, bits) + WORKING_BYTES
    if required_bytes > hardware.free_bytes:
        raise InputError(
            f"{name} needs about {required_bytes / GIB:.0f} GB and "
            f"{hardware.free_bytes / GIB:.0f} GB are free; "
            f"choose a smaller model{'' if bits == 4 else ' or use --bits 4'}."
        )


def _estimate_weight_bytes(meta_network: Any, hardware: Hardware, bits: Bits | None) -> float:
    parameter_count: int = meta_network.num_parameters()
    if hardware.kernels != "stock":
        # Packed kernels keep an 8-bit copy of the decoder.
        return parameter_count * (hardware.dtype.itemsize + 1)
    if not bits:
        return parameter_count * hardware.dtype.itemsize
    quantized_count = sum(
        module.weight.numel()
        for name, module in meta_network.named_modules()
        if isinstance(module, torch.nn.Linear)
        and not any(re.match(pattern, name) for pattern in _UNQUANTIZED_MODULES)
    )
    # Quantization scales take up to half a bit for each weight.
    quantized_bytes = quantized_count * (bits + 0.5) / 8
    return quantized_bytes + (parameter_count - quantized_count) * hardware.dtype.itemsize


def _create_model(spec: ModelSpec, directory: Path, config: Any, hardware: Hardware) -> LocalModel:
    bits = spec.bits
    supports_caching = get_family(config.model_type).supports_caching
    arguments: dict[str, Any] = {"config": config, "dtype": hardware.dtype, **_NO_REMOTE_CODE}
    if supports_caching:
        arguments["attn_implementation"] = attention.IMPLEMENTATION_NAME
    if bits:
        arguments["device_map"] = hardware.device
        arguments["quantization_config"] = transformers.BitsAndBytesConfig(
            load_in_4bit=bits == 4,
            load_in_8bit=bits == 8,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_compute_dtype=hardware.dtype,
            llm_int8_skip_modules=_UNQUANTIZED_MODULES,
        )
    network_class = transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING[type(config)]
    if hardware.kernels == "stock":
        network = network_class.from_pretrained(directory, use_safetensors=True, **arguments)
        network = network if bits else network.to(hardware.device)
    else:
        network = network_class.from_pretrained(
            None, state_dict=_read_bf16_weights(directory), **arguments
        )
        if (directory / "generation_config.json").exists():
            network.generation_config = transformers.GenerationConfig.from_pretrained(directory)
        gc.collect()
        kernels.pack_network(network, hardware.kernels)
    processor = transformers.AutoProcessor.from_pretrained(directory, **_NO_REMOTE_CODE)
    if not processor.chat_template:
        raise InputError(
            f"{spec.resolved_name} has no chat template; choose an instruction-tuned model."
        )
    return (CachingModel if supports_caching else LocalModel)(spec.public_name, network, processor)


def _read_bf16_weights(directory: Path) -> dict[str, torch.Tensor]:
    """Read one tensor at a time. Mapping a whole fp32 checkpoint would double the peak memory."""
    paths = sorted(directory.glob(WEIGHT_FILE_PATTERNS[0]))
    shard_counts = {int(path.stem.rpartition("-of-")[2]) for path in paths if "-of-" in path.stem}
    if len(paths) < max(shard_counts, default=1):
        raise OSError("safetensors weights are missing")
    weights: dict[str, torch.Tensor] = {}
    for path in paths:
        with safe_open(path, "pt", backend="pread") as file:
            weights |= {key: file.get_tensor(key).bfloat16() for key in file.keys()}  # noqa: SIM118
    return weights
