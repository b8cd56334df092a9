"""Prefill and decode for a batch of sequences that share one token tree."""

from collections.abc import Sequence

from hgivr_core.models.local.cache.token_tree import ROOT, TokenTree
from hgivr_core.models.local.ngram_drafter import NgramDrafter
from hgivr_core.models.local.sequence import SequenceState


class ModelRunner:
    """Runs batches on the token tree of one media prefix.

    Args:
        tree: The key-value cache, which runs the decoder on new tokens.
        drafter: Proposes tokens for speculative decoding.
    """

    def __init__(self, tree: TokenTree, drafter: NgramDrafter) -> None:
        self.tree = tree
        self._drafter = drafter

    def run_batch(self, sequences: Sequence[SequenceState]) -> None:
        """Finish all `sequences`. Each decode step advances all of them in one forward pass."""
        last_node_ids = self._prefill(sequences)
        while running_sequences := [sequence for sequence in sequences if not sequence.is_finished]:
            self._decode_step(running_sequences, last_node_ids)

    def _prefill(self, sequences: Sequence[SequenceState]) -> dict[SequenceState, int]:
        """Process the prompts, score any options, and return each prompt's last node."""
        prompts = [sequence.prompt for sequence in sequences]
        self.tree.evict_nodes([prompt.token_ids for prompt in prompts])
        for sequence in sequences:
            sequence.cached_tokens += len(self.tree.match_prefix(sequence.prompt.token_ids))
        # Option tokens are prefilled with the prompt, so that scoring needs no extra forward pass.
        self.tree.extend(
            [
                (ROOT, prompt.token_ids + option[:-1])
                for prompt in prompts
                for option in prompt.option_token_ids or [[]]
            ]
        )
        last_node_ids = {
            sequence: self.tree.match_prefix(sequence.prompt.token_ids)[-1]
            for sequence in sequences
        }
        for sequence in sequences:
            if options := sequence.prompt.option_token_ids:
                sequence.select_option(self._score_options(last_node_ids[sequence], options))
            if not sequence.is_finished:
                self._drafter.index_tokens(sequence.prompt.token_ids)
        return last_node_ids

    def _decode_step(
        self, sequences: Sequence[SequenceState], last_node_ids: dict[SequenceState, int]
    ) -> None:
        """Generate at least one token for each of `sequences`, and update `last_node_ids`."""
        # Verifying a draft costs no extra time only while a single sequence is running.
        is_single = len(sequences) == 1
        draft_ids = self._drafter.draft_tokens(sequences[0].output_token_ids) if is_single else []
        paths = self.tree.extend(
            [
                (last_node_ids[sequence], sequence.output_token_ids[-1:] + draft_ids)
                for sequence in sequences
            ]
        )
        paths = [
            path or [last_node_ids[sequence]]
            for sequence, path in zip(sequences, paths, strict=True)
        ]
        node_ids = [node_id for path in paths for node_id in path]
        logprobs_by_path = self.tree.compute_logprobs(node_ids).split(len(paths[0]))
        for sequence, path, path_logprobs in zip(sequences, paths, logprobs_by_path, strict=True):
            previous_length = len(sequence.output_token_ids)
            steps = zip(path, path_logprobs, [*draft_ids, None], strict=True)
            for node_id, logprobs, draft_id in steps:
                last_node_ids[sequence] = node_id
                if sequence.generate_token(logprobs) != draft_id or sequence.is_finished:
                    break
            self._drafter.index_tokens(sequence.output_token_ids, previous_length)

    def _score_options(self, last_node_id: int, options: list[list[int]]) -> list[list[float]]:
        """Return the log-probability of each token of each option after `last_node_id`."""
        option_paths = self.tree.extend([(last_node_id, option[:-1]) for option in options])
        paths = [[last_node_id, *path] for path in option_paths]
        node_ids = list(dict.fromkeys(node_id for path in paths for node_id in path))
        logprobs_by_node = dict(zip(node_ids, self.tree.compute_logprobs(node_ids), strict=True))
        return [
            [
                float(logprobs_by_node[node_id][token_id])
                for node_id, token_id in zip(path, option, strict=True)
            ]
            for path, option in zip(paths, options, strict=True)
        ]
