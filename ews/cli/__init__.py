"""The `ews` command. Each module declares its commands and imports its operation when called."""

import os
import sys

import typer

from ews import __version__
from ews.cli import (
    alerts,
    backtest,
    backup,
    demo,
    fetch,
    ingest,
    models,
    ratios,
    reports,
    runs,
    serve,
    study,
)
from ews.cli.options import WorkspaceOption
from ews.cli.output import say
from ews.errors import EwsError
from ews.logs import log_to_stderr

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    demo,
    runs,
    fetch,
    ingest,
    ratios,
    models,
    alerts,
    reports,
    backtest,
    study,
    serve,
    backup,
):
    app.add_typer(module.app)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"ews {__version__}")
        raise typer.Exit


@app.callback(epilog="Start with `ews demo`, or with `ews init` and `ews ingest PATH`.")
def before_any_command(
    workspace: WorkspaceOption = None,
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """An early-warning system for bank supervisors."""
    if workspace:
        os.environ["EWS_WORKSPACE"] = str(workspace)


def main() -> None:
    os.umask(0o077)
    log_to_stderr()
    try:
        app(prog_name="ews")
    except (EwsError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
