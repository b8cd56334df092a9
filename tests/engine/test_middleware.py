"""Middleware wraps every call, and keeps calls batched."""

from dataclasses import dataclass, replace

from hgivr_core import run
from hgivr_core.messages import ModelResponse
from hgivr_core.trace.events import CustomEvent, ModelCallEvent
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel


@dataclass
class SetTemperature:
    temperature: float
    call_count: int = 0

    def intercept(self, call, media_context):
        self.call_count += 1
        yield CustomEvent(name="intercepted", data={"count": self.call_count})
        return (yield replace(call, request=call.request.replace(temperature=self.temperature)))


class AnswerFromCache:
    def intercept(self, call, media_context):
        return (yield replace(call, cached_result=ModelResponse(content="C")))


def test_middleware_applies_outermost_first_and_keeps_batch():
    model = ScriptedModel(default="Answer: B")
    middleware = [SetTemperature(0.1), SetTemperature(0.2)]
    run(IMAGE, "Which?", strategy="self-consistency", model=model, middleware=middleware)
    assert [[request.temperature for request in batch] for batch in model.batches] == [[0.2] * 5]


def test_middleware_state_is_separate_for_each_run():
    middleware = [SetTemperature(0)]
    for _ in range(2):
        model = ScriptedModel(default="B")
        trace = run(IMAGE, "Which?", strategy="direct", model=model, middleware=middleware).trace
        assert [event.data for event in trace.get_events(CustomEvent)] == [{"count": 1}]


def test_middleware_cached_result_is_recorded_without_model_call():
    model = ScriptedModel()
    result = run(
        IMAGE,
        "Which?",
        choices=CHOICES,
        strategy="direct",
        model=model,
        middleware=[AnswerFromCache()],
    )
    assert (result.answer, result.calls, model.requests) == ("bird", 1, [])
    assert result.trace.get_events(ModelCallEvent)[0].reply.content == "C"
