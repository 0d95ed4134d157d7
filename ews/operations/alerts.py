"""Who is on alert, since when and why."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import TypeVar, get_args

from msgspec.structs import replace

from ews.domain.alerts import (
    ALERT_COLUMNS,
    BANK_FACTS,
    EVENT_COLUMNS,
    WATCH_COLUMNS,
    Alert,
    AlertFilter,
    Order,
    WatchedBank,
)
from ews.domain.banks import BanksAsked, texts_of
from ews.domain.folding import folded
from ews.domain.vocabulary import AlertKind, AlertStatus, Severity
from ews.errors import EwsError, NotFoundError
from ews.language import later, tr
from ews.language.recorded import did_you_mean
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.output.words import number
from ews.store import alert_queries as queries
from ews.store import assignments, bank_facts, runs
from ews.store.bank_ids import all_ids
from ews.store.database import Connection
from ews.store.filings import find_bank, search_banks
from ews.store.filings.names import no_such_bank

LARGEST_ID = 2**31 - 1
LONGEST_UNTOUCHED_DAYS = 36_500
NO_BANK_HAS = {
    "examiner": later("No bank has the examiner {text}."),
    "region": later("No bank has the region {text}."),
}

T = TypeVar("T")
Query = Callable[[Connection, AlertFilter, list[str] | None, date], T]


def find_alerts(workspace: Workspace, wanted: AlertFilter) -> list[Alert]:
    return ask(workspace, wanted, queries.find_alerts)


def watched_banks(workspace: Workspace, wanted: AlertFilter) -> list[WatchedBank]:
    """Return each bank with alerts that pass the filter, worst first."""
    return ask(workspace, wanted, queries.watch_list)


def list_alerts(workspace: Workspace, wanted: AlertFilter) -> Listing:
    return Listing.of((*ALERT_COLUMNS, *BANK_FACTS), find_alerts(workspace, wanted))


def watch_list(workspace: Workspace, wanted: AlertFilter) -> Listing:
    return Listing.of(WATCH_COLUMNS, watched_banks(workspace, wanted))


def banks_by_severity(workspace: Workspace, wanted: AlertFilter) -> dict[Severity, int]:
    """Count the rows of the watch list under each severity."""
    return count_severities(ask(workspace, wanted, queries.worst_severities).values())


def count_severities(severities: Iterable[Severity]) -> dict[Severity, int]:
    counts = Counter(severities)
    return {severity: counts[severity] for severity in Severity}


def show_alert(workspace: Workspace, alert_id: int) -> tuple[Alert, Listing]:
    """Return an alert and all its events."""
    with workspace.database.reading() as connection:
        alert = existing_alert(connection, alert_id)
        return alert, Listing.of(EVENT_COLUMNS, queries.events(connection, alert_id=alert_id))


def timeline(workspace: Workspace, bank: str, as_of: date | None = None) -> Listing:
    """Return all that runs and people did about one bank, oldest first."""
    with workspace.database.reading() as connection:
        bank_ids = all_ids(connection, [find_bank(connection, bank)])
        events = queries.events(connection, bank_ids=bank_ids, until=as_of)
    return Listing.of(EVENT_COLUMNS, events)


def existing_alert(connection: Connection, alert_id: int) -> Alert:
    alert = queries.one_alert(connection, alert_id) if 0 < alert_id <= LARGEST_ID else None
    if alert is None:
        raise NotFoundError(
            tr("There is no alert {id}. See `ews alerts list --status all`.", id=alert_id)
        )
    return alert


def alert_kinds(connection: Connection) -> list[str]:
    """Return the kinds that an alert can have in this workspace."""
    assessment = runs.assessment_on(connection)
    rules = assessment.rules if assessment else ()
    return sorted({*map(str, AlertKind), *rules, *queries.kinds(connection)})


def scored_on(workspace: Workspace, as_of: date | None) -> date | None:
    """Return the day of the scores that stood on a day. Without any, no alert is no good news."""
    with workspace.database.reading() as connection:
        last = runs.assessment_on(connection, as_of)
    return last.as_of if last and (last.banks or last.unscored_filers) else None


def ask(workspace: Workspace, wanted: AlertFilter, query: Query[T]) -> T:
    """Check a filter, find the banks that it names, and put a question about them."""
    # A misspelt filter must not pass for "no such alerts".
    _check(later("{text} is no status."), wanted.status, [*AlertStatus, "all"])
    _check(later("{text} is no severity."), wanted.severity, list(Severity))
    _check(later("{text} is no order."), wanted.order, get_args(Order))
    if not 0 <= (wanted.untouched_days or 0) <= LONGEST_UNTOUCHED_DAYS:
        most = number(LONGEST_UNTOUCHED_DAYS)
        raise EwsError(tr("Untouched days run from 0 to {most}.", most=most))
    with workspace.database.reading() as connection:
        if wanted.kind and wanted.kind not in list(AlertKind):
            _check(later("{text} is no kind."), wanted.kind, alert_kinds(connection))
        if isinstance(name := wanted.assignee, str) and name:
            wanted = replace(wanted, assignee=(name, *assignments.spellings(connection, [name])))
        return query(connection, wanted, _banks_meant(connection, wanted), workspace.today())


def _banks_meant(connection: Connection, wanted: AlertFilter) -> list[str] | None:
    chosen = [
        _covered(connection, name, text, wanted.as_of)
        for name, text in {"examiner": wanted.examiner, "region": wanted.region}.items()
        if text
    ]
    if named := banks_named(connection, wanted.bank):
        chosen.append(named)
    return sorted(set.intersection(*chosen)) if chosen else None


def banks_named(connection: Connection, asked: BanksAsked) -> set[str] | None:
    """Return the ids of every bank that any of the texts matches, or None if none was asked for."""
    found = [bank_id for text in texts_of(asked) for bank_id in _named(connection, text)]
    return set(all_ids(connection, found)) if found else None


def _named(connection: Connection, text: str) -> list[str]:
    if found := search_banks(connection, text):
        return found
    raise no_such_bank(text)


def _covered(connection: Connection, name: str, text: str, as_of: date | None) -> set[str]:
    """Return the banks of an examiner or a region."""
    of_banks, wanted = bank_facts.fact_of_banks(connection, name, as_of), folded(text)
    alike = {each for each in set(of_banks.values()) if folded(each) == wanted}
    if not alike:
        known = bank_facts.values_in_use(connection, name, as_of)
        if wanted not in map(folded, known):
            unknown = tr(NO_BANK_HAS[name], text=repr(text))
            raise NotFoundError(unknown + did_you_mean(text, known))
    return {bank_id for bank_id, value in of_banks.items() if value in alike}


def _check(refusal: str, value: str | None, known: Sequence[str]) -> None:
    if value and value not in known:
        choices = tr("Choose from {choices}.", choices=", ".join(known))
        raise EwsError(f"{tr(refusal, text=repr(value))}{did_you_mean(value, known)} {choices}")
