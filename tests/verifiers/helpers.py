"""Runs verify-revise with scripted tools, so that a test can read one verifier's verdict."""

from PIL import Image

from hgivr_core.media import load_media
from hgivr_core.messages import ToolResultItem
from hgivr_core.trace.events import (
    VerificationEvent,
)
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY
from tests.scripted_model import (
    ScriptedModel,
    run_strategy,
    yes,
)
from tests.scripted_tools import ScriptedTool
from tests.tools.ocr_lines import create_lines, create_rows

CAT = ASSETS_DIRECTORY / "examples" / "cat.jpg"
COFFEE = ASSETS_DIRECTORY / "examples" / "coffee.jpg"
CHART = ASSETS_DIRECTORY / "examples" / "chart.png"
RECEIPT = (
    *create_rows("Cafe", Soup="$7.80", Tea="$2.20", Total="$10.00", Cash="$20.00"),
    *create_lines(("Invoice No: INV-2024-001", 0.4, 0.9)),
)


def is_copy_of(image, path):
    """Compare mean colors, so that a rescaled copy matches too."""
    mean_colors = (
        item.decode().resize((1, 1), Image.BOX).getpixel((0, 0))
        for item in (image, load_media(path).images[0])
    )
    return all(abs(first - second) <= 2 for first, second in zip(*mean_colors, strict=True))


def read_text(arguments, image):
    return RECEIPT if is_copy_of(image, CHART) else ()


def detect_objects(arguments, image):
    present_names = {"cat"} if is_copy_of(image, CAT) else set()
    present_names |= {"cup", "red cup", "plate"} if is_copy_of(image, COFFEE) else set()
    return tuple(
        ToolResultItem(
            text=name, score=0.6 if name in present_names else 0.001, box=(0.1, 0.1, 0.3, 0.3)
        )
        for name in arguments.names
    )


TOOLS = (ScriptedTool("ocr", read_text), ScriptedTool("detect", detect_objects))


def create_model(**script):
    defaults = {"default": "", "plan": "No", "probe": yes(0.9), "critic": yes(0.95), "answer": "B"}
    return ScriptedModel(**defaults | script)


def get_verdict(event, source="tool"):
    return next(verdict for verdict in event.verdicts if verdict.source == source)


def verify_steps(media, *steps):
    result = run_strategy(
        create_model(), "verify-revise", media=media, start=list(steps), revisions=0, tools=TOOLS
    )
    return result.trace.get_events(VerificationEvent)


def verify_answer(media, question, answer, **script):
    model = create_model(answer=answer, plain=answer, **script)
    return run_strategy(model, "verify-revise", question, None, media, revisions=0, tools=TOOLS)
