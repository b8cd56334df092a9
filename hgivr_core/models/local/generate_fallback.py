"""Runs a sequence through the network's own `generate`, with this package's sampler."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from hgivr_core.models.local.sequence import SequenceState


def generate_uncached(network: Any, prefix_inputs: dict[str, Any], sequence: SequenceState) -> None:
    """Finish `sequence` without reusing any keys or values.

    Args:
        network: Any image-text model of transformers.
        prefix_inputs: The processor's output for the media prefix.
        sequence: Selects each token, and decides when to stop.
    """
    inputs = _append_tokens(prefix_inputs, sequence.prompt.token_ids)
    if options := sequence.prompt.option_token_ids:
        sequence.select_option([_score_option(network, inputs, option) for option in options])
    if not sequence.is_finished:
        _force_tokens(
            network,
            inputs,
            max_tokens=sequence.request.max_tokens,
            select_token=sequence.generate_token,
            is_finished=lambda: sequence.is_finished,
        )


def _append_tokens(prefix_inputs: dict[str, Any], token_ids: list[int]) -> dict[str, Any]:
    """Return `prefix_inputs` with each per-token tensor extended for the text `token_ids`."""
    inputs = dict(prefix_inputs)
    for name, tensor in prefix_inputs.items():
        if name == "input_ids":
            suffix = tensor.new_tensor([token_ids])
        elif name.endswith("token_type_ids"):
            suffix = tensor.new_zeros(1, len(token_ids))
        elif name in {"attention_mask", "cross_attention_mask"}:
            suffix = tensor[:, -1:].repeat_interleave(len(token_ids), 1)
        else:
            continue
        inputs[name] = torch.cat([tensor, suffix], 1)
    return inputs


def _score_option(network: Any, inputs: dict[str, Any], option_ids: list[int]) -> list[float]:
    scores: list[float] = []

    def select_option_token(logprobs: Tensor) -> int:
        token_id = option_ids[len(scores)]
        scores.append(float(logprobs[token_id]))
        return token_id

    _force_tokens(
        network,
        inputs,
        max_tokens=len(option_ids),
        select_token=select_option_token,
        is_finished=lambda: False,
    )
    return scores


def _force_tokens(
    network: Any,
    inputs: dict[str, Any],
    *,
    max_tokens: int,
    select_token: Callable[[Tensor], int],
    is_finished: Callable[[], bool],
) -> None:
    """Run `generate`, and make it emit the token that `select_token` returns at each step."""

    def mask_logits(_: Tensor, logits: Tensor) -> Tensor:
        masked_logits = torch.full_like(logits, -torch.inf)
        masked_logits[0, select_token(logits[0].float().log_softmax(-1))] = 0
        return masked_logits

    def should_stop(token_ids: Tensor, *_: object, **__: object) -> Tensor:
        return torch.tensor([is_finished()], device=token_ids.device)

    network.generate(
        **{
            name: tensor.to(network.device, network.dtype if tensor.is_floating_point() else None)
            for name, tensor in inputs.items()
        },
        max_new_tokens=max_tokens,
        do_sample=False,
        repetition_penalty=1.0,
        logits_processor=[mask_logits],
        stopping_criteria=[should_stop],
    )
