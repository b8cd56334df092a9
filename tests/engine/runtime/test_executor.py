"""Seeds, tools and media calls."""

import random

import pytest
from PIL import Image

from hgivr_core import InputError, run
from hgivr_core.engine.moves import (
    call_tool,
    crop_image,
    decode_frames,
    resize_image,
)
from hgivr_core.messages import ToolResultItem
from hgivr_core.tools import Tool, ToolArguments
from hgivr_core.trace.events import (
    ModelCallEvent,
)
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel, run_operation


def get_first_seed(question="Is it red?", media=IMAGE, seed=0):
    model = ScriptedModel(default="Yes")
    run(media, question, strategy="direct", model=model, seed=seed)
    return model.requests[0].seed


def test_call_seeds_give_independent_draws_across_questions():
    draws = [random.Random(get_first_seed(f"Is there a thing {n}?")).random() for n in range(200)]
    assert 80 <= sum(draw < 0.5 for draw in draws) <= 120


def test_call_seed_depends_on_run_seed_and_media():
    other_image = Image.new("RGB", (64, 48), "red")
    assert get_first_seed() == get_first_seed()
    assert len({get_first_seed(), get_first_seed(seed=1), get_first_seed(media=other_image)}) == 3


def test_call_seed_ignores_completion_order():
    class ReversedModel(ScriptedModel):
        def generate(self, requests, session):
            yield from reversed(list(super().generate(requests, session)))

    def get_seeds(kind, seed):
        trace = run(
            IMAGE, "What?", strategy="self-consistency", model=kind(default="Fur"), seed=seed
        ).trace
        return {call.place: call.request.seed for call in trace.get_events(ModelCallEvent)}

    assert get_seeds(ScriptedModel, 1) == get_seeds(ReversedModel, 1)
    assert not set(get_seeds(ScriptedModel, 1).values()) & set(get_seeds(ScriptedModel, 2).values())


def test_media_context_captions_frames_with_time(clip):
    model = ScriptedModel(answer="A")
    run(clip, "Which?", choices=CHOICES, strategy="direct", model=model, detail="low")
    captions = [view.caption for view in model.requests[0].views]
    assert captions == [f"Frame at {time} s:" for time in ("0.48", "1.48", "2.48", "3.48")]


class RepeatArguments(ToolArguments):
    count: int


class RepeatTool(Tool):
    name, description, arguments_class = "repeat", "Repeat a letter.", RepeatArguments

    def run(self, arguments, image, report):
        return (ToolResultItem(text="a" * arguments.count),)


def test_call_tool_uses_tool_passed_to_run():
    results, events = run_operation(
        lambda _: call_tool("repeat", count=3), ScriptedModel(), tools=[RepeatTool()]
    )
    assert results[0].text == "aaa"
    assert [event.request.arguments for event in events if event.kind == "tool"] == [{"count": 3}]
    assert RepeatTool().definition.parameters["required"] == ["count"]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("repeat", {"count": "many"}, "Invalid arguments for tool 'repeat' .count"),
        ("search", {}, "Unknown tool 'search'; choose from ocr"),
        ("ocr", {}, "needs an image"),
    ],
)
def test_call_tool_refuses_invalid_call(name, arguments, message):
    with pytest.raises(InputError, match=message):
        run_operation(lambda _: call_tool(name, **arguments), ScriptedModel(), tools=[RepeatTool()])


def test_media_calls_return_new_images(clip):
    def operation(run):
        frames = yield from decode_frames(2, (1.0, 2.0))
        crop = yield from crop_image(frames[0], (0, 0, 0.5, 0.5))
        views = (crop, (yield from resize_image(crop, 8)))
        widths = [run.media_context.pictures[view.picture].width for view in views]
        return [frame.time for frame in frames], widths

    assert run_operation(operation, ScriptedModel(), media=clip)[0] == ([1.24, 1.72], [32, 8])
