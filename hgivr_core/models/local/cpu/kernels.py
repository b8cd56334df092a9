"""Replaces a model's linear layers with packed low-precision ones that suit this processor."""

import inspect
import platform
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any, Literal

import torch
from torch import Tensor, nn
from transformers.activations import GELUTanh

from hgivr_core.models.local.allocator import trim_heap
from hgivr_core.models.local.cpu import linear_kernels
from hgivr_core.models.local.cpu.linear_kernels import TensorFunction

Kernels = Literal["bf16", "avx2", "stock"]
"""A set of CPU kernels. `stock` leaves the network unchanged."""

# Up to this many rows, a layer is bound by memory bandwidth, and 8-bit weights halve its time.
MAX_MEMORY_BOUND_ROWS = 4
# Layers that read the same input run as one matrix product.
FUSED_LAYER_NAMES: tuple[tuple[str, ...], ...] = (
    ("q_proj", "k_proj", "v_proj"),
    ("gate_proj", "up_proj"),
)


def detect_best_kernels() -> Kernels:
    """Return the fastest set of kernels that this processor supports."""
    is_x86 = platform.machine().lower() in {"x86_64", "amd64"}
    capability = torch.backends.cpu.get_cpu_capability()
    if not (is_x86 and capability in {"AVX2", "AVX512"} and torch.backends.mkldnn.is_available()):
        return "stock"
    return "bf16" if capability == "AVX512" and torch.cpu._is_avx512_bf16_supported() else "avx2"


def pack_network(network: Any, kernels: Kernels) -> None:
    """Replace the layers of `network` in place with `kernels`. Its own forward code still runs."""
    decoder = network.get_decoder()
    decoder_modules = set(decoder.modules())
    lm_head = linear_kernels.create_lm_head(network.lm_head.weight.detach())
    _replace_child(network, "lm_head", lm_head)
    # A container can hold only modules, so its layers are not replaced.
    skipped_types = (nn.Linear, nn.Sequential, nn.ModuleList)
    for parent in [module for module in network.modules() if not isinstance(module, skipped_types)]:
        _pack_linear_layers(parent, kernels, is_decoder=parent in decoder_modules)
        trim_heap()
    if kernels != "bf16":
        network.float()
    for layer in decoder.layers:
        _bypass_module_calls(layer)


def _pack_linear_layers(parent: nn.Module, kernels: Kernels, *, is_decoder: bool) -> None:
    linears = {name: child for name, child in parent.named_children() if type(child) is nn.Linear}
    groups = [names for names in FUSED_LAYER_NAMES if set(names) <= set(linears)]
    groups += [(name,) for name in linears if not any(name in names for names in groups)]
    has_gelu = isinstance(getattr(parent, "activation_fn", None), GELUTanh)
    for names in groups:
        layers = [linears.pop(name) for name in names]
        if kernels == "bf16" and has_gelu and names == ("fc1",):
            linear = linear_kernels.create_bf16_linear(
                layers[0].weight.detach(), layers[0].bias, activation="gelu", algorithm="tanh"
            )
            _replace_child(parent, "activation_fn", lambda inputs: inputs)
        else:
            linear = _create_fused_linear(layers, kernels, is_decoder=is_decoder)
        functions = [linear]
        if len(names) > 1:
            functions = _split_fused_linear(linear, [layer.out_features for layer in layers])
        for name, function in zip(names, functions, strict=True):
            _replace_child(parent, name, function)


def _replace_child(parent: nn.Module, name: str, function: Callable[..., Any]) -> None:
    delattr(parent, name)
    setattr(parent, name, function)


def _bypass_module_calls(parent: nn.Module) -> None:
    """Replace each descendant of `parent` with its `forward` method.

    The hooks and deprecation checks around small modules cost a tenth of a token's time.
    """
    for name, child in list(parent.named_children()):
        _bypass_module_calls(child)
        forward = MethodType(inspect.unwrap(type(child).forward), child)
        if type(child).__name__.endswith("RMSNorm") and hasattr(child, "variance_epsilon"):
            _replace_child(parent, name, _create_rms_norm(child, forward))
        else:
            _replace_child(parent, name, forward)


def _create_rms_norm(norm: Any, forward: TensorFunction) -> TensorFunction:
    """Return `norm` in two operations instead of eight for one token, and `forward` otherwise."""
    weight = norm.weight.detach()
    epsilon = norm.variance_epsilon
    width = len(weight)
    zeros = torch.zeros_like(weight)

    def normalize(inputs: Tensor) -> Tensor:
        if inputs.numel() != width:
            return forward(inputs)
        length = torch.linalg.vector_norm(inputs, dtype=torch.float32).item()
        scale = (length * length / width + epsilon) ** -0.5
        return torch.addcmul(zeros, inputs, weight, value=scale)

    return normalize


def _create_fused_linear(
    layers: Sequence[nn.Linear], kernels: Kernels, *, is_decoder: bool
) -> TensorFunction:
    """Return one function that computes the concatenated outputs of `layers`."""
    weight = torch.cat([layer.weight.detach() for layer in layers])
    bias = None
    if any(layer.bias is not None for layer in layers):
        biases: list[Tensor] = [
            weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias
            for layer in layers
        ]
        bias = torch.cat(biases).detach()
    width = weight.shape[1]
    if kernels == "bf16":
        prefill_linear = linear_kernels.create_bf16_linear(weight, bias)
    elif is_decoder or width % linear_kernels.ROTATION_SIZE:
        # A decoder's outliers are too large for 8-bit inputs.
        prefill_linear = linear_kernels.create_fp16_weight_linear(weight, bias)
    else:
        prefill_linear = linear_kernels.create_int8_linear(weight, bias)
    if not is_decoder or width % 16:
        return prefill_linear
    decode_linear = linear_kernels.create_int8_weight_linear(weight, bias)
    max_size = MAX_MEMORY_BOUND_ROWS * width
    return lambda inputs: (
        decode_linear(inputs) if inputs.numel() <= max_size else prefill_linear(inputs)
    )


def _split_fused_linear(linear: TensorFunction, sizes: list[int]) -> list[TensorFunction]:
    """Return a function for each of the output `sizes`. The first call computes all outputs."""
    cached_inputs: Tensor | None = None
    outputs: Sequence[Tensor] = ()

    def create_function(index: int) -> TensorFunction:
        def get_output(inputs: Tensor) -> Tensor:
            nonlocal cached_inputs, outputs
            if inputs is not cached_inputs:
                cached_inputs, outputs = inputs, linear(inputs).split_with_sizes(sizes, -1)
            output = outputs[index]
            if index == len(sizes) - 1:
                cached_inputs, outputs = None, ()
            return output

        return get_output

    return [create_function(index) for index in range(len(sizes))]
