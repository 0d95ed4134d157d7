"""Commands on a whole workspace: build the demo's, back one up, bring one back."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from ews.cli.options import WorkspaceOption, workspace_at
from ews.cli.output import print_table, say
from ews.output.listing import Listing

app = typer.Typer()

BANKS_SHOWN = 8


@app.command(epilog="Example: ews demo /tmp/ews-demo")
def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="A new folder, or an earlier demo's.")
    ] = Path("demo"),
) -> None:
    """Simulate a banking sector, and take it from an empty folder to PDFs."""
    from ews.operations.demo import make_demo

    made = make_demo(folder)
    banks = made.watch_list
    typer.echo()
    print_table(
        Listing(banks.columns, banks.rows[:BANKS_SHOWN]),
        {"bank_id": "", "bank_name": "", "severity": "", "probability": ".0%", "since": ""},
        title=f"The worst of {len(banks.rows)} simulated banks on alert",
    )
    typer.echo("\nOpen these first:")
    for title, path in made.reports.items():
        typer.echo(f"  {title:<16}{folder / path.relative_to(made.root)}")
    where = f"-w {shlex.quote(str(folder))}"
    typer.echo(
        f"\nThen try:\n  ews alerts list {where}\n  ews serve {where}\n"
        f"\nLog in as {made.user}, with the password {made.password}"
    )
    if os.environ.get("EWS_DATABASE_URL"):
        say("Unset EWS_DATABASE_URL first: unlike the demo, those commands would use it.")


@app.command(epilog="Example: ews backup /mnt/safe/ews.zip")
def backup(
    file: Annotated[
        Path | None, typer.Argument(help="A file or a folder. Default: backups/ in the workspace.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", hidden=True)] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Save database, settings, profiles, archive and reports in one file. Safe while in use."""
    from ews.operations.backup import back_up

    typer.echo(back_up(workspace_at(workspace), file or out))


@app.command(epilog="Example: ews restore /mnt/safe/ews.zip --workspace /srv/ews")
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `ews backup` wrote.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Fill a new or empty workspace from a backup, on SQLite or PostgreSQL."""
    from ews.operations import backup as operation

    restored = operation.restore(file, workspace)
    restored.database.close()
    typer.echo(f"Restored {restored.root}, with the database {restored.database}.")
