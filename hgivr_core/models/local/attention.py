"""The attention function that transformers calls in place of its own.

It passes a decoder's keys and values to the model's `kv_cache` argument, so that the model's own
layers run unchanged over this package's caches.
"""

from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

IMPLEMENTATION_NAME = "hgivr"
# Score matrices with about this many elements stay in the CPU cache.
MAX_SCORES_PER_BLOCK = 2**21
QUERY_BLOCK_SIZE = 128


class KeyValueCache(Protocol):
    """Receives the keys and values of each decoder layer."""

    def attend(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, options: dict[str, Any]
    ) -> Tensor | None:
        """Return the attention output, or None for the default attention within the new tokens."""


def compute_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    kv_cache: KeyValueCache | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    """Compute one layer's attention, with the signature of transformers' `AttentionInterface`.

    Args:
        module: The attention layer.
        query: The queries, as [batch, heads, tokens, head width].
        key: The keys, in the same layout.
        value: The values, in the same layout.
        attention_mask: The mask that transformers built, if any.
        kv_cache: Receives `key` and `value`, and may compute the output.
        **options: The layer's settings, such as `scaling` and `sliding_window`.

    Returns:
        The output as [batch, tokens, heads, head width], and None for the attention weights.
    """
    if kv_cache is not None:
        layer: Any = module.layer_idx
        output = kv_cache.attend(layer, query, key, value, options)
        if output is not None:
            return output, None
    use_matmul = prefers_matmul(query) and len(query) == 1
    if use_matmul and attention_mask is None and query.shape[2] == key.shape[2]:
        is_causal = options.get("is_causal", getattr(module, "is_causal", True))
        scaled_query = query[0] * (options.get("scaling") or query.shape[-1] ** -0.5)
        attend = _attend_causally if is_causal else _attend_without_mask
        output = attend(scaled_query, key[0].contiguous(), value[0].contiguous())
        return output.transpose(0, 1)[None], None
    if query.is_cuda and attention_mask is None and key.shape[1] < query.shape[1]:
        return _attend_with_repeated_heads(query, key, value, options.get("scaling")), None
    sdpa_output, _ = sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    return sdpa_output, None


def _attend_with_repeated_heads(
    query: Tensor, key: Tensor, value: Tensor, scale: float | None
) -> Tensor:
    """Compute a decoder's causal attention with one key head for each query head.

    Without flash attention (before Ampere, or in fp32), CUDA runs grouped heads on the math
    kernel, whose memory is quadratic in the token count.
    """
    group_size = query.shape[1] // key.shape[1]
    key, value = (tensor.repeat_interleave(group_size, 1) for tensor in (key, value))
    output = scaled_dot_product_attention(
        query, key, value, is_causal=query.shape[2] > 1, scale=scale
    )
    return output.transpose(1, 2).contiguous()


def prefers_matmul(query: Tensor) -> bool:
    """Return whether `query` is bf16 on a CPU.

    On AMD, matmul uses the bf16 instructions, and torch's fused attention does not.
    """
    return query.is_cpu and query.dtype is torch.bfloat16


def _attend_without_mask(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    heads_per_block = max(MAX_SCORES_PER_BLOCK // key.shape[1] ** 2, 1)
    grouped_query = query.reshape(len(key), -1, query.shape[-1])
    blocks = zip(
        *(tensor.split(heads_per_block) for tensor in (grouped_query, key, value)), strict=True
    )
    outputs = [(queries @ keys.mT).softmax(-1) @ values for queries, keys, values in blocks]
    return torch.cat(outputs).view(query.shape)


def _attend_causally(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    head_count, length, width = query.shape
    causal_bias = query.new_full((QUERY_BLOCK_SIZE, QUERY_BLOCK_SIZE), -torch.inf).triu(1)
    outputs = []
    for start in range(0, length, QUERY_BLOCK_SIZE):
        end = min(start + QUERY_BLOCK_SIZE, length)
        scores = query[:, start:end].reshape(len(key), -1, width) @ key[:, :end].mT
        scores.view(head_count, -1, end)[:, :, start:] += causal_bias[: end - start, : end - start]
        outputs.append((scores.softmax(-1) @ value[:, :end]).view(head_count, -1, width))
    return torch.cat(outputs, 1)


AttentionInterface.register(IMPLEMENTATION_NAME, compute_attention)
AttentionMaskInterface.register(IMPLEMENTATION_NAME, sdpa_mask)
