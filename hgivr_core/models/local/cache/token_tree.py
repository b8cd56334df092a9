"""A key-value cache in the form of a tree of tokens, rooted at one media prefix.

Each token that a run has processed is a node, stored once. Samples, beams, options and drafts are
branches. They pass through the decoder together as one sequence, and a mask restricts each token's
attention to its ancestors.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from hgivr_core.models.local.attention import prefers_matmul

ROOT = -1
# Attention spans the whole buffer. It grows in steps, because each size compiles a kernel.
CAPACITY_STEP = 64
# Unused branches can match a later prompt, but they lengthen every token's attention.
MAX_IDLE_NODES = 384
MAX_TOKENS_PER_PASS = 384
# With more queries than this for each key head, matmul is faster than fused bf16 CPU attention.
MAX_FUSED_QUERIES = 8

Branch = tuple[int, Sequence[int]]
"""A node id, and the token ids that follow it."""


@dataclass(frozen=True)
class PrefixState:
    """The decoder's state after a media prefix.

    Attributes:
        states: Keys and values, as [layers, 2, key-value heads, tokens, head width].
        next_position: The position of the next token. For Qwen it differs from `length`.
        seconds: The time that computing the state took.
    """

    states: Tensor
    next_position: int
    seconds: float

    @property
    def length(self) -> int:
        """The number of tokens."""
        return self.states.shape[3]


class TokenTree:
    """The keys, values and hidden states of the text after one media prefix.

    Args:
        decoder: The language model, loaded with this package's attention function.
        lm_head: Maps hidden states to logits.
        prefix: The state at the root.
    """

    def __init__(self, decoder: Any, lm_head: nn.Module, prefix: PrefixState) -> None:
        self.prefix = prefix
        self._decoder = decoder
        self._lm_head = lm_head
        self._children: dict[tuple[int, int], int] = {}
        self._depths: list[int] = []
        self._hidden_states: list[Tensor] = []
        self._last_used_batches: list[int] = []
        self._ancestor_mask = np.zeros((0, 0), dtype=bool)
        self._layers = [(keys, values) for keys, values in prefix.states]
        self._capacity = prefix.length
        self._batch_number = 0
        self._biases: dict[int | None, Tensor] = {}

    def match_prefix(self, token_ids: Sequence[int]) -> list[int]:
        """Return the node ids of the longest prefix of `token_ids` that the tree holds."""
        node_ids = [ROOT]
        for token_id in token_ids:
            if (node_id := self._children.get((node_ids[-1], token_id))) is None:
                break
            node_ids.append(node_id)
        return node_ids[1:]

    def evict_nodes(self, prompts: Sequence[Sequence[int]]) -> None:
        """Drop the least recently used branches, except those of `prompts`. Node ids change."""
        self._batch_number += 1
        required_ids = {node_id for prompt in prompts for node_id in self.match_prefix(prompt)}
        for node_id in required_ids:
            self._last_used_batches[node_id] = self._batch_number
        if len(self._depths) > len(required_ids) + MAX_IDLE_NODES * 3 // 2:
            # A node is used whenever its children are, so this order never orphans one.
            ids_by_recency = sorted(
                range(len(self._depths)),
                key=lambda node_id: (-self._last_used_batches[node_id], node_id),
            )
            self._retain_nodes(sorted(ids_by_recency[: len(required_ids) + MAX_IDLE_NODES]))

    def extend(self, branches: Sequence[Branch]) -> list[list[int]]:
        """Add `branches`, and return the node ids along each. Only new tokens are processed."""
        new_token_ids: list[int] = []
        paths = []
        for parent_id, token_ids in branches:
            node_ids = [parent_id]
            for token_id in token_ids:
                if (node_ids[-1], token_id) not in self._children:
                    self._add_node(node_ids[-1], token_id)
                    new_token_ids.append(token_id)
                node_ids.append(self._children[node_ids[-1], token_id])
                self._last_used_batches[node_ids[-1]] = self._batch_number
            paths.append(node_ids[1:])
        for start in range(0, len(new_token_ids), MAX_TOKENS_PER_PASS):
            self._run_decoder(new_token_ids[start : start + MAX_TOKENS_PER_PASS])
        return paths

    def compute_logprobs(self, node_ids: Sequence[int]) -> Tensor:
        """Return the next token's log-probabilities after each node, as [nodes, vocabulary]."""
        hidden_states = torch.stack([self._hidden_states[node_id] for node_id in node_ids])
        logits: Tensor = self._lm_head(hidden_states)
        return logits.float().log_softmax(-1)

    def attend(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, options: dict[str, Any]
    ) -> Tensor:
        """Store the new nodes' `key` and `value` for `layer`, and attend over their ancestors."""
        _, head_count, query_count, head_width = query.shape
        keys, values = self._layers[layer]
        keys.index_copy_(1, self._new_slots, key[0])
        values.index_copy_(1, self._new_slots, value[0])
        key_head_count = keys.shape[0]
        bias = self._get_bias(options.get("sliding_window"), head_count // key_head_count)
        # Heads that share keys become extra queries, so that no key is copied or read twice.
        grouped_query = query.reshape(key_head_count, -1, head_width)
        scale = options.get("scaling") or head_width**-0.5
        if prefers_matmul(query) and grouped_query.shape[1] > MAX_FUSED_QUERIES:
            scores = torch.add(bias, torch.bmm(grouped_query, keys.mT), alpha=scale)
            output = torch.bmm(scores.softmax(-1), values)
        else:
            output = scaled_dot_product_attention(
                grouped_query[None], keys[None], values[None], bias, scale=scale
            )
        return output.reshape(1, head_count, query_count, head_width).transpose(1, 2)

    def _add_node(self, parent_id: int, token_id: int) -> None:
        node_id = len(self._depths)
        if node_id == len(self._ancestor_mask):
            self._ancestor_mask = np.pad(self._ancestor_mask, (0, max(node_id, CAPACITY_STEP)))
        self._children[parent_id, token_id] = node_id
        self._depths.append(0 if parent_id == ROOT else self._depths[parent_id] + 1)
        self._last_used_batches.append(self._batch_number)
        mask = self._ancestor_mask
        mask[node_id] = False if parent_id == ROOT else mask[parent_id]
        mask[node_id, node_id] = True

    def _retain_nodes(self, node_ids: list[int]) -> None:
        new_ids = {ROOT: ROOT} | {old_id: new_id for new_id, old_id in enumerate(node_ids)}
        self._children = {
            (new_ids[parent_id], token_id): new_ids[node_id]
            for (parent_id, token_id), node_id in self._children.items()
            if node_id in new_ids
        }
        self._depths = [self._depths[node_id] for node_id in node_ids]
        self._hidden_states = [self._hidden_states[node_id] for node_id in node_ids]
        self._last_used_batches = [self._last_used_batches[node_id] for node_id in node_ids]
        mask = self._ancestor_mask
        mask[: len(node_ids)] = np.pad(
            mask[np.ix_(node_ids, node_ids)], ((0, 0), (0, len(mask) - len(node_ids)))
        )
        prefix_length = self.prefix.length
        slots = [*range(prefix_length), *(prefix_length + node_id for node_id in node_ids)]
        index = torch.tensor(slots, device=self.prefix.states.device)
        self._replace_buffers(lambda buffer: buffer.index_select(1, index))
        self._capacity = len(slots)

    def _replace_buffers(self, transform: Callable[[Tensor], Tensor]) -> None:
        """Replace one layer at a time, so that the old and new cache never coexist in full."""
        for layer, (keys, values) in enumerate(self._layers):
            self._layers[layer] = transform(keys), transform(values)

    def _run_decoder(self, token_ids: list[int]) -> None:
        """Compute the keys, values and hidden states of the next unprocessed nodes."""
        first_node_id = len(self._hidden_states)
        device = self.prefix.states.device
        self._new_nodes = slice(first_node_id, first_node_id + len(token_ids))
        end = self.prefix.length + self._new_nodes.stop
        if end > self._capacity:
            padding = end - self._capacity + -end % CAPACITY_STEP
            self._replace_buffers(lambda buffer: pad(buffer, (0, 0, 0, padding)))
            self._capacity += padding
        self._new_slots = torch.arange(end - len(token_ids), end, device=device)
        self._biases = {}
        positions = [self.prefix.next_position + depth for depth in self._depths[self._new_nodes]]
        output = self._decoder(
            input_ids=torch.tensor([token_ids], device=device),
            position_ids=torch.tensor([positions], device=device),
            # Transformers builds no mask when given a 4-D one; `attend` applies the real one.
            attention_mask=torch.empty(1, 1, 1, 1),
            use_cache=False,
            kv_cache=self,
        )
        self._hidden_states += output.last_hidden_state[0].unbind()

    def _get_bias(self, window: int | None, group_size: int) -> Tensor:
        """Return the additive attention mask of the new nodes for a sliding `window`."""
        if window not in self._biases:
            length = self.prefix.length
            start, stop = self._new_nodes.start, self._new_nodes.stop
            is_visible = np.ones((stop - start, length + stop), dtype=bool)
            is_visible[:, length:] = self._ancestor_mask[start:stop, :stop]
            if window:
                positions = np.r_[np.arange(length), np.add(self._depths[:stop], length)]
                is_visible &= positions[length + start :, None] - positions < window
            bias = np.full((len(is_visible), self._capacity), -np.inf, dtype=np.float32)
            bias[:, : is_visible.shape[1]][is_visible] = 0
            bias_tensor = torch.from_numpy(bias).to(self.prefix.states)
            self._biases[window] = bias_tensor.repeat(group_size, 1)
        return self._biases[window]
