import pytest

from hgivr_core import InputError
from hgivr_core.datasets import load_dataset, select_samples
from tests.conftest import write_video
from tests.datasets.helpers import BASE_ROW, write_image, write_jsonl


@pytest.mark.usefixtures("image_paths")
def test_select_samples_interleaves_datasets_with_stable_prefix(tmp_path):
    rows = [
        BASE_ROW | {"id": f"q{index}", "image": "pics/a.png", "answer": "x"} for index in range(9)
    ]
    datasets = [load_dataset(write_jsonl(tmp_path / f"{name}.jsonl", rows)) for name in "xy"]
    first_keys, all_keys = (
        [
            resolved_sample.sample.key
            for resolved_sample in select_samples(datasets, limit, shuffle=1)
        ]
        for limit in (3, 8)
    )
    assert first_keys == all_keys[:3] != ["x/q0", "y/q0", "x/q1"]
    assert [key[0] for key in first_keys] == list("xyx")


def test_select_samples_reports_truncated_image_by_row(load_csv, tmp_path):
    write_image(tmp_path / "a.png")
    data = write_image(tmp_path / "b.jpg", 6000).read_bytes()
    (tmp_path / "b.jpg").write_bytes(data[:-100])
    with pytest.raises(InputError, match=r"^set\.csv, line 3: .*b\.jpg"):
        select_samples([load_csv({"answer": "x"}, {"image": "b.jpg", "answer": "x"})])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"image": "a.png", "clip_start": 0, "clip_end": 1}, "it is not a video"),
        ({"image": "a.mp4", "clip_start": 5, "clip_end": 6}, "its duration is 1 s"),
        ({"image": "a.mp4|a.png"}, "cannot be mixed"),
        ({"image": "|".join(["a.png"] * 33)}, "32 images"),
    ],
)
def test_select_samples_reports_media_that_cannot_load(load_csv, tmp_path, cells, message):
    write_image(tmp_path / "a.png")
    write_video(tmp_path / "a.mp4", range(0, 1000, 40))
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        select_samples([load_csv(cells | {"answer": "x"})])
