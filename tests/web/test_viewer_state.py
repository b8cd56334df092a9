from itertools import pairwise

from gradio.utils import diff

from hgivr_core import InputError, ModelError
from hgivr_core.web import viewer_state
from hgivr_core.web.viewer_state import stream_viewer_states
from tests.serving.conftest import CLIENT, create_job


def test_updates_carry_only_new_events(service, monkeypatch):
    monkeypatch.setattr(viewer_state, "UPDATE_INTERVAL_SECONDS", 0)
    job = create_job(service, strategy="hgivr")
    states = list(stream_viewer_states(service, CLIENT, lambda: [job]))
    differences = "".join(str(diff(old, new)) for old, new in pairwise(states))
    assert len(states) > 10
    assert differences.count('"kind":"described"') == 1


def test_stream_reports_error_that_has_no_finished_event(service, monkeypatch):
    def fail_to_start(*_, **__):
        raise InputError("The video is damaged.")

    monkeypatch.setattr("hgivr_core.serving.run_jobs.execute", fail_to_start)
    states = list(stream_viewer_states(service, CLIENT, lambda: [create_job(service)]))
    assert states[-1]["error"] == "The video is damaged."


def test_stream_reports_error_after_last_run(service):
    def run_then_fail(client, jobs):
        yield from service.stream_runs(client, jobs)
        raise ModelError("The search failed.")

    jobs = [create_job(service)]
    states = list(stream_viewer_states(service, CLIENT, lambda: jobs, stream_events=run_then_fail))
    assert states[-1]["runs"][0]["status"] == {"state": "failed", "label": "The search failed."}
