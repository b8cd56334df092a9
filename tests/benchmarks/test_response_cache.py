import shelve

from PIL import Image

from benchmarks.response_cache import ResponseCache
from hgivr_core import run
from hgivr_core.engine import Options, Outcome, Strategy
from hgivr_core.engine.moves import call_model, call_tool, generate_final_answer
from hgivr_core.messages import ToolResultItem
from hgivr_core.trace.events import ToolCallEvent
from tests.scripted_model import CHOICES, IMAGE, ScriptedModel
from tests.scripted_tools import ScriptedTool


def make_each_kind_of_call(run, options):
    yield from call_tool("ocr", view=run.media_context.views[0])
    yield from call_model(run, "sample", "Describe it.", temperature=0.7)
    return Outcome((yield from generate_final_answer(run)), "answered")


STRATEGY = Strategy("each-kind", "", Options, make_each_kind_of_call)


def run_with_cache(store, response, model_name="first", media=IMAGE):
    """Return the answer, the OCR text and the purposes of the calls that reached the model."""
    model = ScriptedModel(default=response)
    result = run(
        media,
        "Which animal?",
        choices=CHOICES,
        model=model,
        strategy=STRATEGY,
        tools=[ScriptedTool("ocr", [ToolResultItem(text=response)])],
        middleware=[ResponseCache(store, model_name)],
    )
    [tool_call] = result.trace.get_events(ToolCallEvent)
    return result.answer, tool_call.findings[0].text, [call.purpose for call in model.requests]


def test_response_cache_serves_greedy_and_tool_calls_from_file(tmp_path):
    with shelve.open(tmp_path / "responses") as store:
        assert run_with_cache(store, "A") == ("cat", "A", ["sample", "answer"])
    with shelve.open(tmp_path / "responses") as store:
        assert run_with_cache(store, "B") == ("cat", "A", ["sample"])


def test_response_cache_separates_models_and_images():
    store = {}
    run_with_cache(store, "A")
    expected = ("dog", "B", ["sample", "answer"])
    assert run_with_cache(store, "B", model_name="second") == expected
    assert run_with_cache(store, "B", media=Image.new("RGB", (64, 48), "red")) == expected
