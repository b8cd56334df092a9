"""Linear layers as functions over packed, low-precision weights, all on torch's own kernels."""

from collections.abc import Callable

import torch
from torch import Tensor

TensorFunction = Callable[[Tensor], Tensor]

EXACT_LOGIT_COUNT = 16
ROTATION_SIZE = 64


def create_bf16_linear(
    weight: Tensor, bias: Tensor | None, *, activation: str = "none", algorithm: str = ""
) -> TensorFunction:
    """Return a bf16 linear function, with a fused oneDNN `activation` and its `algorithm`."""
    packed_weight = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
    linear = torch.ops.mkldnn._linear_pointwise.default
    return lambda inputs: linear(inputs, packed_weight, bias, activation, [], algorithm)


def create_fp16_weight_linear(weight: Tensor, bias: Tensor | None) -> TensorFunction:
    """Return a linear function with fp16 weights and fp32 inputs."""
    packed_weight = torch.ops.quantized.linear_prepack_fp16(
        weight.float(), None if bias is None else bias.float()
    )
    linear = torch.ops.quantized.linear_dynamic_fp16.default
    return lambda inputs: linear(inputs, packed_weight)


def _quantize_weight(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Return the int8 values of `weight`, and one scale for each row."""
    scales = (weight.abs().amax(1).float().clamp(min=1e-8) / 127).bfloat16()
    int8_weight = (weight / scales.float()[:, None]).round_().clamp_(-127, 127).to(torch.int8)
    return int8_weight, scales


def create_lm_head(weight: Tensor) -> TensorFunction:
    """Return an int8 function from [rows, width] to [rows, vocabulary].

    Logits in bf16 have steps of 1/8, which ties options, so the largest are recomputed in fp32.
    """
    int8_weight, scales = _quantize_weight(weight)

    def compute_logits(hidden_states: Tensor) -> Tensor:
        logits = torch._weight_int8pack_mm(hidden_states.bfloat16(), int8_weight, scales).float()
        top_ids = logits.topk(min(EXACT_LOGIT_COUNT, len(int8_weight))).indices
        products = int8_weight[top_ids].float() @ hidden_states.float()[:, :, None]
        return logits.scatter_(1, top_ids, products[:, :, 0] * scales[top_ids])

    return compute_logits


def create_int8_weight_linear(weight: Tensor, bias: Tensor | None) -> TensorFunction:
    """Return a linear function with int8 weights and bf16 inputs."""
    int8_weight, scales = _quantize_weight(weight)
    width = weight.shape[1]

    def apply_linear(inputs: Tensor) -> Tensor:
        if inputs.dtype is not torch.bfloat16:
            return apply_linear(inputs.bfloat16()).to(inputs.dtype)
        rows = torch._weight_int8pack_mm(inputs.reshape(-1, width), int8_weight, scales)
        output = rows.view(*inputs.shape[:-1], -1)
        return output if bias is None else output + bias

    return apply_linear


def create_int8_linear(weight: Tensor, bias: Tensor | None) -> TensorFunction:
    """Return a linear function with 8-bit weights and inputs, for many rows on AVX2.

    A Hadamard rotation of inputs and weights preserves their product, and spreads the outliers
    that would otherwise take the whole 8-bit range.
    """
    rotation = torch.ones(1, 1)
    while len(rotation) < ROTATION_SIZE:
        rotation = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5, rotation)

    def rotate_rows(tensor: Tensor) -> Tensor:
        return (tensor.float().reshape(-1, ROTATION_SIZE) @ rotation).view(-1, tensor.shape[-1])

    rotated_weight = rotate_rows(weight)
    # Seven bits, or AVX2's 16-bit sums of two products would overflow.
    scales = rotated_weight.abs().amax(1).clamp(min=1e-8) / 63
    int8_weight = (rotated_weight / scales[:, None]).round_().to(torch.int8)
    packed_weight = torch.ops.onednn.qlinear_prepack(int8_weight, None)
    zero_points = torch.zeros(len(scales), dtype=torch.long)
    fp32_bias = torch.zeros(len(scales)) if bias is None else bias.float()

    def apply_linear(inputs: Tensor) -> Tensor:
        rows = rotate_rows(inputs)
        magnitudes = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        row_scales = magnitudes.clamp_(min=1e-8) / 127
        uint8_rows = rows.div_(row_scales).add_(128.5).to(torch.uint8)
        output = torch.ops.onednn.qlinear_pointwise(
            qx=uint8_rows,
            x_scale=1.0,
            x_zero_point=128,
            qw=packed_weight,
            w_scale=scales,
            w_zero_point=zero_points,
            bias=None,
            output_scale=1.0,
            output_zero_point=0,
            output_dtype=torch.float32,
            post_op_name="none",
            post_op_args=[],
            post_op_algorithm="",
        )
        return torch.addcmul(fp32_bias, output, row_scales, out=output).view(*inputs.shape[:-1], -1)

    return apply_linear
