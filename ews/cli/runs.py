"""Commands that set up a workspace and run its nights."""

import typer

from ews.cli.options import WorkspaceOption

app = typer.Typer()


@app.command(epilog="Example: ews init --workspace /srv/ews")
def init(workspace: WorkspaceOption = None) -> None:
    """Make a workspace. Safe to repeat."""
    from ews.operations.workspace import init_workspace

    made = init_workspace(workspace)
    typer.echo(f"The workspace {made.root} is ready.")
    typer.echo(f"Put filings in {made.inbox}, then `ews run`.")
