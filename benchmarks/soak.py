"""Checks a server for leaks while eight clients send mixed requests and cancel some of them."""

import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import typer
from gradio_client import Client, handle_file
from PIL import Image

from benchmarks.serving import SERVER_URL, run_server
from hgivr_core.models.names import SMALLEST_CPU_MODEL

CLIENT_COLORS = ("red", "blue", "green", "yellow", "black", "white", "orange", "purple")
STRATEGIES = ("direct", "direct", "auto", "cot", "hgivr", "self-consistency", "avcr")
ROUND_COUNT = 4
CANCEL_PROBABILITY = 0.25
MAX_OUTPUT_TOKENS = 24
IDLE_SECONDS = 2


def main(requests: int = 320, model: str = SMALLEST_CPU_MODEL) -> None:
    """Print the outcomes of each round, and the idle server's memory, threads and CPU use."""
    requests_per_client = requests // ROUND_COUNT // len(CLIENT_COLORS)
    with (
        run_server("--model", model) as server,
        tempfile.TemporaryDirectory() as directory,
        ThreadPoolExecutor(len(CLIENT_COLORS)) as executor,
    ):
        for round_index in range(ROUND_COUNT):
            run_client = partial(_run_client, Path(directory), round_index, requests_per_client)
            outcomes = sum(executor.map(run_client, CLIENT_COLORS), Counter[str]())
            time.sleep(IDLE_SECONDS)
            cpu_percent = server.cpu_percent(IDLE_SECONDS)
            print(
                f"{dict(outcomes)}; then {server.memory_info().rss / 1e9:.2f} GB, "
                f"{server.num_threads()} threads, {cpu_percent:.0f}% of a core",
                flush=True,
            )


def _run_client(directory: Path, round_index: int, request_count: int, color: str) -> Counter[str]:
    """Ask about an image of the client's own color, so that another client's answer is detected."""
    rng = random.Random(f"{round_index}/{color}")
    image_path = directory / f"{color}.png"
    Image.new("RGB", (200 + round_index, 200), color).save(image_path)
    client = Client(SERVER_URL, verbose=False, analytics_enabled=False)
    outcomes = Counter[str]()
    for _ in range(request_count):
        strategy = rng.choice(STRATEGIES)
        job = client.submit(
            handle_file(image_path),
            "What color is the image?",
            strategy=strategy,
            options={"max_tokens": MAX_OUTPUT_TOKENS}
            | ({"budget": 0} if strategy == "auto" else {}),
            detail="low",
            api_name="/ask",
        )
        if rng.random() < CANCEL_PROBABILITY:
            while not job.outputs() and not job.done():
                time.sleep(0.02)
            job.cancel()
            outcomes["cancelled"] += 1
        elif strategy == "direct":
            outcomes["own color" if color in job.result()["answer"].lower() else "other"] += 1
        else:
            outcomes[job.result()["kind"]] += 1
    client.close()
    return outcomes


if __name__ == "__main__":
    typer.run(main)
