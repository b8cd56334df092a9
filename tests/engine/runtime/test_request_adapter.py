"""Requests are rewritten for a model's abilities and context length."""

import re

import pytest

from hgivr_core import InputError, load_model, run
from hgivr_core.engine import gather
from hgivr_core.engine.moves import call_model
from hgivr_core.errors import ContextLengthError
from hgivr_core.trace.events import (
    ModelCallEvent,
    NoticeEvent,
)
from tests.fake_server import HttpError, get_images
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel, run_operation, run_strategy


def list_removed_inputs(result):
    found = (
        re.search(r"went without (.*)\.", note.text)
        for note in result.trace.get_events(NoticeEvent)
    )
    return [match[1] for match in found if match]


def create_small_context_model(fits, **script):
    class SmallContextModel(ScriptedModel):
        def generate(self, requests, session):
            if not all(map(fits, requests)):
                raise ContextLengthError("It does not fit; shorten it.")
            yield from super().generate(requests, session)

    return SmallContextModel(**script)


def test_shrink_request_drops_older_descriptions_first():
    model = create_small_context_model(
        lambda request: request.text.count("sight") < 2,
        describe=["First sight.", "Second sight."],
        answer=["A", "B", "B"],
    )
    result = run_strategy(model)
    assert list_removed_inputs(result) == ["older descriptions"]
    assert "Second sight." in (sent := result.trace.get_events(ModelCallEvent)[-1].request.text)
    assert "First sight." not in sent


def test_shrink_request_lowers_detail_then_fails():
    model = create_small_context_model(lambda request: request.detail == "low", answer="A")
    result = run(IMAGE, "Which?", choices=CHOICES, strategy="direct", model=model, detail="high")
    assert list_removed_inputs(result) == ["its high detail", "its medium detail"]
    with pytest.raises(InputError, match="does not fit"):
        run_strategy(create_small_context_model(lambda request: False), "direct")


@pytest.mark.parametrize(
    "complaint",
    [
        "the request exceeds the available context size, try increasing it",
        "This model's maximum context length is 4096 tokens.",
        "prompt is too long: 213462 tokens > 200000 maximum",
    ],
)
def test_shrink_request_halves_frames_for_server(server, clip, complaint):
    def reply(body):
        if len(get_images(body)) > 2:
            raise HttpError(400, {"error": {"message": complaint}})
        return "B"

    server.respond = reply
    result = run_strategy(load_model("openai:stand-in", base_url=server.url), "direct", media=clip)
    assert (result.answer, list_removed_inputs(result)) == (
        "dog",
        ["4 of its 8 frames", "2 of its 4 frames"],
    )


def test_adapt_request_merges_images_into_contact_sheet(clip):
    model = ScriptedModel(max_images=1, answer="A")
    result = run_strategy(model, "direct", media=clip)
    assert len(model.requests[0].views) == 1
    assert "contact sheet" in result.trace.get_events(NoticeEvent)[0].text


def test_shrink_request_leaves_other_requests_of_batch_unchanged():
    model = create_small_context_model(
        lambda r: r.text == "short" or r.detail == "low", default="A"
    )
    calls, _ = run_operation(
        lambda run: gather([call_model(run, "test", text) for text in ("short", "long", "short")]),
        model,
        detail="high",
    )
    assert [call.request.detail for call in calls] == ["high", "low", "high"]


def test_adapt_request_refuses_json_schema_without_support():
    with pytest.raises(InputError, match="`json_schema`"):
        run_operation(
            lambda run: call_model(run, "test", "?", json_schema={"type": "object"}),
            ScriptedModel(),
        )
