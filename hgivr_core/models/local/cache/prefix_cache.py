"""Caches each image's features, and the decoder's keys and values for each media prefix."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
from cachetools import LRUCache
from torch import Tensor
from transformers.utils import ModelOutput

from hgivr_core.media import Detail, EncodedImage
from hgivr_core.models.base import UpdateCallback
from hgivr_core.models.local.cache.token_tree import PrefixState
from hgivr_core.models.local.chat_format import ChatFormat, MediaPrefix
from hgivr_core.models.local.families import ModelFamily
from hgivr_core.trace.events import ProgressEvent

# The capacities are in tokens, so that the image count does not depend on the model's width.
MAX_PREFIX_TOKENS = 3072
MAX_FEATURE_TOKENS = 16384
ENCODING_LABEL = "Encoding the media"
_PIXEL_INPUT_NAMES = ("pixel_values", "pixel_attention_mask")

ImageFeatures = tuple[Any, ...]
"""The vision encoder's outputs for one image: one for each tile, or a single one."""


class PrefixCache:
    """Two LRU caches that all runs of a model share.

    Args:
        network: The model.
        chat_format: Runs the model's processor.
        family: The adapter for the model's architecture.
        check_context_length: Raises an error if a token count does not fit the context.
    """

    def __init__(
        self,
        network: Any,
        chat_format: ChatFormat,
        family: ModelFamily,
        check_context_length: Callable[[int], None],
    ) -> None:
        self._network = network
        self._chat_format = chat_format
        self._family = family
        self._check_context_length = check_context_length
        self._states: LRUCache[MediaPrefix, PrefixState] = LRUCache(
            MAX_PREFIX_TOKENS, lambda state: min(state.length, MAX_PREFIX_TOKENS)
        )
        self._features: LRUCache[tuple[str, Detail, int], ImageFeatures] = LRUCache(
            MAX_FEATURE_TOKENS, _count_feature_tokens
        )

    def __contains__(self, prefix: MediaPrefix) -> bool:
        return prefix in self._states

    def clear(self) -> None:
        """Drop all cached decoder states and image features."""
        self._states.clear()
        self._features.clear()

    def get_state(
        self, prefix: MediaPrefix, images: Mapping[str, EncodedImage], report: UpdateCallback
    ) -> PrefixState:
        """Return the decoder's state after `prefix`, computing it if it is not cached.

        Args:
            prefix: The media prefix.
            images: The run's images by id.
            report: Receives progress events.
        """
        if prefix not in self._states:
            start_time = time.perf_counter()
            report(ProgressEvent(label=ENCODING_LABEL))
            pixel_limit = self._chat_format.compute_pixel_limit(prefix, images)
            inputs = self._process_prefix(prefix, images, pixel_limit)
            self._check_context_length(inputs["input_ids"].shape[1])
            features: list[Any] = []
            image_count = len(prefix.image_ids)
            for index, image_id in enumerate(prefix.image_ids):
                key = image_id, prefix.detail, pixel_limit
                if key not in self._features:
                    image_inputs = inputs
                    if image_count > 1:
                        image_prefix = self._chat_format.create_image_prefix(
                            image_id, prefix.detail
                        )
                        image_inputs = self._process_prefix(image_prefix, images, pixel_limit)
                    self._features[key] = self._encode_image(
                        image_inputs, index, image_count, report
                    )
                features += self._features[key]
            report(ProgressEvent(label="Processing the prompt"))
            self._states[prefix] = self._prefill(inputs, features, start_time)
        return self._states[prefix]

    def _process_prefix(
        self, prefix: MediaPrefix, images: Mapping[str, EncodedImage], pixel_limit: int
    ) -> dict[str, Tensor]:
        inputs = self._chat_format.process_prefix(prefix, images, pixel_limit)
        return {name: tensor.to(self._network.device) for name, tensor in inputs.items()}

    def _encode_image(
        self, inputs: dict[str, Tensor], image_index: int, image_count: int, report: UpdateCallback
    ) -> ImageFeatures:
        outputs = []
        tiles = self._family.split_vision_inputs(inputs)
        for tile_index, tile_inputs in enumerate(tiles):
            fraction = (image_index + tile_index / len(tiles)) / image_count
            report(ProgressEvent(label=ENCODING_LABEL, share=fraction))
            outputs.append(self._network.get_image_features(**tile_inputs, return_dict=True))
        return tuple(map(_remove_hidden_state, outputs))

    def _prefill(
        self, inputs: dict[str, Tensor], features: list[Any], start_time: float
    ) -> PrefixState:
        """Run the model's own forward pass, which places the features, positions and masks."""
        recorder = _KeyValueRecorder()
        encoder_outputs = None
        if features:
            encoder_outputs = {"image": type(features[0])(**self._family.merge_features(features))}
        arguments = {
            **{name: tensor for name, tensor in inputs.items() if name not in _PIXEL_INPUT_NAMES},
            "mm_encoder_outputs": encoder_outputs,
            "use_cache": False,
            "kv_cache": recorder,
        }
        position_offset = self._family.prefill(self._network.model, arguments)
        states = torch.stack(recorder.states).unflatten(0, (-1, 2))
        return PrefixState(
            states=states,
            next_position=states.shape[3] + position_offset,
            seconds=time.perf_counter() - start_time,
        )


class _KeyValueRecorder:
    """Collects each layer's keys and values, and leaves the attention to the default kernel."""

    def __init__(self) -> None:
        self.states: list[Tensor] = []

    def attend(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, options: dict[str, Any]
    ) -> None:
        self.states += [key[0], value[0]]


def _remove_hidden_state(output: ModelOutput) -> ModelOutput:
    """Return `output` without the encoder's last hidden state, which the decoder never reads."""
    return type(output)(**{**output, "last_hidden_state": None})


def _count_feature_tokens(features: ImageFeatures) -> int:
    token_count = sum(len(tensor) for output in features for tensor in output.pooler_output)
    return min(token_count, MAX_FEATURE_TOKENS)
