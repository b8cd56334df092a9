"""The `hgivr` command. The CLI reference is generated from its docstrings and help texts."""

import sys

import typer

from hgivr_core.cli.ask import ask_question
from hgivr_core.cli.console import print_message
from hgivr_core.cli.experiments import run_evaluation, run_inertia_experiment
from hgivr_core.cli.report import report_results
from hgivr_core.cli.serve import start_server
from hgivr_core.cli.show import show_trace
from hgivr_core.cli.strategies import print_strategies
from hgivr_core.errors import HgivrError

app = typer.Typer(
    help="Watch a vision-language model correct itself.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("serve")(start_server)
app.command("ask")(ask_question)
app.command("show")(show_trace)
app.command("eval")(run_evaluation)
app.command("report")(report_results)
app.command("inertia")(run_inertia_experiment)
app.command("strategies")(print_strategies)


def main() -> None:
    """Run the command. An `HgivrError` becomes one line on stderr and the error's exit status."""
    try:
        app()
    except HgivrError as error:
        print_message(str(error), "red")
        sys.exit(error.exit_status)
