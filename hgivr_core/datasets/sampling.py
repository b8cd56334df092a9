"""Selects the samples to run, and validates their media before a model loads."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from hgivr_core import limits
from hgivr_core.datasets.loading import Dataset, raise_row_errors
from hgivr_core.datasets.row_parser import SampleRow
from hgivr_core.datasets.sample import Sample
from hgivr_core.errors import InputError
from hgivr_core.media import Media, load_media
from hgivr_core.media.loading import check_media, check_window
from hgivr_core.media.source_file import hash_file


@dataclass(frozen=True)
class ResolvedSample:
    """A sample whose media files were validated. Its `image` field is their hash."""

    sample: Sample
    files: tuple[Path, ...]

    def load_media(self) -> Media:
        """Load the files, restricted to the sample's window if it has one."""
        media = load_media(self.files)
        return media.select_window(*self.sample.window) if self.sample.window else media


class _FileSummary(NamedTuple):
    video_duration: float | None
    sha256: str


def select_samples(
    datasets: Sequence[Dataset],
    limit: int | None = None,
    *,
    shuffle: int | None = None,
    circular: bool = False,
) -> list[ResolvedSample]:
    """Select samples from the datasets in round-robin order.

    Args:
        datasets: The datasets, which must have distinct names.
        limit: The maximum number of questions. A question and its rotations count as one.
            The selection for a lower limit is a prefix of that for a higher one.
        shuffle: A seed with which each dataset is shuffled, or None for file order.
        circular: Whether to add every rotation of the choices, if the dataset has none.

    Returns:
        The samples with their media files.

    Raises:
        InputError: If an argument is invalid, or with the location of each row whose media is.
    """
    names = [dataset.name for dataset in datasets]
    if len(set(names)) < len(names):
        raise InputError(f"Two datasets are named {max(names, key=names.count)}; rename one.")
    if limit is not None and limit < 1:
        raise InputError(f"Invalid limit={limit}; expected 1 or more.")
    rounds = zip_longest(*(_group_rotations(dataset, shuffle) for dataset in datasets))
    summarize_file = cache(_summarize_file)
    resolved_samples: list[ResolvedSample] = []
    errors = []
    for group in islice(filter(None, chain.from_iterable(rounds)), limit):
        for sample_row in group:
            try:
                limits.IMAGES.check("The media", len(sample_row.files))
                sample = _resolve_media(
                    sample_row.sample, list(map(summarize_file, sample_row.files))
                )
            except InputError as error:
                errors.append(f"{sample_row.location}: {error}")
                continue
            rotations = _generate_rotations(sample) if circular and len(group) == 1 else [sample]
            resolved_samples += [
                ResolvedSample(rotation, sample_row.files) for rotation in rotations
            ]
    raise_row_errors(errors)
    return resolved_samples


def _group_rotations(dataset: Dataset, seed: int | None) -> list[list[SampleRow]]:
    groups_by_id: dict[str, list[SampleRow]] = {}
    for sample_row in dataset.sample_rows:
        groups_by_id.setdefault(sample_row.sample.group or sample_row.sample.id, []).append(
            sample_row
        )
    groups = list(groups_by_id.values())
    if seed is not None:
        random.Random(seed).shuffle(groups)
    return groups


def _summarize_file(path: Path) -> _FileSummary:
    return _FileSummary(video_duration=check_media(path), sha256=hash_file(path))


def _resolve_media(sample: Sample, files: Sequence[_FileSummary]) -> Sample:
    """Check that `files` can be loaded together for `sample`, and add their hash to it."""
    if len(files) > 1 and any(file.video_duration is not None for file in files):
        raise InputError("A video cannot be mixed with other media; list it alone.")
    if sample.window:
        check_window(*sample.window, files[0].video_duration)
    file_hashes = "".join(file.sha256 for file in files)
    return sample.replace(image=hashlib.sha256(file_hashes.encode()).hexdigest()[:24])


def _generate_rotations(sample: Sample) -> Iterator[Sample]:
    yield sample
    choices = sample.question.choices
    for offset in range(1, len(choices)):
        question = sample.question.replace(choices=choices[offset:] + choices[:offset])
        yield sample.replace(id=f"{sample.id}@{offset}", group=sample.id, question=question)
