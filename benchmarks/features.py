"""Times everything but the model in Python, the terminal and the page, at two input sizes."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import typer
from PIL import Image
from playwright.sync_api import Page

from benchmarks.measurement import get_peak_memory_bytes, measure_seconds, run_in_subprocess
from benchmarks.runner import InstantModel
from benchmarks.serving import HGIVR_EXECUTABLE, SERVER_URL, open_browser_page, run_server
from benchmarks.workloads import IMAGE_PATH
from hgivr_core import Trace, fork, load_trace, run
from hgivr_core.render.export import export_html
from hgivr_core.trace.events import DescriptionEvent, ImageEvent

IMAGE_MEGAPIXELS = (5, 50)
VIDEO_MINUTES = (6, 60)
TRACE_EVENT_COUNTS = (500, 5000)
VIDEO_SIZE = (640, 360)
FRAME_RATE = 25
SEGMENT_SECONDS = 4


class Measurement(NamedTuple):
    """One row of the printed table."""

    feature: str
    seconds: float
    added_bytes: int | None = None


def main() -> None:
    """Print a Markdown table of the measurements."""
    print("|Feature|Seconds|Memory added|\n|---|---|---|")
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        media_paths = [_write_image(directory, megapixels) for megapixels in IMAGE_MEGAPIXELS]
        media_paths += [_write_video(directory, minutes) for minutes in VIDEO_MINUTES]
        trace_paths = [_write_trace(directory, count) for count in TRACE_EVENT_COUNTS]
        for feature, seconds, added_bytes in chain(
            _measure_python(media_paths, trace_paths),
            _measure_terminal(trace_paths),
            _measure_page(media_paths, trace_paths),
        ):
            memory = "" if added_bytes is None else f"{added_bytes / 1e6:.0f} MB"
            print(f"|{feature}|{seconds:.2f}|{memory}|", flush=True)


def _write_image(directory: Path, megapixels: int) -> Path:
    path = directory / f"{megapixels} megapixels.jpg"
    width = round((megapixels * 1.5e6) ** 0.5)
    Image.open(IMAGE_PATH).resize((width, width * 2 // 3)).save(path, quality=90)
    return path


def _write_video(directory: Path, minutes: int) -> Path:
    """Encode one short segment, and repeat its packets for `minutes`."""
    segment_path = directory / "segment.mkv"
    image = Image.open(IMAGE_PATH)
    width, height = VIDEO_SIZE
    with av.open(str(segment_path), "w") as container:
        stream = container.add_stream("libx264", rate=FRAME_RATE, options={"bf": "0"})
        stream.codec_context.width, stream.codec_context.height = VIDEO_SIZE
        for left in range(SEGMENT_SECONDS * FRAME_RATE):
            frame = av.VideoFrame.from_image(image.crop((left, 0, left + width, height)))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    path = directory / f"{minutes} minutes.mkv"
    with av.open(str(path), "w") as container:
        for offset_ms in range(0, minutes * 60_000, SEGMENT_SECONDS * 1000):
            with av.open(str(segment_path)) as segment:
                if offset_ms == 0:
                    output_stream = container.add_stream_from_template(segment.streams.video[0])
                for packet in segment.demux(video=0):
                    if packet.pts is not None:
                        packet.dts = packet.pts = packet.pts + offset_ms
                        packet.stream = output_stream
                        container.mux(packet)
    return path


def _write_trace(directory: Path, event_count: int) -> Path:
    result = run(IMAGE_PATH, "Which?", choices=["x", "y"], model=InstantModel())
    start_event, *events, end_event = result.trace.events
    repeatable_events = [event for event in events if not isinstance(event, ImageEvent)]
    padding = repeatable_events * (event_count // len(repeatable_events))
    path = directory / f"{event_count} events.jsonl"
    Trace((start_event, *events, *padding, end_event)).save(path)
    return path


def _ask_question(path: Path) -> None:
    run(path, "Which?", choices=["x", "y"], strategy="direct", model=InstantModel())


def _fork_trace(path: Path) -> None:
    trace = load_trace(path)
    fork(trace, trace.get_events(DescriptionEvent)[0].place, "A cup.", model=InstantModel())


def _export_trace(path: Path) -> None:
    export_html([load_trace(path)])


def _measure_call(feature: str, function: Callable[[Path], None], path: Path) -> Measurement:
    initial_peak_bytes = get_peak_memory_bytes()
    seconds = measure_seconds(partial(function, path))
    return Measurement(feature, seconds, get_peak_memory_bytes() - initial_peak_bytes)


def _measure_python(media_paths: list[Path], trace_paths: list[Path]) -> Iterator[Measurement]:
    for action, function, paths in (
        ("ask", _ask_question, media_paths),
        ("fork", _fork_trace, trace_paths),
        ("export", _export_trace, trace_paths),
    ):
        for path in paths:
            yield run_in_subprocess(_measure_call, f"Python: {action}, {path.stem}", function, path)


def _measure_terminal(trace_paths: list[Path]) -> Iterator[Measurement]:
    commands = {"help": ["--help"]}
    commands |= {f"show, {path.stem}": ["show", str(path)] for path in trace_paths}
    for name, arguments in commands.items():
        command = [str(HGIVR_EXECUTABLE), *arguments]
        run_command = partial(subprocess.run, command, capture_output=True, check=True)
        yield Measurement(f"Terminal: {name}", measure_seconds(run_command))


def _measure_page(media_paths: list[Path], trace_paths: list[Path]) -> Iterator[Measurement]:
    start_time = time.perf_counter()
    # The remote model gets no requests. Loading a local one would compete for the cores.
    with (
        run_server("--model", "openai:none", "--base-url", SERVER_URL),
        open_browser_page() as page,
    ):
        yield Measurement("Page: start the server", time.perf_counter() - start_time)
        seconds = measure_seconds(partial(_load_page, page))
        yield Measurement("Page: first paint of a lesson", seconds)
        for path in media_paths:
            seconds = _time_upload(page, path, container="#media", expected_selector=".preview")
            yield Measurement(f"Page: upload and preview, {path.stem}", seconds)
        for path in trace_paths:
            seconds = _time_upload(
                page, path, container="#runs", expected_selector="h2:text('Which?')"
            )
            yield Measurement(f"Page: open, {path.stem}", seconds)


def _load_page(page: Page) -> None:
    page.goto(SERVER_URL)
    page.wait_for_selector(".answer.final")


def _time_upload(page: Page, path: Path, *, container: str, expected_selector: str) -> float:
    _load_page(page)
    start_time = time.perf_counter()
    page.locator(f"{container} input[type=file]").set_input_files(path)
    page.wait_for_selector(expected_selector)
    return time.perf_counter() - start_time


if __name__ == "__main__":
    typer.run(main)
