"""Commands for failures, distress, mergers and closures."""

from datetime import date
from typing import Annotated

import typer

from ews.cli.options import (
    BankOption,
    ByOption,
    FormatOption,
    OutOption,
    WorkspaceOption,
    actor,
    date_option,
    workspace_at,
)
from ews.cli.output import show
from ews.cli.set_aside import ReasonOption

app = typer.Typer()
events = typer.Typer(no_args_is_help=True)
app.add_typer(
    events,
    name="events",
    help="List the events that were loaded, or withdraw one.",
    epilog="Example: ews events list",
)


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
    bank: Annotated[str, typer.Argument(help="A bank's id, or part of its name.")],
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
