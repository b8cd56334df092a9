"""The built-in tools. Each imports its library on first use."""

from importlib import import_module
from typing import Any

from pydantic import Field

from hgivr_core.media import EncodedImage
from hgivr_core.tools.base import (
    ProgressCallback,
    Tool,
    ToolArguments,
    ToolResults,
    translate_tool_errors,
)
from hgivr_core.tools.calculator import evaluate_expression
from hgivr_core.tools.retrieval import retrieve_passages
from hgivr_core.trace.events import ProgressEvent
from hgivr_core.utils.registry import Registry


class OcrTool(Tool[ToolArguments]):
    name = "ocr"
    description = "Read the lines of text in an image, with their boxes."
    arguments_class = ToolArguments
    needs_image = True

    def run(
        self, arguments: ToolArguments, image: EncodedImage | None, report: ProgressCallback
    ) -> ToolResults:
        report(ProgressEvent(label="Running OCR"))
        from hgivr_core.tools.ocr import read_text

        assert image is not None
        return read_text(image)

    def preload(self, report: ProgressCallback) -> None:
        # No session is created, because ONNX Runtime's thread pool does not survive a fork.
        import_module("hgivr_core.tools.ocr")


class DetectionArguments(ToolArguments):
    names: tuple[str, ...] = Field(min_length=1, description="The objects to find.")


class DetectionTool(Tool[DetectionArguments]):
    name = "detect"
    description = "Find the named objects in an image, with a score and a box for each."
    arguments_class = DetectionArguments
    needs_image = True

    def run(
        self, arguments: DetectionArguments, image: EncodedImage | None, report: ProgressCallback
    ) -> ToolResults:
        report(ProgressEvent(label="Detecting objects"))
        from hgivr_core.tools.detection import detect_objects

        assert image is not None
        return detect_objects(image, arguments.names, report)

    def preload(self, report: ProgressCallback) -> None:
        from hgivr_core.tools.detection import load_detector

        load_detector(report)


class CalculatorArguments(ToolArguments):
    expression: str = Field(description="Arithmetic on numbers, such as (3 + 4) / 2.")


class CalculatorTool(Tool[CalculatorArguments]):
    name = "calculate"
    description = "Evaluate an arithmetic expression."
    arguments_class = CalculatorArguments

    def run(
        self, arguments: CalculatorArguments, image: EncodedImage | None, report: ProgressCallback
    ) -> ToolResults:
        return evaluate_expression(arguments.expression)


class RetrievalArguments(ToolArguments):
    query: str = Field(description="What to search for.")
    documents: str = Field(description="The text to search.")


class RetrievalTool(Tool[RetrievalArguments]):
    name = "retrieve"
    description = "Find the sentences of a text that are relevant to a query."
    arguments_class = RetrievalArguments

    def run(
        self, arguments: RetrievalArguments, image: EncodedImage | None, report: ProgressCallback
    ) -> ToolResults:
        return retrieve_passages(arguments.query, arguments.documents)


def _create_builtin_tools() -> dict[str, Tool[Any]]:
    tools: list[Tool[Any]] = [OcrTool(), DetectionTool(), CalculatorTool(), RetrievalTool()]
    return {tool.name: tool for tool in tools}


TOOLS: Registry[Tool[Any]] = Registry("tool", _create_builtin_tools)


def preload_tools(report: ProgressCallback) -> None:
    """Download and load every registered tool, so that a process forked later needs no network.

    Args:
        report: Receives download progress.

    Raises:
        ModelError: A tool could not be downloaded or loaded.
    """
    for tool in TOOLS.values():
        with translate_tool_errors(tool.name):
            tool.preload(report)
