"""The real `datasets` library against a loopback Hub."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest

from hgivr_core import InputError
from tests.datasets.fake_hub import FakeHub
from tests.datasets.helpers import load_summaries, write_image, write_jsonl, write_parquet

SUBJECTS_CARD = """---
configs:
- config_name: Math
  data_files:
  - {split: dev, path: Math/dev-*}
  - {split: testmini, path: Math/testmini-*}
- config_name: Art
  data_files:
  - {split: dev, path: Art/dev-*}
  - {split: testmini, path: Art/testmini-*}
---
"""
LABELS_CARD = """---
dataset_info:
  features:
  - {name: image, dtype: image}
  - {name: question, dtype: string}
  - name: label
    dtype: {class_label: {names: {'0': cat, '1': dog}}}
---
"""


def disable_dataset_viewer():
    """The viewer's API is on a subdomain, which the loopback Hub cannot serve."""
    import datasets

    datasets.config.USE_PARQUET_EXPORT = False


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with FakeHub(tmp_path_factory.mktemp("hub")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def load_from_hub(hub, tmp_path_factory):
    """Load in another process, since the libraries read the endpoint when they are imported."""
    cache_directory = tmp_path_factory.mktemp("cache")
    environment = {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": cache_directory,
        "HF_HUB_CACHE": cache_directory / "hub",
        "HF_DATASETS_CACHE": cache_directory / "datasets",
        "HF_HUB_OFFLINE": 0,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": 1,
        "HF_HUB_DISABLE_TELEMETRY": 1,
        "HF_UPDATE_DOWNLOAD_COUNTS": 0,
    }
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as executor:
        with pytest.MonkeyPatch.context() as monkeypatch:
            for name, value in environment.items():
                monkeypatch.setenv(name, str(value))
            executor.submit(disable_dataset_viewer).result()
        yield lambda name, **options: executor.submit(
            load_summaries, f"hf:{name}", **options
        ).result()


@pytest.fixture(scope="module")
def image_cell(hub):
    return {"bytes": write_image(hub.root / "image.png", 41).read_bytes(), "path": "image.png"}


@pytest.fixture(scope="module", autouse=True)
def subjects_repository(hub, image_cell):
    root = hub.root / "owner/subjects/main"
    for config in ("Art", "Math"):
        for shard in ("dev-0", "testmini-0", "testmini-1"):
            row = {"image": image_cell, "question": f"{config} {shard}?", "answer": "x"}
            write_parquet(root / config / f"{shard}.parquet", [row])
    (root / "README.md").write_text(SUBJECTS_CARD)


def test_read_hub_rows_downloads_one_split_once(hub, load_from_hub):
    hub.downloaded_paths.clear()
    for _ in range(2):
        assert load_from_hub("owner/subjects/Math", split="testmini") == [
            ("Math testmini-0?", (), ("x",), 41),
            ("Math testmini-1?", (), ("x",), 41),
        ]
    assert sorted(path for path in hub.downloaded_paths if path.endswith(".parquet")) == [
        "Math/testmini-0.parquet",
        "Math/testmini-1.parquet",
    ]


def test_read_hub_rows_reads_every_configuration(load_from_hub):
    summaries = load_from_hub("owner/subjects", split="dev")
    assert [summary[0] for summary in summaries] == ["Art dev-0?", "Math dev-0?"]


@pytest.mark.parametrize(
    ("name", "split", "message"),
    [
        ("owner/subjects", None, "splits dev, testmini; select one with --split"),
        ("owner/subjects", "test", "splits dev, testmini"),
        ("owner/subjects/Music", "dev", "'Music' not found.*Math"),
        ("owner/missing", None, "owner/missing cannot be loaded from the Hub.*doesn't exist"),
    ],
)
def test_read_hub_rows_rejects_unknown_name(load_from_hub, name, split, message):
    with pytest.raises(InputError, match=message):
        load_from_hub(name, split=split)


def test_read_hub_rows_applies_class_labels_of_card(hub, load_from_hub, image_cell):
    root = hub.root / "owner/labels/main"
    write_parquet(root / "test.parquet", [{"image": image_cell, "question": "What?", "label": 1}])
    (root / "README.md").write_text(LABELS_CARD)
    assert load_from_hub("owner/labels") == [("What?", (), ("dog",), 41)]


def test_read_hub_rows_downloads_image_directory(hub, load_from_hub):
    root = hub.root / "owner/images/main/test"
    write_image(root / "a.png", 42)
    write_image(root / "b.png", 43)
    write_jsonl(
        root / "metadata.jsonl", [{"file_name": "b.png", "question": "Who?", "answer": "x"}]
    )
    assert load_from_hub("owner/images") == [("Who?", (), ("x",), 43)]


def test_read_hub_rows_uses_parquet_copy_instead_of_script(hub, load_from_hub, image_cell):
    root = hub.root / "owner/scripted"
    for split in ("test", "train"):
        row = {"image": image_cell, "question": f"{split}?", "answer": "x"}
        write_parquet(root / f"parquet/default/{split}/0000.parquet", [row])
    (root / "main").mkdir()
    marker_path = root / "executed"
    (root / "main/scripted.py").write_text(f"open({str(marker_path)!r}, 'w').close()")
    for _ in range(2):
        assert load_from_hub("owner/scripted", split="test") == [("test?", (), ("x",), 41)]
    assert not marker_path.exists()
