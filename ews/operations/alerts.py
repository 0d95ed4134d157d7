"""Who is on alert, since when and why."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from typing import TypeVar

from ews.domain.alerts import (
    ALERT_COLUMNS,
    BANK_FACTS,
    EVENT_COLUMNS,
    WATCH_COLUMNS,
    Alert,
    AlertFilter,
    WatchedBank,
)
from ews.domain.banks import texts_of
from ews.domain.vocabulary import AlertKind, AlertStatus, Severity
from ews.errors import EwsError, NotFoundError, did_you_mean
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import alert_queries as queries
from ews.store import runs
from ews.store.database import Connection
from ews.store.filings import find_bank, search_banks

LARGEST_ID = 2**31 - 1
LONGEST_UNTOUCHED_DAYS = 36_500

T = TypeVar("T")
Query = Callable[[Connection, AlertFilter, list[str] | None, date], T]


def find_alerts(workspace: Workspace, wanted: AlertFilter) -> list[Alert]:
    return _ask(workspace, wanted, queries.find_alerts)


def watched_banks(workspace: Workspace, wanted: AlertFilter) -> list[WatchedBank]:
    """Return each bank with alerts that pass the filter, worst first."""
    return _ask(workspace, wanted, queries.watch_list)


def list_alerts(workspace: Workspace, wanted: AlertFilter) -> Listing:
    return Listing.of((*ALERT_COLUMNS, *BANK_FACTS), find_alerts(workspace, wanted))


def watch_list(workspace: Workspace, wanted: AlertFilter) -> Listing:
    return Listing.of(WATCH_COLUMNS, watched_banks(workspace, wanted))


def count_alerts(workspace: Workspace, wanted: AlertFilter) -> int:
    return _ask(workspace, wanted, queries.count_alerts)


def banks_by_severity(workspace: Workspace, wanted: AlertFilter) -> dict[Severity, int]:
    """Count the rows of the watch list under each severity."""
    counts = Counter(_ask(workspace, wanted, queries.worst_severities).values())
    return {severity: counts[severity] for severity in Severity}


def show_alert(workspace: Workspace, alert_id: int) -> tuple[Alert, Listing]:
    """Return an alert and all its events."""
    with workspace.database.reading() as connection:
        alert = existing_alert(connection, alert_id)
        return alert, Listing.of(EVENT_COLUMNS, queries.events(connection, alert_id=alert_id))


def timeline(workspace: Workspace, bank: str, as_of: date | None = None) -> Listing:
    """Return all that runs and people did about one bank, oldest first."""
    with workspace.database.reading() as connection:
        events = queries.events(connection, bank_ids=[find_bank(connection, bank)], until=as_of)
    return Listing.of(EVENT_COLUMNS, events)


def existing_alert(connection: Connection, alert_id: int) -> Alert:
    alert = queries.one_alert(connection, alert_id) if 0 < alert_id <= LARGEST_ID else None
    if alert is None:
        raise NotFoundError(f"There is no alert {alert_id}. See `ews alerts list --status all`.")
    return alert


def alert_kinds(connection: Connection) -> list[str]:
    """Return the kinds that an alert can have in this workspace."""
    assessment = runs.assessment_on(connection)
    rules = assessment.rules if assessment else ()
    return sorted({*map(str, AlertKind), *rules, *queries.kinds(connection)})


def _ask(workspace: Workspace, wanted: AlertFilter, query: Query[T]) -> T:
    # A misspelt filter must not pass for "no such alerts".
    _check("status", wanted.status, [*AlertStatus, "all"])
    _check("severity", wanted.severity, list(Severity))
    if not 0 <= (wanted.untouched_days or 0) <= LONGEST_UNTOUCHED_DAYS:
        raise EwsError(f"Untouched days run from 0 to {LONGEST_UNTOUCHED_DAYS:,}.")
    with workspace.database.reading() as connection:
        if wanted.kind and wanted.kind not in list(AlertKind):
            _check("kind", wanted.kind, alert_kinds(connection))
        bank_ids = [
            e for text in texts_of(wanted.bank) for e in _banks_meant(connection, text)
        ] or None
        return query(connection, wanted, bank_ids, workspace.today())


def _banks_meant(connection: Connection, text: str) -> list[str]:
    found = search_banks(connection, text)
    if not found:
        raise NotFoundError(f"No bank has the id or name {text!r}.")
    return found


def _check(name: str, value: str | None, known: Sequence[str]) -> None:
    if value and value not in known:
        choices = ", ".join(known)
        raise EwsError(
            f"{value!r} is no {name}.{did_you_mean(value, known)} Choose from {choices}."
        )
