"""Selects tokens and options from log-probabilities."""

import math
import random
from collections.abc import Sequence

from torch import Tensor


class Sampler:
    """Draws one random number for each token, so batching and drafting cannot change a response.

    Args:
        temperature: The softmax temperature. With 0, the most likely candidate is selected.
        top_k: The number of most likely tokens to sample from.
        seed: The seed of this sampler's random numbers.
    """

    def __init__(self, *, temperature: float, top_k: int, seed: int) -> None:
        self._temperature = temperature
        self._candidate_count = top_k if temperature else 1
        self._random = random.Random(seed)

    def sample_token(self, logprobs: Tensor) -> tuple[int, float]:
        """Return a token id and its log-probability, given `logprobs` over the vocabulary."""
        top_logprobs, token_ids = logprobs.topk(min(self._candidate_count, len(logprobs)))
        candidate_logprobs = top_logprobs.tolist()
        check_logprobs(candidate_logprobs)
        index = self.sample_index(candidate_logprobs)
        return int(token_ids[index]), candidate_logprobs[index]

    def sample_index(self, logprobs: Sequence[float]) -> int:
        """Return an index into `logprobs`, which need not be normalized."""
        max_logprob = max(logprobs)
        if not self._temperature:
            return logprobs.index(max_logprob)
        weights = [math.exp((logprob - max_logprob) / self._temperature) for logprob in logprobs]
        return self._random.choices(range(len(weights)), weights)[0]


def check_logprobs(logprobs: Sequence[float]) -> None:
    """Raise a FloatingPointError if `logprobs` has a NaN.

    One NaN or +inf logit makes the whole log-softmax NaN. A -inf only excludes a token.
    """
    if any(map(math.isnan, logprobs)):
        raise FloatingPointError("non-finite logits")
