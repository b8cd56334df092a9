import shutil

import av
import numpy as np
import pytest
from PIL import Image

from hgivr_core import InputError
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.media import load_media
from hgivr_core.media.loading import check_media
from tests.conftest import write_video

FAST_START = {"options": {"movflags": "faststart"}}


def write_noise_video(path, **options):
    """Write 6 seconds in which every frame takes about the same number of bytes."""
    generator = np.random.default_rng(0)

    def make_noise_frame():
        return Image.fromarray(generator.integers(0, 255, (48, 64, 3), dtype=np.uint8))

    return write_video(path, range(0, 6000, 40), paint=make_noise_frame, **options)


def overwrite_middle(path):
    data = path.read_bytes()
    third = len(data) // 3
    path.write_bytes(data[:third] + bytes(third) + data[2 * third :])


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", FAST_START), ("a.mkv", {}), ("a.avi", {"codec": "mpeg4"}), ("a.flv", {})],
)
def test_load_media_reports_truncated_video(tmp_path, name, options):
    path = write_noise_video(tmp_path / name, **options)
    assert load_media(path).notices == ()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    media = load_media(path)
    (notice,) = MediaContext(media.select_window(0, 1), "auto").notices
    assert f"ends early: only the first {media.video.duration:.1f} of its 6." in notice
    assert name not in notice
    assert media.decode_frames(200)[-1].time == pytest.approx(media.video.duration, abs=0.2)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.flv"])
def test_load_media_accepts_audio_longer_than_video(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as container:
        video = container.add_stream("libx264", rate=1, width=64, height=48)
        audio = container.add_stream("aac", rate=44_100, layout="mono")
        for _ in range(3):
            container.mux(video.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 48)))))
        audio_frame = av.AudioFrame.from_ndarray(np.zeros((1, 441_000), np.float32), "fltp", "mono")
        audio_frame.sample_rate, audio_frame.pts = 44_100, 0
        container.mux([*video.encode(), *audio.encode(audio_frame), *audio.encode()])
    assert load_media(tmp_path / name).notices == ()


def test_frames_rejects_video_damaged_midway(tmp_path):
    path = write_noise_video(tmp_path / "private.mp4")
    overwrite_middle(path)
    with pytest.raises(InputError, match=r"^The video is damaged"):
        load_media(path).decode_frames(8)
    with pytest.raises(InputError, match="damaged"):
        check_media(path)


def test_load_media_reports_frames_that_the_demuxer_skips(tmp_path):
    path = write_noise_video(tmp_path / "a.mkv")
    overwrite_middle(path)
    (notice,) = load_media(path).notices
    assert "damaged: frames between" in notice


def test_frames_rejects_replaced_or_deleted_video(tmp_path, clip):
    path = shutil.copy(clip, tmp_path / "a.mp4")
    excerpt = load_media(path).select_window(1, 2)
    shutil.copy(clip, path)
    assert len(excerpt.decode_frames(2)) == 2
    write_noise_video(path)
    with pytest.raises(InputError, match="changed after loading"):
        excerpt.decode_frames(2)
    path.unlink()
    with pytest.raises(InputError, match="deleted or moved"):
        excerpt.decode_frames(2)


@pytest.mark.parametrize("window", [(1, 2), (1e-5, 1 / 3), (1.23456789, float("inf"))])
def test_restore_window_selects_recorded_frames(clip, window):
    media = load_media(clip)
    excerpt = media.select_window(*window)
    assert media.restore_window(excerpt.digest) == excerpt


def test_restore_window_reads_format_1_digest(clip):
    media = load_media(clip)
    assert media.restore_window(media.digest) == media
    restored = media.restore_window(f"{media.digest}:1-2.5")
    assert restored.decode_frames(4) == media.select_window(1, 2.5).decode_frames(4)
    assert restored.digest == f"{media.digest}:1-2.5"
    for digest in ("0" * 64 + ":1-2", f"{media.digest}:9-12", f"{media.digest}:1"):
        assert media.restore_window(digest) is None
