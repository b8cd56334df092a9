"""Runs OCR and the detector for a run, and caches their results."""

from collections.abc import Sequence
from dataclasses import dataclass

from hgivr_core.engine.commands import Steps
from hgivr_core.engine.moves.calls import call_tool
from hgivr_core.engine.moves.media import resize_image
from hgivr_core.engine.moves.printed_values import ComputedAnswer, OcrResults, compute_answer
from hgivr_core.engine.moves.views import are_photographs, select_views
from hgivr_core.engine.prompt_template import define_prompt
from hgivr_core.engine.run import Run
from hgivr_core.heuristics.objects import is_unmodified_name
from hgivr_core.messages import ImageReference, ToolResultItem
from hgivr_core.tools.thresholds import ABSENT_BELOW, MIN_OCR_SCORE, PRESENT_ABOVE
from hgivr_core.trace.events import AnswerEvent

TRANSCRIPT = define_prompt("transcript", "The text reads: {lines}.")
MAX_LINES_PER_VIEW = 60
MAX_TRANSCRIPT_LINES = 240
RESCALE_FACTOR = 0.9
# RapidOCR scales a larger image down to this side, which would undo RESCALE_FACTOR.
MAX_TOOL_INPUT_SIDE = 2000


@dataclass(frozen=True)
class Detection:
    """An object's best box among several views. `is_present` is None if that is inconclusive."""

    view: ImageReference
    result: ToolResultItem
    is_present: bool | None


class ToolResultCache:
    """Calls OCR and the detector at most once for each image and object name.

    Args:
        run: The current run.
        has_text: Whether the media is believed to hold text, so that verifiers should run OCR.

    Attributes:
        question_views: The views that the question refers to.
        computed_answer: The latest result of `compute_answer`.
        rescaled_tools: The tools whose result failed verification. They read rescaled copies.
    """

    def __init__(self, run: Run, *, has_text: bool = True) -> None:
        self.has_text = has_text
        self.question_views = select_views(run, run.question.text)
        self.computed_answer: ComputedAnswer | None = None
        self.rescaled_tools: set[str] = set()
        self._run = run
        self._lines: dict[str, tuple[ToolResultItem, ...]] = {}
        self._detections: dict[tuple[str, str], ToolResultItem] = {}
        self._rescaled_views: dict[ImageReference, ImageReference] = {}

    def read_text(
        self, views: Sequence[ImageReference], *, rescale: bool = False
    ) -> Steps[OcrResults]:
        """Return the legible lines of each of `views` or, with `rescale`, of a rescaled copy."""
        results = {}
        for view in views:
            source = yield from self._get_tool_input("ocr", view, rescale=rescale)
            if source.picture not in self._lines:
                lines = yield from call_tool("ocr", view=source)
                self._lines[source.picture] = tuple(
                    line for line in lines if (line.score or 0) >= MIN_OCR_SCORE
                )
            results[view] = self._lines[source.picture]
        return results

    def read_transcript(self) -> Steps[str]:
        """Return the text of `question_views` for a prompt, each view's after its caption."""
        results = yield from self.read_text(self.question_views)
        views_by_text: dict[tuple[str, ...], ImageReference] = {}
        for view, lines in results.items():
            if lines:
                views_by_text.setdefault(tuple(line.text for line in lines), view)
        line_limit = min(MAX_TRANSCRIPT_LINES // max(len(views_by_text), 1), MAX_LINES_PER_VIEW)
        passages = []
        for texts, view in views_by_text.items():
            passage = self._run.format_prompt(TRANSCRIPT, lines="; ".join(texts[:line_limit]))
            passages.append(f"{view.caption} {passage}".lstrip())
        return " ".join(passages)

    def detect_objects(
        self, names: Sequence[str], views: Sequence[ImageReference], *, rescale: bool = False
    ) -> Steps[dict[str, Detection]]:
        """Return each of `names` with its best box in `views` or, with `rescale`, in copies."""
        candidates: dict[str, list[tuple[ImageReference, ToolResultItem]]] = {}
        for view in views if names else ():
            source = yield from self._get_tool_input("detect", view, rescale=rescale)
            new_names = [name for name in names if (source.picture, name) not in self._detections]
            if new_names:
                for result in (yield from call_tool("detect", names=new_names, view=source)):
                    self._detections.setdefault((source.picture, result.text), result)
            for name in names:
                if cached_result := self._detections.get((source.picture, name)):
                    candidates.setdefault(name, []).append((view, cached_result))
        detections = {}
        for name, pairs in candidates.items():
            view, result = max(pairs, key=lambda pair: pair[1].score or 0)
            detections[name] = Detection(view, result, self._classify_presence(result, views))
        return detections

    def compute_answer(self) -> Steps[ComputedAnswer | None]:
        """Compute the answer from the values printed in `question_views`, if they determine it."""
        ocr_results = yield from self.read_text(self.question_views)
        self.computed_answer = yield from compute_answer(self._run, ocr_results)
        return self.computed_answer

    def is_computed(self, answer: AnswerEvent) -> bool:
        """Return whether `answer` equals `computed_answer`."""
        return bool(self.computed_answer and answer.matches_any([self.computed_answer.answer]))

    def _classify_presence(
        self, result: ToolResultItem, views: Sequence[ImageReference]
    ) -> bool | None:
        score = result.score or 0
        if score > PRESENT_ABOVE:
            return True if is_unmodified_name(result.text) else None
        # Absence from some frames says nothing about the rest of a video.
        is_reliable = not self._run.media_context.media.video and are_photographs(self._run, views)
        return False if score < ABSENT_BELOW and is_reliable else None

    def _get_tool_input(
        self, tool_name: str, view: ImageReference, *, rescale: bool
    ) -> Steps[ImageReference]:
        """A tool repeats its errors on the same pixels, but makes others at another size."""
        if not rescale and tool_name not in self.rescaled_tools:
            return view
        if view not in self._rescaled_views:
            image = self._run.media_context.pictures[view.picture]
            side = min(max(image.width, image.height), MAX_TOOL_INPUT_SIDE) * RESCALE_FACTOR
            self._rescaled_views[view] = yield from resize_image(view, max(round(side), 1))
        return self._rescaled_views[view]
