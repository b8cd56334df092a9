"""Proposes tokens for speculative decoding by looking up n-grams."""

from collections.abc import Sequence

# The draft length for each n-gram length. A longer match is more likely to continue.
DRAFT_LENGTHS = {4: 3, 2: 1, 1: 1}


class NgramDrafter:
    """Drafts the tokens that followed the same n-gram earlier in the run."""

    def __init__(self) -> None:
        self._continuations: dict[tuple[int, ...], tuple[Sequence[int], int]] = {}

    def index_tokens(self, token_ids: Sequence[int], start: int = 1) -> None:
        """Record the n-grams that precede each of `token_ids` from index `start` on."""
        for end in range(max(start, 1), len(token_ids)):
            for ngram_length in DRAFT_LENGTHS:
                ngram = tuple(token_ids[max(end - ngram_length, 0) : end])
                self._continuations[ngram] = token_ids, end

    def draft_tokens(self, token_ids: Sequence[int]) -> list[int]:
        """Return the continuation of the longest known n-gram that ends `token_ids`, or []."""
        for ngram_length, draft_length in DRAFT_LENGTHS.items():
            if len(token_ids) >= ngram_length and (
                continuation := self._continuations.get(tuple(token_ids[-ngram_length:]))
            ):
                source_ids, start = continuation
                return list(source_ids[start : start + draft_length])
        return []
