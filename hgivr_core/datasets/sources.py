"""Finds the files of a local dataset, which is one file or a directory."""

import re
from collections.abc import Iterable
from pathlib import Path

from hgivr_core.datasets.readers.hub import HUB_PREFIX
from hgivr_core.datasets.readers.tables import ARROW_SUFFIXES
from hgivr_core.errors import InputError
from hgivr_core.utils.filesystem import expand_path

INDEX_FILES = ("items.jsonl", "metadata.jsonl", "metadata.csv", "problems.json")
# Without a dataset card, `datasets` would merge dev with validation and miss testmini.
_SPLIT = re.compile(r"(?:^|[/_-])(train|testmini|testdev|test|validation|val|dev)(?=[/._-])")


def find_dataset_files(source: str, split: str | None) -> list[Path]:
    """List the files of a local dataset.

    Args:
        source: A file, or a directory with one of `INDEX_FILES` or with Parquet or Arrow shards.
        split: The split whose shards are selected. It can be None if there is only one.

    Raises:
        InputError: If `source` has no dataset, or the split is missing or ambiguous.
    """
    path = expand_path(source)
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(
            f"There is no dataset at {source}; check the path, or name one on the Hub as "
            f"{HUB_PREFIX}OWNER/NAME."
        )
    for name in INDEX_FILES:
        if (path / name).is_file():
            return [path / name]
    shards = [
        file.relative_to(path).as_posix()
        for file in path.rglob("*")
        if file.suffix in ARROW_SUFFIXES
    ]
    if not shards:
        raise InputError(f"{source} has no items.jsonl and no parquet; pass the dataset's file.")
    return [path / name for name in _select_shards(shards, split, source)]


def get_dataset_name(source: str) -> str:
    """Return the name of the dataset at `source`, which is a path or a Hub name."""
    if source.startswith(HUB_PREFIX):
        return source.removeprefix(HUB_PREFIX)
    path = expand_path(source).resolve()
    return path.parent.name if path.name in INDEX_FILES else path.stem


def is_split_file(file: Path, split: str) -> bool:
    """Return whether `split` is a word in the name of `file`, or else names its directory."""
    split_words = _tokenize_name(split)
    file_words = _tokenize_name(file.stem)
    if set(split_words) <= set(file_words):
        return True
    names_other_split = any(_SPLIT.search(f"{word}.") for word in file_words)
    directory_words = _tokenize_name(file.absolute().parent.name.removeprefix("partial-"))
    return (
        not names_other_split
        and directory_words[: len(split_words)] == split_words
        and all(word.isdecimal() for word in directory_words[len(split_words) :])
    )


def _tokenize_name(name: str) -> list[str]:
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return ["val" if word in {"valid", "validation"} else word for word in words]


def _select_shards(shards: Iterable[str], split: str | None, source: str) -> list[str]:
    split_by_shard = {shard: next(reversed(_SPLIT.findall(shard)), "") for shard in sorted(shards)}
    splits = sorted(set(split_by_shard.values()) - {""})
    if not splits or (not split and len(splits) == 1):
        return list(split_by_shard)
    selected_shards = [
        shard
        for shard, shard_split in split_by_shard.items()
        if split and (shard_split == split or split in shard.split("/"))
    ]
    if not selected_shards:
        raise InputError(f"{source} has the splits {', '.join(splits)}; select one with --split.")
    return selected_shards
