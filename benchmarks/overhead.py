"""Measures the time that the engine, the trace and the page add to the model's own."""

import tempfile
import time
from pathlib import Path
from statistics import median

import typer
from PIL import Image
from playwright.sync_api import Page

from benchmarks.serving import SERVER_URL, open_browser_page, run_server
from benchmarks.workloads import IMAGE_PATH, QUESTIONS
from hgivr_core import load_model, run
from hgivr_core.trace.events import ModelCallEvent

QUESTION, CHOICES = QUESTIONS[0]
IDLE_WAIT_MS = 1500
# Resolves to the milliseconds from the click to the new run's final answer.
TIME_RUN_SCRIPT = """() => new Promise((resolve) => {
    const root = document.querySelector(".inspector-host").shadowRoot;
    const previousPanel = root.querySelector(".pane");
    const startTime = performance.now();
    new MutationObserver(() => {
        const isFinished = !previousPanel.isConnected && root.querySelector(".answer.final");
        if (isFinished) resolve(performance.now() - startTime);
    }).observe(root, { childList: true, subtree: true });
    document.querySelector(".actions button").click();
})"""


def main(detail: str = "high", repeats: int = 5) -> None:
    """Time identical runs in the page and in Python, and print the medians after one warm-up."""
    model = load_model()
    measurements = []
    with (
        run_server("--detail", detail),
        open_browser_page() as page,
        tempfile.TemporaryDirectory() as directory,
    ):
        page.goto(SERVER_URL)
        page.get_by_label("Question").first.fill(QUESTION)
        page.get_by_label("Choices").first.fill("\n".join(CHOICES))
        trace_path = Path(directory, "trace.jsonl")
        for iteration in range(repeats + 1):
            # Each iteration has a new image, so that no cache applies.
            image_path = Path(directory, f"{iteration}.png")
            Image.open(IMAGE_PATH).rotate(iteration).save(image_path)
            page_seconds = _time_page_run(page, image_path)
            start_time = time.perf_counter()
            result = run(
                image_path, QUESTION, choices=CHOICES, model=model, detail=detail, trace=trace_path
            )
            python_seconds = time.perf_counter() - start_time
            calls = result.trace.get_events(ModelCallEvent)
            model_seconds = sum(call.reply.seconds for call in calls)
            measurements.append(
                (
                    model_seconds,
                    python_seconds / model_seconds - 1,
                    page_seconds / model_seconds - 1,
                )
            )
    seconds, python_overhead, page_overhead = map(median, zip(*measurements[1:], strict=True))
    print(
        f"model {seconds:.2f} s; engine and trace {python_overhead:+.1%}; "
        f"with the page {page_overhead:+.1%}"
    )


def _time_page_run(page: Page, image_path: Path) -> float:
    """Upload an image, and return the seconds from the click on Run to the final answer."""
    if (clear_button := page.locator("#media").get_by_label("Clear")).count():
        clear_button.click()
    page.locator("#media input[type=file]").set_input_files(image_path)
    page.wait_for_selector(".preview")
    page.wait_for_timeout(IDLE_WAIT_MS)
    milliseconds: float = page.evaluate(TIME_RUN_SCRIPT)
    page.wait_for_timeout(IDLE_WAIT_MS)
    return milliseconds / 1000


if __name__ == "__main__":
    typer.run(main)
