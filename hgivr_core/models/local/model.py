"""The `Model` implementations for a transformers network on this machine."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import Any
from weakref import WeakKeyDictionary

import torch
from cachetools import LRUCache

from hgivr_core.errors import ContextLengthError, ModelError, summarize_error
from hgivr_core.messages import ModelRequest
from hgivr_core.models.base import Abilities, Model, ModelSession, ModelUpdates, UpdateCallback
from hgivr_core.models.local.allocator import release_device_memory
from hgivr_core.models.local.cache.prefix_cache import ENCODING_LABEL, PrefixCache
from hgivr_core.models.local.cache.token_tree import TokenTree
from hgivr_core.models.local.chat_format import ChatFormat, MediaPrefix
from hgivr_core.models.local.families import get_family
from hgivr_core.models.local.generate_fallback import generate_uncached
from hgivr_core.models.local.model_runner import ModelRunner
from hgivr_core.models.local.ngram_drafter import NgramDrafter
from hgivr_core.models.local.sequence import SequenceState
from hgivr_core.models.names import Bits
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.utils.concurrency import get_compute_executor, stream_updates

MAX_TREES_PER_SESSION = 3
# MPS, cuBLAS, cuDNN and the CPU allocator raise a plain RuntimeError.
_OUT_OF_MEMORY = re.compile(r"out of memory|ALLOC(ATION)?_FAILED|DefaultCPUAllocator")

type _Task = Callable[[UpdateCallback], object]


class LocalModel(Model):
    """Runs any image-text model through its `generate` method, without caching.

    Args:
        name: The model's public name, which also selects its profile.
        network: The transformers model.
        processor: Its processor.
    """

    abilities = Abilities(prefill=True, logprobs=True, scoring=True)

    def __init__(self, name: str, network: Any, processor: Any) -> None:
        self.name = name
        self.network = network
        self.bits = _get_bits(network)
        self._family = get_family(network.config.model_type)
        self.chat_format = ChatFormat(processor, self._family, self.profile)
        # Not a bound method: a reference cycle would delay freeing the weights.
        context_length = getattr(network.config.get_text_config(), "max_position_embeddings", inf)
        self._check_context_length = partial(_check_context_length, name, context_length)
        eos_ids = network.generation_config.eos_token_id
        self._eos_token_ids = {*(eos_ids if isinstance(eos_ids, list) else [eos_ids])}
        self._eos_token_ids.add(processor.tokenizer.eos_token_id)

    def generate(self, requests: Sequence[ModelRequest], session: ModelSession) -> ModelUpdates:
        def run_batches(report: UpdateCallback) -> None:
            batches: dict[MediaPrefix, list[SequenceState]] = {}
            for index, request in enumerate(requests):
                prefix, prompt = self.chat_format.encode_request(request)
                sequence = SequenceState(
                    index,
                    request,
                    prompt,
                    tokenizer=self.chat_format.tokenizer,
                    eos_token_ids=self._eos_token_ids,
                    sampling=self.profile.sampling,
                    report=report,
                )
                sequence.fallback = self._describe_downscaling(prefix, session)
                batches.setdefault(prefix, []).append(sequence)
            for prefix, sequences in batches.items():
                self._run_batch(prefix, sequences, session, report)

        return self._stream_task(run_batches)

    def _describe_downscaling(self, prefix: MediaPrefix, session: ModelSession) -> str:
        """Return a notice if the images of `prefix` together exceed the pixel budget, else ""."""
        pixel_limit = self.chat_format.compute_pixel_limit(prefix, session.images)
        if pixel_limit == self.profile.pixel_budget.max_image_pixels:
            return ""
        return (
            f"To fit in memory, the {len(prefix.image_ids)} images of a call were limited to "
            f"{pixel_limit / 1e6:.2f} megapixels each; give fewer if small print matters."
        )

    def _stream_task(self, task: _Task) -> ModelUpdates:
        """Run `task` on the compute thread, and yield the updates that it reports."""
        yield from stream_updates([partial(self._execute_task, task)], get_compute_executor())

    def _execute_task(self, task: _Task, report: UpdateCallback) -> None:
        """Run `task` in inference mode, and translate its exceptions."""
        try:
            with torch.inference_mode():
                task(report)
            return
        except FloatingPointError as error:
            number_format = f"{self.bits} bits" if self.bits else str(self.network.dtype)
            raise ModelError(
                f"{self.name} produced NaN or infinite logits in {number_format}; "
                "use another --bits setting, another device or another model."
            ) from error
        except (RuntimeError, MemoryError) as error:
            # A failed forward pass leaves nodes without keys in a token tree.
            self._clear_caches()
            is_memory_error = isinstance(error, MemoryError | torch.OutOfMemoryError)
            if not is_memory_error and not _OUT_OF_MEMORY.search(str(error)):
                raise ModelError(
                    f"{self.name} failed ({summarize_error(error)}); "
                    "try a lower detail or a smaller model."
                ) from error
        # Outside the handler, the traceback no longer holds the failed pass's tensors.
        release_device_memory()
        raise ContextLengthError(
            f"{self.name} ran out of memory on {self.network.device.type}; give fewer images "
            "or a shorter text, or use a smaller model or --bits 4."
        )

    def _clear_caches(self) -> None:
        """Drop all state that is kept between calls. This class keeps none."""

    def _run_batch(
        self,
        prefix: MediaPrefix,
        sequences: list[SequenceState],
        session: ModelSession,
        report: UpdateCallback,
    ) -> None:
        """Finish `sequences`, whose prompts all start with `prefix`."""
        report(ProgressEvent(label=ENCODING_LABEL))
        prefix_inputs = self.chat_format.process_prefix(prefix, session.images)
        self._count_input_tokens(prefix_inputs["input_ids"].shape[1], sequences)
        for sequence in sequences:
            generate_uncached(self.network, prefix_inputs, sequence)

    def _count_input_tokens(self, prefix_length: int, sequences: list[SequenceState]) -> None:
        """Set each sequence's `input_tokens`, and check that it fits the context."""
        for sequence in sequences:
            sequence.input_tokens = prefix_length + len(sequence.prompt.token_ids)
            self._check_context_length(sequence.input_tokens + sequence.request.max_tokens)


class _SessionCache:
    """Text is cached for one run only, so that rounding never depends on earlier runs."""

    def __init__(self) -> None:
        self.runners: LRUCache[MediaPrefix, ModelRunner] = LRUCache(MAX_TREES_PER_SESSION)
        self.used_prefixes: set[MediaPrefix] = set()
        self.drafter = NgramDrafter()


class CachingModel(LocalModel):
    """Batches requests and reuses keys and values. Its family must have `supports_caching`."""

    def __init__(self, name: str, network: Any, processor: Any) -> None:
        super().__init__(name, network, processor)
        self._prefix_cache = PrefixCache(
            network, self.chat_format, self._family, self._check_context_length
        )
        self._session_caches: WeakKeyDictionary[ModelSession, _SessionCache] = WeakKeyDictionary()

    def prepare(self, request: ModelRequest, session: ModelSession) -> ModelUpdates:
        def cache_prefix(report: UpdateCallback) -> None:
            prefix, _ = self.chat_format.encode_request(request)
            self._prefix_cache.get_state(prefix, session.images, report)

        return self._stream_task(cache_prefix)

    def _clear_caches(self) -> None:
        self._prefix_cache.clear()
        self._session_caches.clear()

    def _run_batch(
        self,
        prefix: MediaPrefix,
        sequences: list[SequenceState],
        session: ModelSession,
        report: UpdateCallback,
    ) -> None:
        cache = self._session_caches.setdefault(session, _SessionCache())
        was_cached = prefix in cache.runners or prefix in self._prefix_cache
        if prefix not in cache.runners:
            state = self._prefix_cache.get_state(prefix, session.images, report)
            tree = TokenTree(self.network.get_decoder(), self.network.lm_head, state)
            cache.runners[prefix] = ModelRunner(tree, cache.drafter)
        runner = cache.runners[prefix]
        state = runner.tree.prefix
        self._count_input_tokens(state.length, sequences)
        for sequence in sequences:
            sequence.cached_tokens = state.length if was_cached else 0
        if was_cached and prefix not in cache.used_prefixes:
            sequences[0].saved_seconds = state.seconds
        cache.used_prefixes.add(prefix)
        runner.run_batch(sequences)


def _check_context_length(model_name: str, context_length: float, token_count: int) -> None:
    if token_count > context_length:
        raise ContextLengthError(
            f"The prompt needs {token_count} tokens and {model_name} holds {context_length}; "
            "shorten the text or give fewer images."
        )


def _get_bits(network: Any) -> Bits | None:
    if getattr(network, "is_loaded_in_4bit", False):
        return 4
    return 8 if getattr(network, "is_loaded_in_8bit", False) else None
