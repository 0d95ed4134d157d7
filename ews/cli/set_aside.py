"""Commands for the rows and files that are set aside."""

from typing import Annotated

import typer

from ews.cli.options import (
    BankOption,
    ByOption,
    FormatOption,
    OutOption,
    WorkspaceOption,
    actor,
    workspace_at,
)
from ews.cli.output import show
from ews.domain.vocabulary import SetAsideStatus

app = typer.Typer(no_args_is_help=True, help="See and decide on rows and files that did not load.")

IdsArgument = Annotated[
    list[int] | None, typer.Argument(metavar="[ID]...", help="From `ews set-aside list`.")
]
FileOption = Annotated[
    str | None, typer.Option("--file", metavar="NAME", help="All that came in this file.")
]
ReasonOption = Annotated[str, typer.Option("--reason", help="Why. It stays on record.")]


@app.command("list", epilog="Example: ews set-aside list --file returns-2024q1.csv")
def list_rows(
    everything: Annotated[
        bool, typer.Option("--all", help="Also what was accepted, dismissed or made good.")
    ] = False,
    bank: BankOption = None,
    file: FileOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List what is set aside, with file, row, column and cause."""
    from ews.operations.set_aside import list_set_aside

    status = None if everything else SetAsideStatus.OPEN
    listing = list_set_aside(workspace_at(workspace), status=status, bank=bank, file=file)
    columns = ["set_aside_id", "file", "row", "column", "bank_id", "period", "message"]
    if everything:
        columns += ["status", "closed_by", "reason"]
    show(listing, format, out, shown=dict.fromkeys(columns, ""), when_empty="Nothing is set aside.")


@app.command(epilog='Example: ews set-aside accept 12 --reason "Confirmed by the bank"')
def accept(
    reason: ReasonOption,
    ids: IdsArgument = None,
    file: FileOption = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Load set-aside filings as they are."""
    from ews.operations import set_aside

    opened, who = workspace_at(workspace), actor(by)
    count = set_aside.accept(opened, ids or (), file=file, reason=reason, by=who)
    typer.echo(f"Accepted {count:,}. The next run will use the figures.")


@app.command(epilog='Example: ews set-aside dismiss --file notes.txt --reason "Not a filing"')
def dismiss(
    reason: ReasonOption,
    ids: IdsArgument = None,
    file: FileOption = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Leave rows or files out, and take them off the list."""
    from ews.operations import set_aside

    opened, who = workspace_at(workspace), actor(by)
    count = set_aside.dismiss(opened, ids or (), file=file, reason=reason, by=who)
    typer.echo(f"Dismissed {count:,}.")
