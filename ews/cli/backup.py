"""Commands that save a workspace in one file and bring it back."""

from pathlib import Path
from typing import Annotated

import typer

from ews.cli.options import WorkspaceOption, workspace_at

app = typer.Typer()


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
    typer.echo(f"Restored {restored.root}, with the database {restored.database}.")
