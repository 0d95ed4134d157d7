"""Commands that take files in and show what was taken."""

from pathlib import Path
from typing import Annotated

import typer

from ews.cli.options import SOME_INPUT_SET_ASIDE, WorkspaceOption, workspace_at
from ews.cli.output import say

app = typer.Typer()

FILES_NAMED = 30


@app.command(epilog="Example: ews ingest returns-2024/ failures.csv")
def ingest(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders. Default: the inbox."),
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="The layout. Default: found from content.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Load filings, events or the bank register."""
    from ews.operations import ingest as operation

    opened = workspace_at(workspace)
    if paths:
        summary = operation.ingest(opened, paths, profile=profile, dry_run=dry_run)
    else:
        summary = operation.ingest_inbox(opened, profile=profile, dry_run=dry_run)
    if 1 < len(summary.files) <= FILES_NAMED:
        for outcome in summary.files:
            if not outcome.refusal:
                say(outcome.describe())
    for line in (*summary.notes, *summary.problems):
        say(line)
    typer.echo(summary.describe() + (" Dry run: nothing was stored." if dry_run else ""))
    if summary.problems:
        raise typer.Exit(SOME_INPUT_SET_ASIDE)
