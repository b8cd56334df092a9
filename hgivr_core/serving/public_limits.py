"""What one run may cost on a public site. Media limits are checked before pixels are decoded."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from string import Formatter

from hgivr_core.engine import Options, Task
from hgivr_core.errors import InputError
from hgivr_core.fault_injection import ToolFault
from hgivr_core.limits import MEGA
from hgivr_core.media import EncodedImage, Media, MediaHeader, load_media, read_media_header
from hgivr_core.strategies import list_strategies
from hgivr_core.trace import Trace, parse_trace

# A phone's 50-megapixel photo and a 4K video fit.
MAX_IMAGE_MEGAPIXELS = 51
MAX_FRAME_MEGAPIXELS = 9
# Every frame of an animation and every page of a document is decoded.
MAX_TOTAL_MEGAPIXELS = 100
MAX_ANIMATION_FRAMES = 1_000
MAX_VIDEO_SECONDS = 600
MAX_VIDEO_FRAMES = 36_000
MAX_RUN_IMAGES = 16
MAX_TRACE_MB = 30
MAX_TRACE_MEGAPIXELS = 300
MAX_RUN_CHARACTERS = 20_000
# Each copy of a placeholder in a prompt repeats text that the character limit counts once.
MAX_PLACEHOLDER_COPIES = 3
BUDGET_OPTIONS = ("max_calls", "max_tokens", "max_thinking_tokens")


def check_task(task: Task) -> None:
    """Check the code, budget, text and images of `task`.

    Raises:
        InputError: The task holds code that the operator did not install, or is over a limit.
    """
    is_registered = list_strategies().get(task.strategy.name) == task.strategy
    # A fork of a fault-injection trace repeats the built-in fault.
    has_custom_middleware = any(type(hook) is not ToolFault for hook in task.middleware)
    if task.tools or has_custom_middleware or not is_registered:
        raise InputError("This site runs only its installed strategies and tools; choose one.")
    check_budget(task.options)
    check_text(task.options, task.question, task.start, task.edits, task.pool, task.prompts)
    for name, text in task.prompts.items():
        counts = Counter(field for _, field, _, _ in Formatter().parse(text) if field)
        copy_count = max(counts.values(), default=0)
        unit = "copies of one placeholder"
        _check_limit(f"The prompt {name!r}", copy_count, MAX_PLACEHOLDER_COPIES, unit, "use fewer")
    check_images(task.media.images)


def check_budget(options: Options) -> None:
    """Raise `InputError` if a budget in `options` is above its default."""
    for name in BUDGET_OPTIONS:
        if getattr(options, name) > (limit := getattr(Options(), name)):
            raise InputError(f"This site allows a {name} of at most {limit}; lower it.")


def check_text(*values: object) -> None:
    """Raise `InputError` if `values`, which are all inputs of one run, hold too much text."""
    character_count = sum(len(str(value)) for value in values)
    _check_limit("The run", character_count, MAX_RUN_CHARACTERS, "characters", "shorten the text")


def check_media_file(path: Path) -> MediaHeader:
    """Check and return the header of the media file at `path`.

    Raises:
        InputError: The file is over a limit, or its header is unreadable.
    """
    header = read_media_header(path)
    name = path.name
    if header.duration_seconds is None:
        _check_limit(name, header.megapixels, MAX_IMAGE_MEGAPIXELS, "megapixels", "scale it down")
        _check_limit(name, header.frame_count, MAX_ANIMATION_FRAMES, "frames", "shorten it")
        total = header.megapixels * header.frame_count
        unit = "megapixels over all frames or pages"
        _check_limit(name, total, MAX_TOTAL_MEGAPIXELS, unit, "shorten it or scale it down")
    else:
        unit = "megapixels per frame"
        _check_limit(name, header.megapixels, MAX_FRAME_MEGAPIXELS, unit, "scale it down")
        _check_limit(name, header.duration_seconds, MAX_VIDEO_SECONDS, "seconds", "shorten it")
        _check_limit(name, header.frame_count, MAX_VIDEO_FRAMES, "frames", "shorten it")
    return header


def check_media_files(paths: Collection[Path]) -> None:
    """Check the headers of one question's media files, `paths`, separately and in total.

    Raises:
        InputError: The files are over a limit, or a header is unreadable.
    """
    _check_limit("The question", len(paths), MAX_RUN_IMAGES, "images", "give fewer")
    headers = [check_media_file(path) for path in paths]
    image_headers = [header for header in headers if header.duration_seconds is None]
    total = sum(header.megapixels * header.frame_count for header in image_headers)
    _check_limit("The question", total, MAX_TOTAL_MEGAPIXELS, "megapixels", "give smaller images")


def check_images(images: Collection[EncodedImage]) -> None:
    """Check the `images` of one run, which can come from a document's pages or from a trace.

    Raises:
        InputError: There are too many images or pixels.
    """
    _check_limit("The run", len(images), MAX_RUN_IMAGES, "images or pages", "give fewer")
    total = _sum_megapixels(images)
    _check_limit("The run", total, MAX_TOTAL_MEGAPIXELS, "megapixels", "give smaller images")


def load_visitor_media(path: str | Path, *, public: bool) -> Media:
    """Load the file at `path`, within a public site's limits if `public` is true.

    Raises:
        InputError: The file is unreadable or over a limit.
    """
    if public:
        check_media_file(Path(path))
    media = load_media(path)
    if public:
        check_images(media.images)
    return media


def parse_visitor_trace(text: str, name: str = "The trace", *, public: bool) -> Trace:
    """Parse a trace that a browser sent.

    Args:
        text: The content of the trace file.
        name: What error messages call the trace.
        public: Whether a public site's limits apply.

    Raises:
        InputError: The trace is invalid or over a limit.
    """
    if not public:
        return parse_trace(text, name)
    remedy = "open it on your own machine"
    _check_limit(name, len(text) / MEGA, MAX_TRACE_MB, "MB", remedy)
    trace = parse_trace(text, name)
    total = _sum_megapixels(trace.pictures.values())
    _check_limit(name, total, MAX_TRACE_MEGAPIXELS, "megapixels", remedy)
    return trace


def _sum_megapixels(images: Collection[EncodedImage]) -> float:
    return sum(image.width * image.height for image in images) / MEGA


def _check_limit(name: str, value: float, limit: int, unit: str, remedy: str) -> None:
    if value > limit:
        amount = f"{value:,.1f}".removesuffix(".0")
        raise InputError(f"{name} has {amount} {unit}, and this site allows {limit:,}; {remedy}.")
