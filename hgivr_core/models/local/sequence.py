"""The state of one request during generation: its prompt, its output and its stop conditions."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any, Literal

import numpy as np
from torch import Tensor

from hgivr_core.messages import ModelRequest, ModelResponse, TokenUsage
from hgivr_core.models.base import CompletedResponse, TextDelta, UpdateCallback
from hgivr_core.models.local.sampler import Sampler, check_logprobs
from hgivr_core.models.profile import SamplingParameters


@dataclass(frozen=True)
class TokenizedPrompt:
    """The text part of a prompt.

    Attributes:
        token_ids: The tokens after the media prefix.
        option_token_ids: The tokens of each spelling of each option.
        spelling_counts: How many consecutive `option_token_ids` belong to each option.
    """

    token_ids: list[int]
    option_token_ids: list[list[int]]
    spelling_counts: list[int]

    def merge_spellings(self, scores: Sequence[list[float]]) -> list[list[float]]:
        """Sum the probabilities of each option's spellings.

        Args:
            scores: The token log-probabilities of each entry of `option_token_ids`.

        Returns:
            One list for each option of the request. Several spellings give a single total.
        """
        remaining_scores = iter(scores)
        groups = [list(islice(remaining_scores, count)) for count in self.spelling_counts]
        return [
            group[0] if len(group) == 1 else [float(np.logaddexp.reduce(list(map(sum, group))))]
            for group in groups
        ]


class SequenceState:
    """Samples the response to one request, and reports its text and its completion.

    Args:
        index: The request's index in its batch.
        request: The request.
        prompt: The request's tokens.
        tokenizer: Decodes the generated tokens.
        eos_token_ids: The tokens that end a response.
        sampling: The model's sampling parameters.
        report: Receives each `TextDelta` and the `CompletedResponse`.
    """

    def __init__(
        self,
        index: int,
        request: ModelRequest,
        prompt: TokenizedPrompt,
        *,
        tokenizer: Any,
        eos_token_ids: set[int],
        sampling: SamplingParameters,
        report: UpdateCallback,
    ) -> None:
        self.index = index
        self.request = request
        self.prompt = prompt
        self.output_token_ids: list[int] = []
        self.is_finished = False
        self.input_tokens = 0
        self.cached_tokens = 0
        self.saved_seconds = 0.0
        self.fallback = ""
        self._tokenizer = tokenizer
        self._eos_token_ids = eos_token_ids
        self._sampling = sampling
        self._report = report
        self._sampler = Sampler(
            temperature=request.temperature, top_k=sampling.top_k, seed=request.seed
        )
        self._tokens: list[tuple[str, float]] = []
        self._text = ""
        self._start_time = time.perf_counter()

    def select_option(self, spelling_scores: Sequence[list[float]]) -> None:
        """Finish with one of the request's options, unless they are all unlikely.

        Args:
            spelling_scores: The token log-probabilities of each of `prompt.option_token_ids`.
        """
        scores = self.prompt.merge_spellings(spelling_scores)
        totals = [sum(score) for score in scores]
        check_logprobs(totals)
        if self.request.max_tokens and sum(map(math.exp, totals)) < self._sampling.min_option_mass:
            return
        option_index = self._sampler.sample_index(totals)
        self._text = (" " if self.request.lead else "") + self.request.options[option_index]
        self._tokens = [(self._text, round(totals[option_index], 4))]
        self._report(TextDelta(self.index, self._text))
        self._finish("chosen", len(scores[option_index]), scores)

    def generate_token(self, logprobs: Tensor) -> int:
        """Sample and append the next token from `logprobs` over the vocabulary; return its id."""
        token_id, logprob = self._sampler.sample_token(logprobs)
        self.output_token_ids.append(token_id)
        token_count = len(self.output_token_ids)
        if token_id in self._eos_token_ids:
            self._finish("stop", token_count)
            return token_id
        self._append_text(logprob)
        stop_indexes = [
            index for stop in self.request.stop if (index := self._text.find(stop, 1)) > 0
        ]
        if stop_indexes:
            self._truncate_text(min(stop_indexes))
            self._finish("stop", token_count)
        elif ends_in_loop(self.output_token_ids, self._sampling):
            self._finish("loop", token_count)
        elif token_count >= self.request.max_tokens:
            self._finish("length", token_count)
        return token_id

    def _append_text(self, logprob: float) -> None:
        # A token may hold part of a character, so the whole output is decoded.
        text = self._tokenizer.decode(self.output_token_ids, skip_special_tokens=True)
        text = text.rstrip("\ufffd")
        text_delta = text[len(self._text) :]
        self._text = text
        self._tokens.append((text_delta, round(logprob, 4)))
        self._report(TextDelta(self.index, text_delta))

    def _truncate_text(self, length: int) -> None:
        self._text = self._text[:length]
        offsets = accumulate((len(text) for text, _ in self._tokens), initial=0)
        self._tokens = [
            token for token, offset in zip(self._tokens, offsets, strict=False) if offset < length
        ]

    def _finish(
        self,
        finish_reason: Literal["stop", "length", "loop", "chosen"],
        output_tokens: int,
        scores: Sequence[Sequence[float]] = (),
    ) -> None:
        self.is_finished = True
        response = ModelResponse(
            content=self._text,
            finish=finish_reason,
            tokens=tuple(self._tokens),
            scores=tuple(tuple(round(value, 4) for value in score) for score in scores),
            usage=TokenUsage(
                input_tokens=self.input_tokens,
                cached_tokens=self.cached_tokens,
                output_tokens=output_tokens,
            ),
            seconds=round(time.perf_counter() - self._start_time, 3),
            saved_seconds=round(self.saved_seconds, 3),
            fallback=self.fallback,
        )
        self._report(CompletedResponse(self.index, response))


def ends_in_loop(token_ids: list[int], sampling: SamplingParameters) -> bool:
    """Return whether `token_ids` ends in enough repetitions of one sequence for `sampling`."""
    min_repeats, min_length = sampling.min_loop_repeats, sampling.min_loop_tokens
    token_count = len(token_ids)
    for period in range(1, token_count // min_repeats + 1):
        length = max(period * min_repeats, min_length)
        if length <= token_count and token_ids[-length:-period] == token_ids[period - length :]:
            return True
    return False
