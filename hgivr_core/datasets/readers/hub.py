"""Reads a dataset on the Hugging Face Hub through the `datasets` library."""

from collections.abc import Iterator
from typing import Any

from hgivr_core import limits
from hgivr_core.datasets.readers.arrow import BATCH_SIZE, convert_batches
from hgivr_core.datasets.readers.rows import Row
from hgivr_core.errors import InputError, summarize_error

HUB_PREFIX = "hf:"
# The Hub's conversion of a dataset, with files named CONFIG/SPLIT/0000.parquet.
PARQUET_REVISION = "refs/convert/parquet"


def read_hub_rows(name: str, split: str | None) -> Iterator[Row]:
    """Download one split of a dataset into the Hugging Face cache, and read it.

    Args:
        name: `OWNER/NAME/CONFIG`, or `OWNER/NAME` for every configuration.
        split: The split. It can be None if the dataset has only one.

    Yields:
        The rows of each configuration that has the split, in order of their names.

    Raises:
        InputError: If the download fails, or the configuration or split is missing or ambiguous.
    """
    try:
        tables = _download_tables(name, split)
    except InputError:
        raise
    except Exception as error:  # The library and its HTTP client share no base class.
        raise InputError(
            f"{name} cannot be loaded from the Hub ({summarize_error(error)}); "
            "check its name and the network."
        ) from error
    limits.DATASET_ROWS.check(name, sum(table.num_rows for table in tables.values()))
    for table_name, table in tables.items():
        yield from convert_batches(table_name, table.schema, table.to_batches(BATCH_SIZE))


def _download_tables(name: str, split: str | None) -> dict[str, Any]:
    from huggingface_hub import file_exists

    parts = name.split("/", 2)
    repository_id = "/".join(parts[:2])
    config_name = parts[2] if len(parts) > 2 else None
    # With this scheme, a local directory of the same name is ignored.
    url = f"hf://datasets/{repository_id}"
    # `datasets` rejects a repository with a loading script, and never runs the script.
    script_name = repository_id.rpartition("/")[2] + ".py"
    if file_exists(repository_id, script_name, repo_type="dataset"):
        if not split:
            raise InputError(f"{name} does not list its splits; select one with --split.")
        return {f"{name}/{split}": _download_parquet_copy(url, config_name, split)}
    return _download_configs(name, url, config_name, split)


def _download_parquet_copy(url: str, config_name: str | None, split: str) -> Any:
    import datasets

    data_files = {split: f"{config_name or '*'}/{split}/*.parquet"}
    dataset = datasets.load_dataset(
        url, revision=PARQUET_REVISION, data_files=data_files, split=split
    )
    return dataset.data


def _download_configs(
    name: str, url: str, config_name: str | None, split: str | None
) -> dict[str, Any]:
    import datasets

    config_names = [config_name] if config_name else sorted(datasets.get_dataset_config_names(url))
    builders = {config: datasets.load_dataset_builder(url, config) for config in config_names}
    splits = sorted(
        {str(key) for builder in builders.values() for key in builder.config.data_files}
    )
    if split is None and len(splits) == 1:
        split = splits[0]
    if split not in splits:
        raise InputError(f"{name} has the splits {', '.join(splits)}; select one with --split.")
    return {
        f"{config}/{split}": datasets.load_dataset(
            url,
            config,
            split=split,
            # `split` alone would download the files of every split.
            data_files={split: list(builder.config.data_files[split])},
            # With `data_files`, the library ignores the class labels in the dataset card.
            features=builder.info.features,
        ).data
        for config, builder in builders.items()
        if split in builder.config.data_files
    }
