"""Seeded fuzzing: a corrupted media file either loads or raises InputError."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hgivr_core import InputError
from hgivr_core.media import load_media, read_media_header
from hgivr_core.media.loading import check_media
from tests.conftest import write_video

IMAGE_NAMES = ["a.jpg", "a.png", "a.bmp", "a.heic", "a.ico", "a.jp2"]
MULTIFRAME_NAMES = ["b.gif", "b.webp", "b.png", "b.avif", "b.tif", "b.pdf"]
VIDEO_NAMES = ["c.mp4", "c.mkv", "c.ts", "c.avi"]


def write_valid_file(path):
    first, *rest = (Image.new("RGB", (32, 24), color) for color in ("red", "green", "blue"))
    if path.name in VIDEO_NAMES:
        write_video(path, range(0, 480, 40), codec="mpeg4" if path.suffix == ".avi" else "libx264")
    elif path.name in MULTIFRAME_NAMES:
        first.save(path, save_all=True, append_images=rest)
    else:
        exif = Image.Exif()
        exif[0x0112] = 6
        first.save(path, exif=exif.tobytes())
    return path


@st.composite
def corrupt_bytes(draw, original):
    """Overwrite a few bytes of `original`, and sometimes truncate it."""
    data = bytearray(original)
    generator = draw(st.randoms(use_true_random=True))
    for _ in range(generator.randint(1, 4)):
        data[generator.randrange(len(data))] = generator.choice([0, 255, generator.randrange(256)])
    return bytes(data[: generator.randrange(len(data))] if generator.random() < 0.2 else data)


def decode_images(path):
    media = load_media(path)
    return [frame.image for frame in media.decode_frames(8)] if media.video else media.images


@pytest.mark.parametrize("name", IMAGE_NAMES + MULTIFRAME_NAMES + VIDEO_NAMES)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_check_media_predicts_whether_corrupted_file_loads(tmp_path, name):
    path = write_valid_file(tmp_path / name)
    assert decode_images(path)

    # Reading a PDF starts several processes.
    @settings(derandomize=True, deadline=None, max_examples=5 if name == "b.pdf" else 60)
    @given(corrupt_bytes(path.read_bytes()))
    def check_file(data):
        path.write_bytes(data)
        try:
            check_media(path)
        except InputError:
            with pytest.raises(InputError):
                decode_images(path)
        else:
            assert read_media_header(path).frame_count >= 1
            assert decode_images(path)

    check_file()


@pytest.mark.parametrize(
    ("name", "pattern", "replacement"),
    [
        pytest.param("a.jpg", rb"(\x01\x12\x00\x03)\x00", b"\\1\xff", id="orientation count"),
        pytest.param("b.gif", rb"(GIF89a.{4}).{3}.{12}", rb"\1\0\0\0", id="no palette"),
        pytest.param("b.avif", rb"(mdhd\x01.{19}).{4}", rb"\1\0\0\0\0", id="zero timescale"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_check_media_rejects_invalid_header_field(tmp_path, name, pattern, replacement):
    path = write_valid_file(tmp_path / name)
    path.write_bytes(re.sub(pattern, replacement, path.read_bytes(), count=1, flags=re.DOTALL))
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        check_media(path)
