"""Ranks the sentences of a text by their relevance to a query, with BM25."""

import math
import re
from collections import Counter

from hgivr_core.answers import split_sentences
from hgivr_core.heuristics.words import extract_search_terms
from hgivr_core.messages import ToolResultItem

MAX_PASSAGES = 3
BM25_K1 = 1.5
BM25_B = 0.75
# Scripts without spaces are matched by character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def retrieve_passages(query: str, documents: str) -> tuple[ToolResultItem, ...]:
    """Find the sentences that are most relevant to a query.

    Args:
        query: What to search for.
        documents: The text to search.

    Returns:
        At most MAX_PASSAGES sentences, best first. Each score is relative to the best one, and
        is above one half.
    """
    passages = split_sentences(documents)
    term_counts = [Counter(_split_terms(passage)) for passage in passages]
    if not any(term_counts):
        return ()
    frequencies = Counter(term for counts in term_counts for term in counts)
    mean_length = sum(counts.total() for counts in term_counts) / len(passages)
    inverse_frequencies = {
        term: math.log(1 + (len(passages) - frequencies[term] + 0.5) / (frequencies[term] + 0.5))
        for term in _split_terms(query)
    }

    def compute_score(counts: Counter[str]) -> float:
        normalization = BM25_K1 * (1 - BM25_B + BM25_B * counts.total() / mean_length)
        return sum(
            weight * counts[term] / (counts[term] + normalization)
            for term, weight in inverse_frequencies.items()
        )

    scores = map(compute_score, term_counts)
    ranking = sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0])
    best_score = ranking[0][0]
    return tuple(
        ToolResultItem(text=passage, score=round(score / best_score, 3))
        for score, passage in ranking[:MAX_PASSAGES]
        if score > best_score / 2
    )


def _split_terms(text: str) -> list[str]:
    # In a short text, function words are as rare as any other, so BM25 would not discount them.
    return extract_search_terms(_WORD.findall(text.casefold()))
