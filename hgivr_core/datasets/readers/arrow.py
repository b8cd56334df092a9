"""Reads Parquet files, Arrow files and Arrow tables."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hgivr_core import limits
from hgivr_core.datasets.readers.rows import Row, convert_records

if TYPE_CHECKING:
    import pyarrow as pa

# Rows can embed images, so few are held in memory at a time.
BATCH_SIZE = 64


def read_arrow_rows(path: Path) -> Iterator[Row]:
    """Yield the rows of `path`, which is a Parquet file or an Arrow stream."""
    from pyarrow import ipc, parquet

    with path.open("rb") as file:
        if path.suffix.lower() == ".arrow":
            stream = ipc.open_stream(file)
            yield from convert_batches(path.name, stream.schema, stream)
        else:
            table = parquet.ParquetFile(file)
            limits.DATASET_ROWS.check(path.name, table.metadata.num_rows)
            yield from convert_batches(
                path.name, table.schema_arrow, table.iter_batches(BATCH_SIZE)
            )


def convert_batches(
    table_name: str, schema: "pa.Schema", batches: Iterable["pa.RecordBatch"]
) -> Iterator[Row]:
    """Convert Arrow data to rows.

    Args:
        table_name: The first part of each row's location.
        schema: The schema of `batches`.
        batches: The data.

    Yields:
        The rows, with each Hugging Face class label replaced by its name.
    """
    import pyarrow as pa

    class_labels = _get_class_labels(schema)
    # Converted to a 64-bit float, a 32-bit 3.3 would become 3.29999995.
    target_schema = pa.schema(
        field.with_type(pa.string()) if field.type == pa.float32() else field for field in schema
    )
    records = (record for batch in batches for record in batch.cast(target_schema).to_pylist())
    for row_number, record in enumerate(records, start=1):
        for column, class_label in class_labels.items():
            # Unlabeled rows, as in a test split, have the index -1.
            is_labeled = record[column] in range(class_label.num_classes)
            record[column] = class_label.int2str(record[column]) if is_labeled else None
        yield from convert_records([(f"{table_name}, row {row_number}", record)])


def _get_class_labels(schema: "pa.Schema") -> dict[str, Any]:
    # Importing `datasets` takes seconds, so it is skipped for a table without class labels.
    if b"ClassLabel" not in (schema.metadata or {}).get(b"huggingface", b""):
        return {}
    from datasets import ClassLabel, Features

    features = Features.from_arrow_schema(schema)
    return {name: feature for name, feature in features.items() if isinstance(feature, ClassLabel)}
