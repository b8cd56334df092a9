import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image

from hgivr_core import InputError, limits, load_trace, stream
from hgivr_core.datasets import load_dataset
from hgivr_core.media import load_media
from tests.conftest import write_video
from tests.scripted_model import IMAGE, ScriptedModel, run_strategy


def test_limits_are_documented():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = [v for v in vars(limits).values() if isinstance(v, limits.Limit)]
    assert [limit for limit in stated if f"| {limit.maximum:,} {limit.unit} |" not in page] == []


@pytest.mark.parametrize(
    ("question", "settings", "cause"),
    [
        ("?" * 10_001, {}, "question is over the limit of 10,000 characters"),
        ("Which?", {"context": "a" * 100_001}, "context is over"),
        ("Which?", {"choices": list(map(str, range(27)))}, "26 choices"),
        ("Which?", {"choices": ["a", "b" * 2001]}, "A choice is over"),
        ("Which?", {"strategy": "cot", "start": ["A step."] * 51}, "50 steps"),
        ("Which?", {"strategy": "cot", "start": ["a" * 10_001]}, "A step is over"),
    ],
    ids=range(6),
)
def test_stream_refuses_text_over_limit(question, settings, cause):
    with pytest.raises(InputError, match=cause):
        stream(IMAGE, question, model="no/such-model", **settings)


def write_sparse_file(path, megabytes):
    with path.open("wb") as file:
        file.truncate(megabytes * 1_000_000)
    return path


def write_png_with_false_size(path, side):
    """A tiny PNG whose header claims this many pixels a side."""
    Image.new("RGB", (1, 1)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    return path


def write_large_animation(path):
    frames = [Image.new("P", (8, 8), n % 2) for n in range(200)]
    for frame in frames:
        frame.putpalette([0, 0, 0, 255, 255, 255])
    frames[0].save(path, save_all=True, append_images=frames[1:])
    data = path.read_bytes()
    path.write_bytes(data[:6] + struct.pack("<HH", 4000, 4000) + data[10:])
    return path


def set_wide_pixel_ratio(stream):
    stream.codec_context.sample_aspect_ratio = 250


def write_compressed_workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(501):
            member.write(bytes(1_000_000))
    return path


@pytest.mark.parametrize(
    ("read", "make", "cause"),
    [
        (load_media, lambda d: write_sparse_file(d / "a.mp4", 16_001), "16,000 MB"),
        (load_media, lambda d: write_png_with_false_size(d / "a.png", 13_200), "170 megapixels"),
        (load_media, lambda d: write_png_with_false_size(d / "a.png", 60_000), "170 megapixels"),
        (load_media, lambda d: write_large_animation(d / "a.gif"), "over all frames"),
        (load_media, lambda d: write_video(d / "a.mkv", [0, 7 * 3_600_000]), "6 hours"),
        (
            load_media,
            lambda d: write_video(d / "a.mp4", [0], size=(640, 480), prepare=set_wide_pixel_ratio),
            "megapixels a frame",
        ),
        (load_media, lambda d: [IMAGE] * 33, "32 images"),
        (load_trace, lambda d: write_sparse_file(d / "a.jsonl", 251), "250 MB"),
        (load_dataset, lambda d: write_sparse_file(d / "a.csv", 2001), "2,000 MB"),
        (load_dataset, lambda d: write_compressed_workbook(d / "a.xlsx"), "when unpacked"),
    ],
    ids=range(10),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_loader_refuses_file_over_limit(tmp_path, read, make, cause):
    with pytest.raises(InputError, match=cause):
        read(make(tmp_path))


def test_load_dataset_refuses_too_many_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DATASET_ROWS", limits.DATASET_ROWS._replace(maximum=2))
    (tmp_path / "a.csv").write_text("image,question,answer\n" + "a.png,What?,cat\n" * 3)
    with pytest.raises(InputError, match="2 rows"):
        load_dataset(tmp_path / "a.csv")


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with ulimit")
def test_ask_refuses_pixel_bomb_within_resource_limits(tmp_path):
    command = [
        Path(sys.executable).with_name("hgivr"),
        "ask",
        write_png_with_false_size(tmp_path / "a.png", 13_300),
    ]
    capped = ["sh", "-c", 'ulimit -t 10 && ulimit -d 500000 && exec "$@"', "sh", *command, "What?"]
    done = subprocess.run(capped, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "170 megapixels" in done.stderr


def test_run_accepts_large_photo_and_long_video(tmp_path):
    Image.new("RGB", (8660, 5774), "teal").save(tmp_path / "big.jpg")
    hour = write_video(tmp_path / "hour.mp4", range(0, 3_600_000, 2000))
    model = ScriptedModel(answer="A")
    assert run_strategy(model, "direct", media=tmp_path / "big.jpg").answer == "cat"
    assert run_strategy(model, "direct", media=hour).trace.started.views[-1].time > 3300
