"""Times the engine, a plain transformers loop and a server on the same calls."""

import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.baselines import Timing, time_plain_loop, time_server
from benchmarks.workloads import WARM_UP_WORKLOAD, WORKLOADS
from hgivr_core import Trace, load_model
from hgivr_core.engine import Task, execute
from hgivr_core.models import Model
from hgivr_core.models.names import DEFAULT_CPU_MODEL
from hgivr_core.trace import record_events
from hgivr_core.trace.events import ModelCallEvent

# A baseline's prompts differ from the engine's by a few separator tokens at most.
TOKEN_TOLERANCE = 0.05
HEADER = "|Workload|Question|Tokens in / out|Engine|Plain loop|Ratio|Server|Ratio|"


def main(
    model_name: Annotated[str, typer.Option("--model")] = DEFAULT_CPU_MODEL,
    server: Annotated[
        str, typer.Option(help="Time the OpenAI-compatible server at this URL.")
    ] = "",
    low_server: Annotated[
        str, typer.Option(help="Use this server, which must not tile images, for low detail.")
    ] = "",
    plain: Annotated[bool, typer.Option(help="Time the plain loop on first questions.")] = True,
    only: Annotated[
        list[str] | None, typer.Option(help="Run only workloads whose name contains this text.")
    ] = None,
) -> None:
    """Print a Markdown table with a row for each workload and question."""
    model = load_model(model_name)
    workloads = [
        workload
        for workload in WORKLOADS
        if not only or any(text in workload.name for text in only)
    ]
    # A separate process isolates the plain loop from the engine's allocator and thread settings.
    with (
        tempfile.TemporaryDirectory() as directory_name,
        ProcessPoolExecutor(1, get_context("spawn")) as plain_executor,
    ):
        directory = Path(directory_name)
        _, warm_up_trace = _time_engine(
            WARM_UP_WORKLOAD.create_tasks(0, directory)[0], model, directory
        )
        if plain:
            plain_executor.submit(time_plain_loop, model_name, warm_up_trace).result()
        print(f"{HEADER}\n|{'---|' * (HEADER.count('|') - 1)}")
        for workload in workloads:
            url = low_server if workload.is_single_tile else server
            tasks = workload.create_tasks(random.getrandbits(24), directory)
            for ordinal, task in zip(("first", "second"), tasks, strict=True):
                engine_timing, trace = _time_engine(task, model, directory)
                calls = trace.get_events(ModelCallEvent)
                output_tokens = sum(call.reply.usage.output_tokens for call in calls)
                plain_timing = None
                if plain and ordinal == "first":
                    plain_timing = plain_executor.submit(
                        time_plain_loop, model_name, trace
                    ).result()
                cells = [
                    workload.name,
                    ordinal,
                    f"{engine_timing.input_tokens} / {output_tokens}",
                    f"{engine_timing.seconds:.2f} s",
                    *_format_comparison(plain_timing, engine_timing),
                    *_format_comparison(time_server(url, trace) if url else None, engine_timing),
                ]
                print(f"|{'|'.join(cells)}|", flush=True)


def _time_engine(task: Task, model: Model, directory: Path) -> tuple[Timing, Trace]:
    start_time = time.perf_counter()
    trace = Trace.from_events(record_events(execute(task, model), directory / "trace.jsonl"))
    seconds = time.perf_counter() - start_time
    input_tokens = sum(call.reply.usage.input_tokens for call in trace.get_events(ModelCallEvent))
    return Timing(seconds, input_tokens), trace


def _format_comparison(baseline: Timing | None, engine: Timing) -> tuple[str, str]:
    """Return the baseline's time and ratio, marked if its prompts had another length."""
    if baseline is None:
        return "", ""
    duration = f"{baseline.seconds:.2f} s"
    ratio = f"{baseline.seconds / engine.seconds:.2f}x"
    if abs(baseline.input_tokens - engine.input_tokens) > TOKEN_TOLERANCE * engine.input_tokens:
        return f"{duration} on {baseline.input_tokens} tokens", f"{ratio}*"
    return duration, ratio


if __name__ == "__main__":
    typer.run(main)
