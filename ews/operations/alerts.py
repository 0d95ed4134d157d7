"""Who is on alert, since when and why."""

from collections import defaultdict
from datetime import date
from typing import Any

from ews.domain.alerts import AlertFilter
from ews.domain.vocabulary import AlertKind, AlertStatus, Severity
from ews.errors import EwsError, NotFoundError, did_you_mean
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import alert_queries as queries
from ews.store import runs
from ews.store.database import Connection, Record
from ews.store.filings import find_bank, search_banks

ALERT_COLUMNS = (*queries.ALERT_FIELDS, *queries.SCORE_FIELDS)
WATCH_COLUMNS = (
    "bank_id", "bank_name", "severity", "since", "kinds", "reasons", "status", "assignee", "period",
    *queries.SCORE_FIELDS, "alert_ids",
)  # fmt: skip
OF_THE_WORST_ALERT = ("bank_id", "bank_name", "severity", "status", "period")
OF_EVERY_ALERT = ("opened_on", "kind", "reason", "assignee", "alert_id")
LARGEST_ID = 2**31 - 1
LONGEST_UNTOUCHED_DAYS = 36_500


def list_alerts(workspace: Workspace, question: AlertFilter) -> Listing:
    with workspace.database.reading() as connection:
        found = _matching(workspace, connection, question)
        return Listing(ALERT_COLUMNS, queries.alert_rows(connection, found, question))


def watch_list(workspace: Workspace, question: AlertFilter) -> Listing:
    """Return one row for each bank with alerts that answer the question, worst first."""
    with workspace.database.reading() as connection:
        found = _matching(workspace, connection, question)
        banks = queries.bank_page(connection, found, question)
        if question.limit or question.offset:
            found = queries.matching(question, workspace.today(), [bank[0] for bank in banks])
        alerts = defaultdict(list)
        for alert in queries.worst_first(connection, found, OF_THE_WORST_ALERT + OF_EVERY_ALERT):
            alerts[alert[0]].append(alert)
    return Listing(WATCH_COLUMNS, [_as_one_row(alerts[bank[0]], bank[1:]) for bank in banks])


def _as_one_row(alerts: queries.Rows, scores: tuple[Any, ...]) -> tuple[Any, ...]:
    """Sum up a bank's alerts, of which the first is the worst, under `WATCH_COLUMNS`."""
    bank_id, bank_name, severity, status, period, *_ = alerts[0]
    *_, opened, kinds, reasons, assignees, alert_ids = zip(*alerts, strict=True)
    assignee = next(filter(None, assignees), None)
    return (
        bank_id, bank_name, severity, min(opened), list(kinds), list(reasons), status, assignee,
        period, *scores, list(alert_ids),
    )  # fmt: skip


def count_alerts(workspace: Workspace, question: AlertFilter) -> int:
    with workspace.database.reading() as connection:
        return queries.count(connection, _matching(workspace, connection, question))


def banks_by_severity(workspace: Workspace, question: AlertFilter) -> dict[Severity, int]:
    """Count the rows of the watch list under each severity."""
    with workspace.database.reading() as connection:
        return queries.banks_by_severity(connection, _matching(workspace, connection, question))


def show_alert(workspace: Workspace, alert_id: int) -> tuple[Record, Listing]:
    """Return an alert and all its events."""
    with workspace.database.reading() as connection:
        alert = existing_alert(connection, alert_id)
        events = queries.events(connection, alert_id=alert_id)
    return alert, Listing.of_records(queries.EVENT_FIELDS, events)


def timeline(workspace: Workspace, bank: str, as_of: date | None = None) -> Listing:
    """Return all that runs and people did about one bank, oldest first."""
    with workspace.database.reading() as connection:
        events = queries.events(connection, bank_ids=[find_bank(connection, bank)], until=as_of)
    return Listing.of_records(queries.EVENT_FIELDS, events)


def existing_alert(connection: Connection, alert_id: int) -> Record:
    alert = queries.one_alert(connection, alert_id) if 0 < alert_id <= LARGEST_ID else None
    if alert is None:
        raise NotFoundError(f"There is no alert {alert_id}. See `ews alerts list --status all`.")
    return alert


def alert_kinds(connection: Connection) -> list[str]:
    """Return the kinds that an alert can have in this workspace."""
    assessment = runs.assessment_on(connection)
    rules = assessment["rules"] if assessment else ()
    return sorted({*map(str, AlertKind), *rules, *queries.kinds(connection)})


def _matching(workspace: Workspace, connection: Connection, question: AlertFilter) -> Any:
    # A misspelt filter must not pass for "no such alerts".
    _check("status", question.status, [*AlertStatus, "all"])
    _check("severity", question.severity, list(Severity))
    if question.kind and question.kind not in list(AlertKind):
        _check("kind", question.kind, alert_kinds(connection))
    if not 0 <= (question.untouched_days or 0) <= LONGEST_UNTOUCHED_DAYS:
        raise EwsError(f"Untouched days run from 0 to {LONGEST_UNTOUCHED_DAYS:,}.")
    bank_ids = _banks_meant(connection, question.bank) if question.bank else None
    return queries.matching(question, workspace.today(), bank_ids)


def _banks_meant(connection: Connection, text: str) -> list[str]:
    found = search_banks(connection, text)
    if not found:
        raise NotFoundError(f"No bank has the id or name {text!r}.")
    return found


def _check(name: str, value: str | None, known: list[Any]) -> None:
    if value and value not in known:
        choices = ", ".join(known)
        raise EwsError(
            f"{value!r} is no {name}.{did_you_mean(value, known)} Choose from {choices}."
        )
