"""The commands' output: results on stdout, and messages and progress on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from hgivr_core.models.loading import ProgressCallback
from hgivr_core.render.terminal import create_text, format_progress
from hgivr_core.trace.events import ProgressEvent

# In a file or a pipe, tables need not fit Rich's default of 80 columns.
REDIRECTED_WIDTH = 140

stdout_console = Console(width=None if sys.stdout.isatty() else REDIRECTED_WIDTH)
stderr_console = Console(stderr=True)


def print_message(text: str, style: str = "") -> None:
    """Print `text` on stderr in a Rich `style`, without wrapping it or interpreting markup."""
    stderr_console.print(create_text(text, style), soft_wrap=True)


@contextmanager
def show_loading_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that updates a status line or, in a log, prints a line for each stage."""
    logged_stages = set()
    with stderr_console.status("") as status:

        def show_progress(event: ProgressEvent) -> None:
            status.update(create_text(format_progress(event)))
            stage = event.label.partition(":")[0]
            if not stderr_console.is_terminal and stage not in logged_stages:
                logged_stages.add(stage)
                print_message(stage)

        yield show_progress
