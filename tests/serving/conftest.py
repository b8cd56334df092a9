import threading

import pytest
from PIL import Image, ImageFile

from hgivr_core import ModelError
from hgivr_core.models import MODEL_CACHE, model_cache
from hgivr_core.run_parameters import create_task
from hgivr_core.serving.fair_queue import Client
from hgivr_core.serving.run_service import RunService
from hgivr_core.serving.settings import ServerSettings
from tests.fake_server import FakeServer
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel

CLIENT = Client("192.0.2.1", "session")
PUBLIC_SETTINGS = ServerSettings(models=("local", "openai:x"), behind_proxy=True)


@pytest.fixture
def scripted_loads(monkeypatch):
    """Loads scripted models. The load of a name that ends in "hung" lasts until the test ends."""
    test_ended = threading.Event()
    hung_threads = []

    def load_model(name, **arguments):
        if name.endswith("hung"):
            hung_threads.append(threading.current_thread())
            test_ended.wait(30)
            raise ModelError("The server timed out.")
        return ScriptedModel(describe="A pet.", default="B")

    MODEL_CACHE.clear()
    monkeypatch.setattr(model_cache, "load_model", load_model)
    yield
    test_ended.set()
    for thread in hung_threads:
        thread.join()
    MODEL_CACHE.clear()


@pytest.fixture
def service(scripted_loads):
    return RunService(ServerSettings(models=("local",)))


@pytest.fixture
def public_service(scripted_loads):
    return RunService(PUBLIC_SETTINGS)


def create_job(service, model=None, verifier=None, media=IMAGE, strategy="direct", **parameters):
    task = create_task(media, "Which?", choices=CHOICES, strategy=strategy, **parameters)
    return service.create_job(task, model, verifier)


@pytest.fixture
def other_server():
    server = FakeServer()
    yield server
    server.close()


@pytest.fixture(scope="session")
def large_image(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.png"
    Image.new("1", (9000, 9000)).save(path)
    return path


@pytest.fixture
def no_decoding(monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("pixels were decoded"))
