import csv

import pytest

from hgivr_core.datasets import Reading, load_dataset
from tests.datasets.helpers import BASE_ROW, write_image


@pytest.fixture
def image_paths(tmp_path):
    return [write_image(tmp_path / "pics/a.png", 40), write_image(tmp_path / "pics/b.png", 41)]


@pytest.fixture
def load_csv(tmp_path):
    def load_rows(*rows, name="set.csv", file_encoding="utf-8", **options):
        rows = [BASE_ROW | row for row in rows]
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding=file_encoding, newline="") as file:
            writer = csv.DictWriter(file, dict.fromkeys(key for row in rows for key in row))
            writer.writeheader()
            writer.writerows(rows)
        return load_dataset(path, Reading(**options))

    return load_rows
