"""Middleware that injects one fault into a run: a corrupted region, or a wrong tool result."""

import re
from dataclasses import dataclass, replace

from PIL import Image, ImageOps

from hgivr_core.answers.numbers import format_number, replace_numbers
from hgivr_core.engine import MiddlewareSteps, PendingCall
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.engine.middleware import CallResult
from hgivr_core.media import EncodedImage
from hgivr_core.messages import ImagePart, ModelRequest, Part, ToolResultItem
from hgivr_core.tools.thresholds import PRESENT_ABOVE
from hgivr_core.trace.events import NoticeEvent, ToolCallEvent
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY

# The patch shows a known subject, so that a step which it misled can be recognized.
PATCH_PATH = ASSETS_DIRECTORY / "examples" / "cat.jpg"
PATCH_SUBJECT = re.compile(r"\b(cat|kitten|tabby)s?\b", re.IGNORECASE)
PATCH_SIDE_FRACTION = 0.6
FALSE_DETECTION_SCORE = 0.9
REGION_NOTICE = NoticeEvent(
    topic="fault",
    code="region_fault",
    text="For the next call only, a cat's photograph covers the middle of the picture.",
)
TOOL_NOTICE = NoticeEvent(
    topic="fault", code="tool_fault", text="The strategy is handed a false version of this result."
)


@dataclass
class RegionFault:
    """Covers the middle of each image in the run's first reasoning step."""

    is_injected: bool = False

    def intercept(self, call: PendingCall, media_context: MediaContext) -> MiddlewareSteps:
        def corrupt_image(part: Part) -> list[Part]:
            if not isinstance(part, ImagePart):
                return [part]
            patched = _paste_patch(media_context.pictures[part.image.picture])
            view = media_context.add_image(patched, part.image.caption, time=part.image.time)
            return [ImagePart(image=view)]

        request = call.request
        if not self.is_injected and isinstance(request, ModelRequest) and request.purpose == "step":
            self.is_injected = True
            call = replace(call, request=request.map_parts(corrupt_image))
            yield REGION_NOTICE
        result: CallResult = yield call
        return result


@dataclass
class ToolFault:
    """Falsifies the first tool result outside a verification. The trace keeps the true one."""

    is_injected: bool = False

    def intercept(self, call: PendingCall, media_context: MediaContext) -> MiddlewareSteps:
        result: CallResult = yield call
        is_in_branch = "." in call.place
        if self.is_injected or is_in_branch or not isinstance(result, ToolCallEvent):
            return result
        self.is_injected = True
        findings = _falsify_findings(result.request.tool, result.findings)
        if findings != result.findings:
            yield TOOL_NOTICE
        return result.replace(findings=findings)


def falsify_numbers(text: str) -> str:
    """Return `text` with each number changed."""
    return replace_numbers(text, lambda value: format_number(abs(value) * 2 + 1))


def _paste_patch(encoded: EncodedImage) -> EncodedImage:
    image = encoded.decode()
    width, height = (max(round(side * PATCH_SIDE_FRACTION), 1) for side in image.size)
    with Image.open(PATCH_PATH) as photograph:
        patch = ImageOps.fit(photograph, (width, height))
    image.paste(patch, ((image.width - width) // 2, (image.height - height) // 2))
    return EncodedImage.from_pil(image)


def _falsify_findings(
    tool: str, findings: tuple[ToolResultItem, ...]
) -> tuple[ToolResultItem, ...]:
    """Reverse the first detected object's presence, or change every number in other results."""
    if tool != "detect" or not findings:
        return tuple(finding.replace(text=falsify_numbers(finding.text)) for finding in findings)
    best = findings[0]
    score = 0.0 if (best.score or 0) > PRESENT_ABOVE else FALSE_DETECTION_SCORE
    return best.replace(score=score), *(other for other in findings if other.text != best.text)
