import threading

from hgivr_core import ModelError
from hgivr_core.models import model_cache
from hgivr_core.serving.preloader import StartupStatus
from hgivr_core.serving.run_service import RunService
from hgivr_core.serving.settings import ServerSettings
from hgivr_core.trace.events import ProgressEvent
from tests.scripted_model import ScriptedModel
from tests.serving.conftest import CLIENT, create_job


def start_service(*models):
    service = RunService(ServerSettings(models=models))
    service.start()
    return service


def test_stream_status_delivers_load_progress_to_each_subscriber(scripted_loads, monkeypatch):
    download_progress = ProgressEvent(label="Downloading", share=0.5)
    may_finish = threading.Event()

    def load_model(name, progress, **arguments):
        progress(download_progress)
        may_finish.wait(30)
        return ScriptedModel()

    monkeypatch.setattr(model_cache, "load_model", load_model)
    preloader = start_service("openai:x").preloader
    streams = [preloader.stream_status() for _ in range(2)]
    for stream in streams:
        assert any(status.progress == download_progress for status in stream)
    may_finish.set()
    assert [list(stream)[-1] for stream in streams] == [StartupStatus()] * 2


def test_hung_server_does_not_delay_error_of_other_model(scripted_loads):
    statuses = start_service("openai:hung", "openai:").preloader.stream_status()
    status = next(status for status in statuses if status.errors)
    assert "names no model" in status.errors[0]
    assert not status.is_complete


def test_startup_error_is_logged_and_cleared_by_successful_run(scripted_loads, monkeypatch, caplog):
    def refuse_load(name, **arguments):
        raise ModelError("The server is down.")

    with monkeypatch.context() as patch:
        patch.setattr(model_cache, "load_model", refuse_load)
        service = start_service("openai:x")
        status = list(service.preloader.stream_status())[-1]
    assert status.errors == ("openai:x cannot be loaded. The server is down.",)
    assert "The server is down." in caplog.text
    list(service.stream_runs(CLIENT, [create_job(service)]))
    assert list(service.preloader.stream_status()) == [StartupStatus()]
