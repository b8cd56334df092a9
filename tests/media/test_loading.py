import struct
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageOps

from hgivr_core import InputError
from hgivr_core.media import (
    EncodedImage,
    MediaHeader,
    estimate_required_detail,
    load_media,
    read_media_header,
)
from hgivr_core.media.loading import check_media
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.conftest import write_video


def make_marked_image(size=(60, 40)):
    """Return a blue image whose top left quarter is red, so that its orientation is testable."""
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1] // 2))
    return image


def load_first_image(source):
    return load_media(source).images[0].decode()


def is_upright(image):
    corner, opposite = image.getpixel((4, 4)), image.getpixel((image.width - 4, image.height - 4))
    return (
        image.width > image.height
        and corner[0] > 200 > corner[2]
        and opposite[2] > 200 > opposite[0]
    )


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (3, Image.Transpose.ROTATE_180),
        (5, Image.Transpose.TRANSPOSE),
        (6, Image.Transpose.ROTATE_90),
    ],
)
def test_load_media_applies_exif_rotation_and_drops_metadata(tmp_path, orientation, stored):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = orientation, "SecretCamera"
    make_marked_image().transpose(stored).save(tmp_path / "a.jpg", exif=exif, comment="SecretNote")
    assert is_upright(load_first_image(tmp_path / "a.jpg"))
    assert is_upright(load_first_image(Image.open(tmp_path / "a.jpg")))
    assert b"Secret" not in load_media(tmp_path / "a.jpg").images[0].data


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.heic", "RGB"),
        ("a.avif", "RGB"),
        ("a.jpg", "CMYK"),
        ("a.png", "P"),
        ("a.gif", "P"),
        ("a.tif", "RGB"),
    ],
)
def test_load_media_detects_format_without_extension(tmp_path, name, mode):
    make_marked_image().convert(mode).save(tmp_path / name)
    assert is_upright(load_first_image((tmp_path / name).rename(tmp_path / "no extension")))


@pytest.mark.parametrize("max_level", [65535, 4095])
def test_load_media_preserves_high_bit_depth_range(tmp_path, max_level):
    Image.fromarray(np.tile(np.linspace(0, max_level, 64), (32, 1)).astype(np.uint16)).save(
        tmp_path / "a.png"
    )
    row = np.asarray(load_first_image(tmp_path / "a.png"))[0, :, 0]
    assert (row[0], row[-1]) == (0, 255)
    assert 120 < row[32] < 140


@pytest.mark.parametrize("colors", [["black"], ["white"], ["black", "white"]])
def test_load_media_selects_contrasting_background(colors):
    image = Image.new("RGBA", (200, 100), (0, 0, 0, 0))
    for row, color in enumerate(colors):
        ImageDraw.Draw(image).rectangle((20, 20 + 40 * row, 180, 30 + 40 * row), fill=color)
    grayscale = load_first_image(image).convert("L")
    for row in range(len(colors)):
        assert abs(grayscale.getpixel((100, 25 + 40 * row)) - grayscale.getpixel((2, 2))) > 100


@pytest.mark.parametrize("size", [(3000, 1), (1, 3000), (1, 1), (9000, 2)])
def test_load_media_pads_extreme_aspect_ratio(size):
    image = load_first_image(Image.new("RGB", size, "red"))
    assert max(image.size) / min(image.size) <= 8


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_load_media_reads_animation_as_video(tmp_path, name):
    first, *rest = (Image.new("RGB", (32, 32), color) for color in ("red", "green", "blue"))
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=[100, 500, 200])
    assert [frame.time for frame in load_media(tmp_path / name).decode_frames(8)] == [0, 0.1, 0.6]


def get_frame_indices(frames):
    return [round(frame.image.decode().getpixel((8, 8))[0] / 2) for frame in frames]


@pytest.mark.parametrize(
    ("name", "first", "options"),
    [
        ("a.mp4", 0, {}),
        ("late.mkv", 90_000, {}),
        ("late.ts", 5_000, {}),
        ("no-duration.webm", 0, {"codec": "libvpx", "options": {"live": "1"}}),
    ],
)
def test_frames_are_timed_from_first_frame(tmp_path, name, first, options):
    media = load_media(write_video(tmp_path / name, range(first, first + 24_000, 200), **options))
    frames = media.decode_frames(4)
    assert [frame.time for frame in frames] == pytest.approx([3, 9, 15, 21], abs=0.25)
    assert get_frame_indices(frames) == pytest.approx([frame.time * 5 for frame in frames], abs=1)


def test_frames_support_variable_frame_rate(tmp_path):
    timestamps = [*range(0, 1000, 20), *range(1000, 10_001, 1000)]
    times = [
        frame.time
        for frame in load_media(write_video(tmp_path / "a.mkv", timestamps)).decode_frames(4)
    ]
    assert times == [1, 3, 6, 8]


@pytest.mark.parametrize("count", [1, 3])
def test_frames_of_short_video_are_distinct(tmp_path, count):
    assert (
        len(load_media(write_video(tmp_path / "a.mp4", range(0, 40 * count, 40))).decode_frames(8))
        == count
    )


def test_frames_are_spread_over_window(clip):
    times = [frame.time for frame in load_media(clip).decode_frames(4, (1.0, 2.0))]
    assert times == pytest.approx([1.125, 1.375, 1.625, 1.875], abs=0.045)


def test_frames_apply_display_rotation(tmp_path):
    path = write_video(
        tmp_path / "a.mov",
        [0, 40],
        size=(40, 60),
        paint=lambda: make_marked_image().transpose(Image.Transpose.ROTATE_90),
        prepare=lambda stream: stream.set_display_rotation(-90),
    )
    assert is_upright(load_media(path).decode_frames(1)[0].image.decode())


def test_frames_apply_pixel_aspect_ratio(tmp_path):
    def set_wide_pixels(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    image = (
        load_media(write_video(tmp_path / "a.mp4", [0, 40], prepare=set_wide_pixels))
        .decode_frames(1)[0]
        .image
    )
    assert (image.width, image.height) == (128, 48)


def test_load_media_reports_cause_of_invalid_file(tmp_path, clip):
    Image.effect_noise((300, 300), 50).save(tmp_path / "complete.jpg")
    files = {
        "empty.png": (b"", "is empty"),
        "text.jpg": (b"hello there" * 20, "not an image or a video"),
        "truncated.jpg": ((tmp_path / "complete.jpg").read_bytes()[:3000], "cannot be read"),
        "list.m3u8": (
            f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{clip}\n#EXT-X-ENDLIST\n".encode(),
            "not an image",
        ),
        "list.txt": (b"ffconcat version 1.0\nfile complete.jpg\n", "not an image"),
    }
    for name, (data, cause) in files.items():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            load_media(tmp_path / name)
    with pytest.raises(InputError, match="no file"):
        load_media(tmp_path / "missing.png")
    with pytest.raises(InputError, match="alone"):
        load_media([clip, make_marked_image()])


def test_estimate_required_detail_depends_on_size_and_content():
    chart, photo = (
        Image.open(ASSETS_DIRECTORY / "examples" / name) for name in ("chart.png", "coffee.jpg")
    )
    assert estimate_required_detail(EncodedImage.from_pil(chart)) == "high"
    assert estimate_required_detail(EncodedImage.from_pil(chart.resize((64, 64)))) == "low"
    assert estimate_required_detail(EncodedImage.from_pil(photo)) == "low"


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_frames_apply_display_reflection(tmp_path, degrees):
    stored = ImageOps.mirror(make_marked_image()).rotate(-degrees, expand=True)
    path = write_video(
        tmp_path / "a.mov",
        [0, 40],
        size=stored.size,
        paint=lambda: stored,
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=True),
    )
    assert is_upright(load_media(path).decode_frames(1)[0].image.decode())


def test_frames_map_hdr_reference_white_to_white(tmp_path):
    def set_hlg(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = 18, 9

    reference_white = Image.new("RGB", (64, 48), (191, 191, 191))
    path = write_video(tmp_path / "a.mov", [0, 40], prepare=set_hlg, paint=lambda: reference_white)
    assert min(load_media(path).decode_frames(1)[0].image.decode().getpixel((9, 9))) > 240


def test_load_media_applies_rotation_despite_invalid_exif_tag(tmp_path):
    tags = struct.pack("<HHII", 274, 3, 1, 6) + struct.pack("<HHI4s", 282, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    make_marked_image().transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif)
    assert is_upright(load_first_image(tmp_path / "a.jpg"))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_load_media_applies_color_profile(tmp_path, mode):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    Image.new("RGB", (40, 40), "red").convert(mode).save(tmp_path / "a.png", icc_profile=swapped)
    assert load_first_image(tmp_path / "a.png").getpixel((9, 9)) == pytest.approx(
        (0, 255, 0), abs=4
    )


def test_load_media_decodes_large_jpeg_at_half_size(tmp_path):
    make_marked_image((8064, 3400)).save(tmp_path / "a.jpg")
    assert load_first_image(tmp_path / "a.jpg").size == (4032, 1700)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.heic", "a.gif", "a.bmp"])
def test_check_media_rejects_truncated_image(tmp_path, name):
    path = tmp_path / name
    Image.effect_noise((300, 300), 50).save(path)
    check_media(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    with pytest.raises(InputError, match=name):
        check_media(path)


@pytest.mark.parametrize(
    ("content", "media_type"),
    [
        (b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg"),
        ("Grüße\n".encode("utf-16"), "text/plain"),
        (b"PK\x03\x04" + bytes(26) + b"a.pdf%PDF-1.4", "application/zip"),
        (b"fLaC" + bytes(40), "audio/"),
    ],
)
def test_load_media_names_unsupported_type(tmp_path, content, media_type):
    (tmp_path / "upload").write_bytes(content)
    with pytest.raises(InputError, match=media_type) as error:
        load_media(tmp_path / "upload")
    assert "unsupported" in str(error.value)
    assert "damaged" not in str(error.value)


def test_read_media_header_decodes_no_pixels(tmp_path, clip, monkeypatch):
    first, *rest = (Image.new("RGB", (1000, 500), color) for color in ("red", "green", "blue"))
    first.save(tmp_path / "single.png")
    for name in ("a.gif", "a.webp", "a.png", "a.tif", "a.pdf"):
        first.save(tmp_path / name, save_all=True, append_images=rest)
    monkeypatch.setattr(Image.Image, "load", lambda _: pytest.fail("decoded pixels"))
    assert read_media_header(tmp_path / "single.png") == MediaHeader(0.5, 1)
    for name in ("a.gif", "a.webp", "a.png", "a.tif"):
        assert read_media_header(tmp_path / name) == MediaHeader(0.5, 3)
    assert read_media_header(tmp_path / "a.pdf") == MediaHeader(pytest.approx(2, abs=0.01), 3)
    assert read_media_header(clip) == MediaHeader(64 * 48 / 1e6, 100, pytest.approx(4))
