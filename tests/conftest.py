import av
import pytest
from PIL import Image

from hgivr_core import load_model
from hgivr_core.models import MODEL_CACHE
from hgivr_core.models.names import SMALLEST_CPU_MODEL
from tests.fake_server import FakeServer


@pytest.fixture(autouse=True)
def clear_model_cache():
    """A cached remote model would keep the previous test's server address."""
    yield
    MODEL_CACHE.clear()


@pytest.fixture
def server():
    fake_server = FakeServer()
    yield fake_server
    fake_server.close()


@pytest.fixture(scope="session")
def small_model():
    return load_model(SMALLEST_CPU_MODEL)


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (64, 48), "red").save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def write_video(path, stamps, codec="libx264", size=(64, 48), prepare=None, paint=None, **opening):
    """Frames at these milliseconds. Frame n is grey of level 2n, so that it can be recognised."""
    from fractions import Fraction

    with av.open(str(path), "w", **opening) as container:
        stream = container.add_stream(codec, rate=25, options={"g": "10"})
        context = stream.codec_context
        context.width, context.height = size
        context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for number, stamp in enumerate(stamps):
            image = paint() if paint else Image.new("RGB", size, (2 * number % 256,) * 3)
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = stamp, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", range(0, 4000, 40))
