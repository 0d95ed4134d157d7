"""Commands that download from regulators."""

from datetime import date
from typing import Annotated

import typer

from ews.cli.options import WorkspaceOption, date_option, workspace_at

app = typer.Typer()
fetch = typer.Typer(no_args_is_help=True)
app.add_typer(
    fetch,
    name="fetch",
    help="Download filings and failures into the inbox.",
    epilog="Example: ews fetch fdic",
)


@fetch.command(epilog="Example: ews fetch fdic --from 2019-01-01")
def fdic(
    first: Annotated[
        date | None, date_option("--from", help="Default: `since` under [fetch] in ews.toml.")
    ] = None,
    last: Annotated[date | None, date_option("--to", help="Default: today.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Also the quarters that were fetched before.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Download US banks' filings and failures: whatever is new or lately amended."""
    from ews.operations.fetch import fetch_fdic

    summary = fetch_fdic(workspace_at(workspace), first, last, again=again)
    typer.echo(summary.describe())
    if summary.new or summary.amended:
        typer.echo("Load and score them with `ews run`.")
