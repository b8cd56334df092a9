import pytest

from hgivr_core import InputError
from hgivr_core.datasets import Reading
from tests.datasets.helpers import load_row, load_summaries, write_text


def test_media_resolver_confines_upload_to_its_directory(tmp_path, image_paths):
    (tmp_path / "upload").mkdir()
    for media_cell in (image_paths[0], "../pics/a.png"):
        path = write_text(
            tmp_path / "upload/set.csv", f"image,question,answer\n{media_cell},What?,x\n"
        )
        assert load_summaries(path)
        with pytest.raises(InputError, match="no file at"):
            load_summaries(path, uploaded=True)


def test_media_resolver_normalizes_list_and_upload_paths(tmp_path):
    list_row = load_row(tmp_path, image=r"['pics\tiny.png', 'pics\\b.png']")
    assert list_row.files == (tmp_path / "pics/tiny.png", tmp_path / "pics/b.png")
    uploaded = load_row(tmp_path, Reading(uploaded=True), image="scan!.png")
    assert uploaded.files == (tmp_path / "scan.png",)
