"""Commands that query and work the alerts."""

from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    BankArgument,
    BankOption,
    ByOption,
    Format,
    FormatOption,
    NoteOption,
    OutOption,
    ReasonOption,
    WorkspaceOption,
    actor,
    date_option,
    workspace_at,
)
from ews.cli.output import Shown, chosen_format, print_fields, say, show
from ews.domain.alerts import ALERT_COLUMNS, AlertFilter, Order
from ews.domain.vocabulary import Severity
from ews.output.listing import Listing
from ews.output.words import short_amount
from ews.reports.unscored import not_scored

if TYPE_CHECKING:
    from ews.operations.workspace import Workspace

app = typer.Typer()
alerts = typer.Typer(help="Query and work the alerts.", no_args_is_help=True)
app.add_typer(alerts, name="alerts")


class StatusFilter(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    SNOOZED = "snoozed"
    CLOSED = "closed"
    ALL = "all"


AlertId = Annotated[int, typer.Argument(metavar="ID", help="As `ews alerts list` gives it.")]
SeverityOption = Annotated[Severity | None, typer.Option(case_sensitive=False, help="Only this.")]
Examiner = Annotated[str | None, typer.Option(metavar="NAME", help="As in the bank register.")]
Region = Annotated[str | None, typer.Option(metavar="NAME", help="As in the bank register.")]
To = Annotated[str | None, typer.Option(metavar="NAME", help="A person or a team.")]
Nobody = Annotated[bool, typer.Option("--nobody", help="Clear the assignee.")]

ALERT_TABLE: Shown = dict.fromkeys(
    ("alert_id", "bank_id", "bank_name", "kind", "severity", "status", "opened_on", "reason"), ""
)
EVENT_TABLE: Shown = dict.fromkeys(
    ("happened_on", "alert_id", "kind", "action", "severity", "actor", "reason", "note"), ""
)
WATCH_TABLE: Shown = {
    **dict.fromkeys(("bank_id", "bank_name", "severity", "since", "rank"), ""),
    "total_assets": "",
    "systemic": lambda is_systemic: "yes" * is_systemic,
    "kinds": lambda kinds: f"{kinds[0]} +{len(kinds) - 1}" if kinds[1:] else kinds[0],
    "reasons": lambda reasons: reasons[0],
}


@app.command(epilog="Example: ews changes --since 2024-06-01")
def changes(
    since: Annotated[
        date | None, date_option(help="From this day on. Default: the last run with news.")
    ] = None,
    as_of: AsOfOption = None,
    bank: BankOption = None,
    examiner: Examiner = None,
    region: Region = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List what runs and people changed, bank by bank, exits first."""
    from ews.operations.changes import what_changed

    opened = workspace_at(workspace)
    wanted = AlertFilter(since=since, as_of=as_of, bank=bank, examiner=examiner, region=region)
    news = what_changed(opened, wanted)
    is_table = chosen_format(format, out) == Format.TABLE
    if is_table and news.banks:
        say(f"{news.covers}.")
    listing = news.in_brief() if is_table else news.listing()
    shown = dict.fromkeys(listing.columns, "")
    show_if_scored(opened, as_of, listing, format, out, shown=shown, when_empty="Nothing changed.")


@alerts.command("list", epilog="Example: ews alerts list --as-of 2009-06-01 --severity critical")
def list_(
    as_of: AsOfOption = None,
    bank: BankOption = None,
    status: Annotated[
        StatusFilter | None, typer.Option(case_sensitive=False, help="Default: any but closed.")
    ] = None,
    severity: SeverityOption = None,
    kind: Annotated[str | None, typer.Option(help="Such as unsound or run_risk.")] = None,
    since: Annotated[date | None, date_option(help="Opened on or after this day.")] = None,
    untouched: Annotated[
        int | None, typer.Option(metavar="DAYS", min=0, help="Nobody has acted for this long.")
    ] = None,
    assignee: Annotated[str | None, typer.Option(metavar="NAME", help="Assigned to them.")] = None,
    examiner: Examiner = None,
    region: Region = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List alerts, worst first."""
    from ews.operations.alerts import list_alerts

    wanted = AlertFilter(
        as_of=as_of,
        bank=bank,
        status=status,
        severity=severity,
        kind=kind,
        since=since,
        untouched_days=untouched,
        assignee=assignee,
        examiner=examiner,
        region=region,
    )
    opened = workspace_at(workspace)
    listing = list_alerts(opened, wanted)
    shown = ALERT_TABLE
    if status in (StatusFilter.CLOSED, StatusFilter.ALL):
        shown = {**ALERT_TABLE, "closed_on": "", "closed_as": "", "review_on": ""}
    show_if_scored(opened, as_of, listing, format, out, shown=shown, when_empty="No alerts match.")


@alerts.command("watch-list", epilog="Example: ews alerts watch-list --out watch.xlsx")
def watch_list(
    as_of: AsOfOption = None,
    severity: Annotated[
        Severity | None, typer.Option(case_sensitive=False, help="Banks whose worst alert is this.")
    ] = None,
    examiner: Examiner = None,
    region: Region = None,
    order: Annotated[Order, typer.Option(help="What comes first.")] = "severity",
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List the banks on alert, one row each, worst first."""
    from ews.operations.alerts import watch_list

    opened = workspace_at(workspace)
    wanted = AlertFilter(
        as_of=as_of, severity=severity, examiner=examiner, region=region, order=order
    )
    listing = watch_list(opened, wanted)
    unit = opened.settings.amount_unit
    shown = {**WATCH_TABLE, "total_assets": lambda assets: short_amount(assets * unit)}
    for column in ("total_assets", "systemic"):
        if not any(row[column] for row in listing.records()):
            del shown[column]
    none = "No bank matches." if severity or examiner or region else "No bank is on alert."
    show_if_scored(opened, as_of, listing, format, out, shown=shown, when_empty=none)


def show_if_scored(
    workspace: "Workspace",
    as_of: date | None,
    listing: Listing,
    format: Format | None,
    out: Path | None,
    *,
    shown: Shown,
    when_empty: str,
) -> None:
    """An empty list is no good news where nothing has been scored."""
    from ews.operations.alerts import scored_on

    if not scored_on(workspace, as_of):
        say(not_scored(as_of))
        if not listing.rows and chosen_format(format, out) == Format.TABLE:
            return
    show(listing, format, out, shown=shown, when_empty=when_empty)


@alerts.command(epilog='Example: ews alerts timeline "first republic"')
def timeline(
    bank: BankArgument,
    as_of: AsOfOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List all that runs and people did about one bank."""
    from ews.operations.alerts import timeline

    listing = timeline(workspace_at(workspace), bank, as_of)
    show(listing, format, out, shown=EVENT_TABLE, when_empty="This bank has had no alert.")


@alerts.command("show", epilog="Example: ews alerts show 12")
def show_(
    alert_id: AlertId,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show one alert and its events."""
    from ews.operations.alerts import show_alert

    alert, events = show_alert(workspace_at(workspace), alert_id)
    if chosen_format(format, out) == Format.TABLE:
        print_fields({name: getattr(alert, name) for name in ALERT_COLUMNS})
        typer.echo()
    shown = {key: "" for key in EVENT_TABLE if key not in ("alert_id", "kind")}
    show(events, format, out, shown=shown)


@alerts.command("open", epilog='Example: ews alerts open 24735 --reason "Tip-off on withdrawals"')
def open_(
    bank: BankArgument,
    reason: ReasonOption,
    severity: Annotated[Severity, typer.Option(help="How serious it is.")] = Severity.WATCH,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Open an alert by hand, or raise the one that is open. No run clears it."""
    from ews.operations.workflow import open_alert

    alert_id = open_alert(workspace_at(workspace), bank, reason, severity, by=actor(by))
    typer.echo(f"Opened alert {alert_id}.")


@alerts.command(epilog='Example: ews alerts severity 12 critical --reason "A run has begun"')
def severity(
    alert_id: AlertId,
    severity: Annotated[
        Severity, typer.Argument(metavar="SEVERITY", case_sensitive=False, help="The new one.")
    ],
    reason: ReasonOption,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Raise or lower an alert that was opened by hand."""
    from ews.operations.workflow import set_severity

    set_severity(workspace_at(workspace), alert_id, severity, reason, by=actor(by))
    typer.echo(f"Alert {alert_id} is now {severity}.")


@alerts.command(epilog="Example: ews alerts acknowledge 12")
def acknowledge(
    alert_id: AlertId,
    note: NoteOption = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Record that you have taken an alert up."""
    from ews.operations.workflow import acknowledge

    acknowledge(workspace_at(workspace), alert_id, note, by=actor(by))
    typer.echo(f"Acknowledged alert {alert_id}.")


@alerts.command(epilog='Example: ews alerts assign 12 --to "Team North"')
def assign(
    alert_id: AlertId,
    to: To = None,
    nobody: Nobody = False,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Give one alert to someone. `ews banks assign` gives the whole bank."""
    from ews.operations.workflow import assign

    assign(workspace_at(workspace), alert_id, assignee(to, nobody), by=actor(by))
    typer.echo(f"Assigned alert {alert_id}{' to nobody' if nobody else ''}.")


def assignee(to: str | None, nobody: bool) -> str | None:
    if (to is None) != nobody:
        raise typer.BadParameter("Give either --to NAME or --nobody.")
    return to


@alerts.command(epilog='Example: ews alerts note 12 "Capital plan received"')
def note(
    alert_id: AlertId,
    text: Annotated[str, typer.Argument(help="The note.")],
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a note to an alert."""
    from ews.operations.workflow import add_note

    add_note(workspace_at(workspace), alert_id, text, by=actor(by))
    typer.echo(f"Added the note to alert {alert_id}.")


@alerts.command(epilog="Example: ews alerts snooze 12 --until 2031-03-01")
def snooze(
    alert_id: AlertId,
    until: Annotated[date, date_option(help="The day it wakes.")],
    note: NoteOption = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Snooze an alert until a day. An escalation wakes it."""
    from ews.operations.workflow import snooze

    snooze(workspace_at(workspace), alert_id, until, note, by=actor(by))
    typer.echo(f"Snoozed alert {alert_id} until {until}.")


@alerts.command(epilog='Example: ews alerts close 12 --reason "Recapitalised in May"')
def close(
    alert_id: AlertId,
    reason: ReasonOption,
    review_on: Annotated[date | None, date_option(help="Reopen then, if still found.")] = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Close an alert, with a reason."""
    from ews.operations.workflow import close

    close(workspace_at(workspace), alert_id, reason, review_on, by=actor(by))
    typer.echo(f"Closed alert {alert_id}.")
