"""`hgivr ask`."""

import json
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Argument, Context, Option

from hgivr_core.cli.console import show_loading_progress, stderr_console, stdout_console
from hgivr_core.cli.options import (
    BaseUrlOption,
    BitsOption,
    DetailOption,
    JsonOption,
    ModelOption,
    SeedOption,
    VerifierOption,
    VerifierUrlOption,
    create_model_specs,
    parse_assignments,
)
from hgivr_core.engine import execute
from hgivr_core.models import MODEL_CACHE
from hgivr_core.render.terminal import format_result, render_events
from hgivr_core.run_parameters import RunParameters, create_task
from hgivr_core.strategies import DEFAULT_STRATEGY
from hgivr_core.trace.serialization import check_destination, record_events

RUN_PARAMETER_NAMES = frozenset(field.name for field in fields(RunParameters))
"""A parameter of `ask_question` with one of these names is passed to `create_task`."""


def ask_question(
    command_context: Context,
    media: Annotated[Path, Argument(help="Read the image or the video from this file.")],
    question: Annotated[str, Argument(help="Ask this question about it.")],
    choices: Annotated[
        list[str] | None,
        Option("--choice", help="Add a choice to the question. Repeat the flag for each choice."),
    ] = None,
    context: Annotated[
        str | None, Option(help="Show this hint or passage before the question.")
    ] = None,
    answer_type: Annotated[
        str,
        Option(
            help="Request an answer of type choice, yes-no, number, short or long. "
            "With auto, the type is guessed from the question."
        ),
    ] = RunParameters.answer_type,
    strategy: Annotated[
        str, Option(help="Answer with this strategy. `hgivr strategies` lists them.")
    ] = DEFAULT_STRATEGY,
    options: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="KEY=VALUE",
            help="Set an option of the strategy. Repeat the flag for each option.",
        ),
    ] = None,
    start: Annotated[
        list[str] | None,
        Option(help="Continue from this reasoning step. Repeat the flag for each step."),
    ] = None,
    trace_path: Annotated[
        Path | None, Option("--trace", help="Record the run in this file.")
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
    verifier: VerifierOption = None,
    verifier_url: VerifierUrlOption = None,
    base_url: BaseUrlOption = None,
    bits: BitsOption = None,
    detail: DetailOption = RunParameters.detail,
    seed: SeedOption = RunParameters.seed,
) -> None:
    """Ask a question about an image or a video, and watch the run."""
    arguments = command_context.params | {"options": parse_assignments(options)}
    parameters = {name: arguments[name] for name in RUN_PARAMETER_NAMES & arguments.keys()}
    task = create_task(media, question, **parameters)
    if trace_path:
        check_destination(trace_path)
    specs = create_model_specs({"main": model, "verifier": verifier}, base_url, verifier_url, bits)
    with show_loading_progress() as progress:
        models = MODEL_CACHE.load_all(list(specs.values()), progress)
    # With --json, stdout holds only the object, and events are shown only on a terminal.
    console = (
        Console(stderr=True, quiet=not stderr_console.is_terminal) if as_json else stdout_console
    )
    with closing(execute(task, *models)) as events:
        recorded_events = record_events(events, trace_path) if trace_path else events
        end_event = render_events(recorded_events, console)
    assert end_event is not None
    if as_json:
        print(json.dumps(end_event.get_summary()))
    else:
        console.print(format_result(end_event), soft_wrap=True)
