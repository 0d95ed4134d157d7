"""Commands that work a whole bank, and keep the teams that a bank can be given to."""

from datetime import date
from typing import Annotated

import typer

from ews.cli.alerts import Nobody, To, assignee
from ews.cli.options import (
    AsOfOption,
    BankArgument,
    ByOption,
    FormatOption,
    NoteOption,
    OutOption,
    WorkspaceOption,
    actor,
    date_option,
    workspace_at,
)
from ews.cli.output import Shown, show

app = typer.Typer()
banks = typer.Typer(help="Take up, assign or snooze a whole bank.", no_args_is_help=True)
teams = typer.Typer(help="Keep the teams that a bank can be assigned to.", no_args_is_help=True)
app.add_typer(banks, name="banks")
app.add_typer(teams, name="teams")

TeamArgument = Annotated[str, typer.Argument(metavar="TEAM", help="The team's name.")]
OWN_TABLE: Shown = dict.fromkeys(
    ("bank_id", "bank_name", "severity", "status", "rank", "assignee", "review_on", "left_as"), ""
)


@banks.command(epilog="Example: ews banks mine --user maria")
def mine(
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose. Default: your login.")
    ] = None,
    as_of: AsOfOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List the banks assigned to you or your teams, or yours in the register."""
    from ews.operations.bank_work import list_own_banks

    listing = list_own_banks(workspace_at(workspace), actor(user), as_of)
    none = f"No bank belongs to {actor(user)}. Name someone else with --user."
    show(listing, format, out, shown=OWN_TABLE, when_empty=none)


@banks.command("take-up", epilog='Example: ews banks take-up "first republic"')
def take_up(
    bank: BankArgument,
    note: NoteOption = None,
    wake: Annotated[bool, typer.Option("--wake", help="Its snoozed alerts too.")] = False,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Acknowledge all of a bank's open alerts."""
    from ews.operations.bank_work import take_up

    taken = take_up(workspace_at(workspace), bank, note, wake=wake, by=actor(by))
    typer.echo(f"Acknowledged {_alerts(taken)}.")


@banks.command(epilog='Example: ews banks assign 24735 --to "Team North"')
def assign(
    bank: BankArgument,
    to: To = None,
    nobody: Nobody = False,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Give a bank to a user or a team, with the alerts that it has and those that it gets."""
    from ews.operations.bank_work import assign

    given_to = assign(workspace_at(workspace), bank, assignee(to, nobody), by=actor(by))
    typer.echo(f"Assigned the bank to {given_to or 'nobody'}.")


@banks.command(epilog="Example: ews banks snooze 24735 --until 2031-03-01")
def snooze(
    bank: BankArgument,
    until: Annotated[date, date_option(help="The day its alerts wake.")],
    note: NoteOption = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Snooze the alerts that a bank has. One that escalates, or opens later, is awake."""
    from ews.operations.bank_work import snooze

    snoozed = snooze(workspace_at(workspace), bank, until, note, by=actor(by))
    typer.echo(f"Snoozed {_alerts(snoozed)} until {until}.")


@banks.command(epilog='Example: ews banks note 24735 "Met the board"')
def note(
    bank: BankArgument,
    text: Annotated[str, typer.Argument(help="The note.")],
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a note to the timeline of a bank that is, or has been, on alert."""
    from ews.operations.bank_work import add_note

    add_note(workspace_at(workspace), bank, text, by=actor(by))
    typer.echo("Added the note.")


@teams.command("list", epilog="Example: ews teams list")
def list_(
    format: FormatOption = None, out: OutOption = None, workspace: WorkspaceOption = None
) -> None:
    """List the teams and their members."""
    from ews.operations.teams import list_teams

    listing = list_teams(workspace_at(workspace))
    show(listing, format, out, when_empty="There are no teams. Make one with `ews teams set`.")


@teams.command("set", epilog='Example: ews teams set "Team North" maria olena')
def set_(
    team: TeamArgument,
    members: Annotated[
        list[str] | None, typer.Argument(metavar="[USER]...", help="All its members.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Make a team, or replace its members."""
    from ews.operations.teams import set_team

    typer.echo(f"Saved the team {set_team(workspace_at(workspace), team, members or ())}.")


@teams.command(epilog='Example: ews teams remove "Team North"')
def remove(team: TeamArgument, workspace: WorkspaceOption = None) -> None:
    """Remove a team. Its banks stay under its name until they are assigned again."""
    from ews.operations.teams import remove_team

    remove_team(workspace_at(workspace), team)
    typer.echo(f"Removed the team {team}.")


def _alerts(alert_ids: list[int]) -> str:
    return f"{'alerts' if alert_ids[1:] else 'alert'} {', '.join(map(str, alert_ids))}"
