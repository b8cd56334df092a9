"""`hgivr strategies`."""

from collections.abc import Iterable

from rich.padding import Padding
from rich.table import Table

from hgivr_core.cli.console import stdout_console
from hgivr_core.engine import Options
from hgivr_core.engine.controls import OptionControl, list_option_controls
from hgivr_core.render.terminal import create_text
from hgivr_core.strategies import list_strategies


def print_strategies() -> None:
    """List the strategies and their options."""
    for strategy in list_strategies().values():
        controls = list_option_controls(strategy.options)
        specific_controls = (item for item in controls if item.name not in Options.model_fields)
        _print_section(strategy.name, strategy.summary, specific_controls)
    _print_section("Every strategy", "also takes:", list_option_controls(Options))


def _print_section(name: str, summary: str, controls: Iterable[OptionControl]) -> None:
    stdout_console.print(create_text(name, "bold") + create_text(f"  {summary}", "not bold"))
    table = Table.grid(padding=(0, 2))
    for control in controls:
        choices = f" ({', '.join(control.choices)})" if control.choices else ""
        assignment = create_text(f"{control.name}={control.default_text}", "cyan")
        table.add_row(assignment, create_text(control.help + choices))
    stdout_console.print(Padding(table, (0, 0, 1, 4), expand=False))
