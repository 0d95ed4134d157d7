"""Commands that list and put right what came in: set-aside rows, events and loads."""

from datetime import date
from typing import Annotated

import typer

from ews.cli.options import (
    BankArgument,
    BankOption,
    ByOption,
    FormatOption,
    OutOption,
    ReasonOption,
    WorkspaceOption,
    actor,
    date_option,
    workspace_at,
)
from ews.cli.output import show
from ews.domain.vocabulary import SetAsideStatus

app = typer.Typer()
rows = typer.Typer(no_args_is_help=True, help="See and decide on rows and files that did not load.")
app.add_typer(rows, name="set-aside")
events = typer.Typer(no_args_is_help=True)
app.add_typer(
    events,
    name="events",
    help="List the events that were loaded, or withdraw one.",
    epilog="Example: ews events list",
)
loads = typer.Typer(no_args_is_help=True)
app.add_typer(
    loads,
    name="loads",
    help="List the files that were loaded, or withdraw one.",
    epilog="Example: ews loads list",
)


IdsArgument = Annotated[
    list[int] | None, typer.Argument(metavar="[ID]...", help="From `ews set-aside list`.")
]
FileOption = Annotated[
    str | None, typer.Option("--file", metavar="NAME", help="All that came in this file.")
]


@rows.command("list", epilog="Example: ews set-aside list --file returns-2024q1.csv")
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


@rows.command(epilog='Example: ews set-aside accept 12 --reason "Confirmed by the bank"')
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


@rows.command(epilog='Example: ews set-aside dismiss --file notes.txt --reason "Not a filing"')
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


@events.command("list", epilog="Example: ews events list --bank 24735")
def list_all(
    bank: BankOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List failures, distress, mergers and closures as they were reported."""
    from ews.operations.events import list_events

    show(list_events(workspace_at(workspace), bank), format, out, when_empty="No events.")


@events.command(epilog='Example: ews events withdraw 025 --date 2024-08-16 --reason "Wrong bank"')
def withdraw(
    bank: BankArgument,
    day: Annotated[date, date_option("--date", help="The event's date.")],
    reason: ReasonOption,
    event: Annotated[
        str | None, typer.Option("--event", help="Which, if that day has several.")
    ] = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Withdraw an event that was loaded by mistake."""
    from ews.operations.events import withdraw_event

    who = actor(by)
    gone = withdraw_event(workspace_at(workspace), bank, day, event=event, reason=reason, by=who)
    typer.echo(f"Withdrew the {gone.event} of {gone.bank_id}. The next run will do without it.")


@loads.command("list", epilog="Example: ews loads list --bank B017")
def list_files(
    bank: BankOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List the files that were taken in, the latest first."""
    from ews.operations.loads import list_loads

    columns = ("load_id", "loaded_at", "file", "kind", "last_period", "status", "reason")
    listing, nothing = list_loads(workspace_at(workspace), bank), "No file has been loaded."
    show(listing, format, out, shown=dict.fromkeys(columns, ""), when_empty=nothing)


@loads.command("withdraw", epilog='Example: ews loads withdraw 12 --reason "A test return"')
def withdraw_file(
    load_id: Annotated[int, typer.Argument(metavar="ID", help="From `ews loads list`.")],
    reason: ReasonOption,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Take a mistaken file out of use. Past runs stay as they were."""
    from ews.operations.loads import withdraw_load

    gone = withdraw_load(workspace_at(workspace), load_id, reason=reason, by=actor(by))
    part = f" Filings that it gave or changed: {gone.filings:,}." if gone.filings else ""
    typer.echo(f"Withdrew {gone.file}.{part} The next run will do without it.")
