"""`hgivr show`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hgivr_core.cli.console import print_message, stdout_console
from hgivr_core.render.export import export_html, save_export
from hgivr_core.render.terminal import format_result, render_events
from hgivr_core.trace import load_trace


def show_trace(
    trace: Annotated[Path, Argument(help="Read the recorded run from this file.")],
    html_path: Annotated[
        Path | None, Option("--html", help="Write the run to an HTML file that works offline.")
    ] = None,
) -> None:
    """Show a recorded run in the terminal, or export it."""
    loaded_trace = load_trace(trace)
    if html_path:
        save_export(export_html([loaded_trace]), html_path, ".html")
        print_message(f"Wrote {html_path}")
    elif end_event := render_events(loaded_trace.events, stdout_console):
        stdout_console.print(format_result(end_event), soft_wrap=True)
    else:
        stdout_console.print("\nThe trace ends here: the run was interrupted.")
