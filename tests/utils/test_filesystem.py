import pytest

from hgivr_core import InputError
from hgivr_core.media import load_media
from hgivr_core.render.export import save_export
from hgivr_core.utils.filesystem import write_atomically


def test_write_atomically_preserves_permissions(tmp_path):
    (path := tmp_path / "trace.jsonl").touch(0o600)
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_expand_path_keeps_tilde_in_file_name():
    with pytest.raises(InputError, match="no file at ~draft"):
        load_media("~draft.png")


def test_save_export_rejects_csv_with_added_column(tmp_path):
    path = tmp_path / "runs.csv"
    save_export('"a","b"\r\n1,2\r\n', path, ".csv")
    save_export('"a","b"\r\n3,4\r\n', path, ".csv")
    path.write_bytes(path.read_bytes().replace(b'"b"', b'"b","mine"'))
    with pytest.raises(InputError, match="no such export"):
        save_export('"a","b"\r\n5,6\r\n', path, ".csv")
    assert "3,4" in path.read_text()
