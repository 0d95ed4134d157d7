"""Answers about alerts: who is on alert, since when, and what was done."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa
from msgspec.structs import replace

from ews.domain.alerts import (
    Alert,
    AlertEvent,
    AlertFilter,
    Placing,
    WatchedBank,
    in_order_of_gravity,
)
from ews.domain.banks import by_bank
from ews.domain.vocabulary import AlertStatus, Severity
from ews.store.bank_facts import Query, with_facts
from ews.store.database import Connection, fetch, fetch_one
from ews.store.tables.alerts import alert_events, alert_states, alerts
from ews.store.tables.runs import counts

BankIds = Collection[str] | None

UNRANKED = 1_000_000_000
WITH_CLOSED = ("all", AlertStatus.CLOSED)

# Every alert as it stood from valid_from up to, but not on, valid_until.
alert_history = sa.select(
    *(column for column in alert_states.c if column.name != "snoozed_until"),
    sa.case(
        (alert_states.c.status == AlertStatus.SNOOZED.value, alert_states.c.snoozed_until)
    ).label("snoozed_until"),
)
alert_timeline = (
    sa.select(
        *alerts.c["bank_id", "bank_name", "kind"],
        *(column for column in alert_events.c if column.name != "bank_name"),
    )
    .join_from(alert_events, alerts)
    .where(counts(alert_events.c.run_id))
)


def matching(wanted: AlertFilter, bank_ids: BankIds = None, today: date = date.max) -> sa.Subquery:
    """Select the alerts that pass a filter, as they stood on its day.

    `bank_ids` stand for its `bank`, `examiner` and `region`.
    """
    alert = alert_states.c
    query = alert_history.where(*_conditions(wanted, wanted.as_of or today))
    if bank_ids is not None:
        # An index finds a bank's past states only by way of its alerts.
        theirs = sa.select(alerts.c.alert_id).where(alerts.c.bank_id.in_(bank_ids))
        query = query.where(
            alert.alert_id.in_(theirs) if wanted.as_of else alert.bank_id.in_(bank_ids)
        )
    return query.subquery()


def _conditions(wanted: AlertFilter, day: date) -> Iterator[sa.ColumnElement[bool]]:
    alert = alert_states.c
    if wanted.as_of:
        yield alert.valid_from <= day
        yield alert.valid_until > day
    else:
        yield alert.valid_until == date.max
    if wanted.status not in WITH_CLOSED:
        yield alert.closed_on.is_(None)
    equal_to = {
        alert.status: None if wanted.status == "all" else wanted.status,
        alert.severity: wanted.severity,
        alert.kind: wanted.kind,
    }
    yield from (column == value for column, value in equal_to.items() if value)
    if names := wanted.assignee:
        yield alert.assignee.in_([names] if isinstance(names, str) else names)
    if wanted.since:
        yield alert.opened_on >= wanted.since
    if wanted.untouched_days is not None:
        limit = day - timedelta(wanted.untouched_days)
        yield sa.func.coalesce(alert.touched_on, alert.opened_on) <= limit


def banks_on_alert(found: sa.Subquery, as_of: date | None = None) -> sa.Subquery:
    """Select the watch list: each bank that has such alerts, placed by the worst of them.

    Closed alerts count only for a bank that has no others.
    """
    level, bank, is_closed = (
        _level_of(found.c.severity),
        found.c.bank_id,
        found.c.closed_on.is_not(None),
    )
    in_order = (is_closed, level.desc(), found.c.alert_id)
    placed = sa.select(
        *found.c["bank_id", "bank_name", "severity"],
        level.label("level"),
        sa.func.min(found.c.opened_on).over(partition_by=(bank, is_closed)).label("since"),
        sa.func.count().over(partition_by=(bank, is_closed)).label("alerts"),
        sa.func.row_number().over(partition_by=bank, order_by=in_order).label("place"),
    ).subquery("placed")
    return with_facts(placed, as_of).where(placed.c.place == 1).subquery("watched")


def find_alerts(
    connection: Connection, wanted: AlertFilter, bank_ids: BankIds = None, today: date = date.max
) -> list[Alert]:
    found = matching(wanted, bank_ids, today)
    query = with_facts(found, wanted.as_of)
    page = _page(query, wanted, _level_of(found.c.severity), found.c.opened_on, found.c.alert_id)
    return fetch(connection, Alert, page)


def placings(
    connection: Connection, wanted: AlertFilter, bank_ids: BankIds = None, today: date = date.max
) -> list[Placing]:
    """Return the banks that have an alert that passes a filter, each placed by all its alerts."""
    banks = banks_on_alert(_of_chosen_banks(wanted, bank_ids, today), wanted.as_of)
    query = sa.select(*banks.c[(*Placing.__struct_fields__, "bank_name")])
    if wanted.severity:
        query = query.where(banks.c.severity == wanted.severity)
    page = _page(query, wanted, banks.c.level, banks.c.since, banks.c.bank_id)
    return fetch(connection, Placing, page)


def watch_list(
    connection: Connection, wanted: AlertFilter, bank_ids: BankIds = None, today: date = date.max
) -> list[WatchedBank]:
    return watched_rows(connection, wanted, placings(connection, wanted, bank_ids, today), today)


def watched_rows(
    connection: Connection, wanted: AlertFilter, placed: Sequence[Placing], today: date = date.max
) -> list[WatchedBank]:
    """Give some placings their alerts."""
    bank_ids = [each.bank_id for each in placed]
    found = matching(_of_whole_banks(wanted), bank_ids)
    of_banks = by_bank(
        in_order_of_gravity(fetch(connection, Alert, with_facts(found, wanted.as_of)))
    )
    passing = matching(replace(wanted, severity=None), bank_ids, today)
    passed = set(connection.scalars(sa.select(passing.c.alert_id)))
    rows = []
    for alerts_of_bank in map(of_banks.__getitem__, bank_ids):
        standing = [each for each in alerts_of_bank if not each.closed_on] or alerts_of_bank
        listed = [each for each in alerts_of_bank if each.alert_id in passed]
        row = WatchedBank.of(standing)
        rows.append(row if listed == standing else row.narrowed_to(listed))
    return rows


def worst_severities(
    connection: Connection, wanted: AlertFilter, bank_ids: BankIds = None, today: date = date.max
) -> dict[str, Severity]:
    """Return only the ids and severities of the watch list, in order of id."""
    found, severities = _of_chosen_banks(wanted, bank_ids, today), list(Severity)
    level = _level_of(found.c.severity)
    standing = sa.case((found.c.closed_on.is_(None), level))
    worst = sa.func.coalesce(sa.func.max(standing), sa.func.max(level))
    rows = connection.execute(sa.select(found.c.bank_id, worst).group_by(found.c.bank_id)).all()
    placed = ((bank_id, severities[level]) for bank_id, level in sorted(map(tuple, rows)))
    return {bank_id: each for bank_id, each in placed if wanted.severity in (None, each)}


def _of_chosen_banks(wanted: AlertFilter, bank_ids: BankIds, today: date) -> sa.Subquery:
    """A filter chooses banks, and changes nothing that is said of one."""
    whole = _of_whole_banks(wanted)
    passing = replace(wanted, severity=None, bank=None, order=whole.order, reverse=False)
    if replace(passing, limit=None, offset=0) == whole:
        return matching(whole, bank_ids)
    every, chosen = matching(whole), matching(passing, bank_ids, today)
    return sa.select(every).where(every.c.bank_id.in_(sa.select(chosen.c.bank_id))).subquery()


def _of_whole_banks(wanted: AlertFilter) -> AlertFilter:
    return AlertFilter(as_of=wanted.as_of, status="all" if wanted.status in WITH_CLOSED else None)


def one_alert(connection: Connection, alert_id: int) -> Alert | None:
    found = matching(AlertFilter(status="all"))
    query = with_facts(found, None).where(found.c.alert_id == alert_id)
    return fetch_one(connection, Alert, query)


def kinds(connection: Connection) -> list[str]:
    query = sa.select(alerts.c.kind).where(counts(alerts.c.alert_id))
    return list(connection.scalars(query.distinct().order_by(alerts.c.kind)))


def events(
    connection: Connection,
    *,
    bank_ids: BankIds = None,
    alert_id: int | None = None,
    since: date | None = None,
    until: date | None = None,
) -> list[AlertEvent]:
    """Return alert events, oldest first. Both dates are inclusive."""
    event = alert_timeline.selected_columns
    query = _events().order_by(event.happened_on, event.event_id)
    if bank_ids is not None:
        query = query.where(event.bank_id.in_(bank_ids))
    if alert_id is not None:
        query = query.where(event.alert_id == alert_id)
    if since:
        query = query.where(event.happened_on >= since)
    if until:
        query = query.where(event.happened_on <= until)
    return fetch(connection, AlertEvent, query)


def only(query: Query, columns: tuple[str, ...]) -> Query:
    return query.with_only_columns(*query.selected_columns[columns])


def _events() -> Query:
    return only(alert_timeline, AlertEvent.__struct_fields__)


def _level_of(severity: sa.ColumnElement[str]) -> sa.ColumnElement[int]:
    return sa.case({each.value: each.level for each in Severity}, value=severity, else_=-1)


def _page(
    query: Query,
    wanted: AlertFilter,
    level: sa.ColumnElement[int],
    opened_on: sa.ColumnElement[date],
    tie_break: sa.ColumnElement[int] | sa.ColumnElement[str],
) -> Query:
    shown = query.selected_columns
    rank = sa.func.coalesce(shown.rank, UNRANKED)
    systemic = sa.case((shown.systemic, 1), else_=0)
    # Each key, and whether it falls.
    keys: list[tuple[sa.ColumnElement[Any], bool]]
    match wanted.order:
        case "severity":
            keys = [(level, True), (systemic, True), (rank, False)]
        case "systemic":
            keys = [(systemic, True), (level, True), (rank, False)]
        case "assets":
            keys = [(shown.total_assets, True), (level, True), (rank, False)]
        case "rank":
            keys = [(rank, False), (level, True)]
        case "bank":
            keys = [(sa.func.lower(shown.bank_name), False)]
        case "opened":
            keys = [(opened_on, True), (level, True), (rank, False)]
    order = [key.desc() if falling != wanted.reverse else key for key, falling in keys]
    # Assets that are not known are neither the largest nor the smallest.
    order[0] = order[0].nulls_last()
    return query.order_by(*order, tie_break).limit(wanted.limit).offset(wanted.offset)
