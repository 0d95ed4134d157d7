"""The `ews` command. A command's module, and then its operation, are imported only when called."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from ews.cli.options import WorkspaceOption
from ews.cli.output import say
from ews.cli.repeats import refuse_repeats
from ews.errors import EwsError
from ews.language.recorded import did_you_mean
from ews.system.files import OWNER_ONLY_UMASK
from ews.system.terminal import log_to_stderr
from ews.version import __version__

# Each command and its module, in the order that --help lists them.
COMMANDS = {
    "demo": "workspaces",
    "init": "runs",
    "fetch": "ingest",
    "ingest": "ingest",
    "train": "models",
    "run": "runs",
    "schedule": "runs",
    "status": "runs",
    "trouble": "trouble",
    "runs": "trouble",
    "set-aside": "corrections",
    "filings": "ingest",
    "events": "corrections",
    "loads": "corrections",
    "ratios": "ratios",
    "sector": "sector",
    "scores": "runs",
    "changes": "alerts",
    "alerts": "alerts",
    "banks": "banks",
    "measures": "measures",
    "compare": "compare",
    "stress": "stress",
    "report": "reports",
    "languages": "languages",
    "models": "models",
    "backtest": "backtest",
    "study": "study",
    "serve": "serve",
    "users": "users",
    "teams": "banks",
    "notify": "notify",
    "backup": "workspaces",
    "restore": "workspaces",
}
PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}
# Imports and score sheets make many objects that all stay; collecting at every 700 finds nothing.
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
# These run for months, so their garbage must not pile up as high.
LASTING_COMMANDS, OBJECTS_WHILE_LASTING = ("serve", "schedule"), 200_000


class Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: object) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            ctx.fail(f"No such command {cmd_name!r}.{did_you_mean(cmd_name, COMMANDS)}")
        holder = typer.Typer(**PLAIN)
        holder.add_typer(import_module(f"ews.cli.{COMMANDS[cmd_name]}").app)
        return typer.main.get_group(holder).commands[cmd_name]


app = typer.Typer(cls=Commands, no_args_is_help=True, pretty_exceptions_enable=False, **PLAIN)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"ews {__version__}")
        raise typer.Exit


@app.callback(epilog="Start with `ews demo`, or with `ews init` and `ews ingest PATH`.")
def before_any_command(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """An early-warning system for bank supervisors."""
    if workspace:
        os.environ["EWS_WORKSPACE"] = str(workspace)
    if context.invoked_subcommand in LASTING_COMMANDS:
        gc.set_threshold(OBJECTS_WHILE_LASTING)


def main() -> None:
    os.umask(OWNER_ONLY_UMASK)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # With one allocator for both, NumPy can reuse the memory that Arrow has freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    log_to_stderr()
    try:
        app(prog_name="ews")
    except (EwsError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    finally:
        # The process is ending, so a last search of every object would be wasted.
        gc.freeze()
