import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from hgivr_core.datasets import load_dataset
from tests.datasets.helpers import (
    BASE_ROW,
    load_summaries,
)


@pytest.mark.usefixtures("image_paths")
def test_read_arrow_rows_maps_class_label_to_name(tmp_path):
    features = {"label": {"_type": "ClassLabel", "names": ["cat", "dog"]}}
    table = pa.Table.from_pylist([BASE_ROW | {"image": "pics/a.png", "label": 1}])
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(table.replace_schema_metadata(metadata), tmp_path / "set.parquet")
    assert load_summaries(tmp_path / "set.parquet")[0][2] == ("dog",)


def test_read_arrow_rows_preserves_float32_digits(tmp_path):
    table = {"image": ["a.png"], "question": ["How far?"], "answer": pa.array([3.3], pa.float32())}
    parquet.write_table(pa.table(table), tmp_path / "set.parquet")
    assert load_dataset(tmp_path / "set.parquet").sample_rows[0].sample.answers == ("3.3",)
