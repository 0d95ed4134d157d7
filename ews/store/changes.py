"""What changed. The page, the overview, the listing and notifications all read it here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import Any, Final

import sqlalchemy as sa
from msgspec.structs import asdict, replace

from ews.domain.alerts import AlertEvent, AlertFilter
from ews.domain.assignments import Assignment
from ews.domain.banks import by_bank
from ews.domain.changes import (
    CHANGE_OF,
    LEAVING,
    BankChanges,
    Change,
    ChangedBank,
    DatedDeparture,
    Revised,
    Stretch,
    most_pressing_first,
)
from ews.domain.measures import Revision
from ews.domain.runs import Run
from ews.domain.vocabulary import Action, Severity
from ews.store.alert_queries import BankIds, alert_timeline, only, worst_severities
from ews.store.bank_facts import with_facts
from ews.store.database import Connection, as_domain, fetch, fetch_one, records
from ews.store.runs import RUNS
from ews.store.scores import ranked_banks
from ews.store.tables.alerts import alert_events, alerts
from ews.store.tables.assignments import assignments
from ews.store.tables.filings import banks
from ews.store.tables.measures import measure_revisions
from ews.store.tables.runs import counts, departures, runs

Condition = sa.ColumnElement[bool]

_event, _left = alert_events.c, departures.c
# A run also carries alerts on, hands on their assignees, and follows those that a person closed.
IS_NEWS: Final = counts(_event.run_id) & (
    _event.actor.is_not(None)
    | _event.action.in_([action for action in CHANGE_OF if action != Action.IMPROVING])
    | ((_event.action == Action.IMPROVING) & _event.severity.is_not(None))
)


def last_run_with_news(connection: Connection, until: date | None) -> Run | None:
    day = until or date.max
    of_alerts = sa.select(_event.run_id).where(IS_NEWS, _event.happened_on <= day)
    of_banks = sa.select(_left.run_id).where(counts(_left.run_id), _left.happened_on <= day)
    last = (
        connection.scalar(query.where(run.is_not(None)).order_by(run.desc()).limit(1)) or 0
        for query, run in ((of_alerts, _event.run_id), (of_banks, _left.run_id))
    )
    return fetch_one(connection, Run, RUNS.where(runs.c.run_id == max(last)))


def from_run_on(connection: Connection, run: Run, until: date | None) -> Stretch:
    """Return what a run recorded, and all that came after."""
    first = sa.select(sa.func.min(_event.event_id))
    first_event_id = (
        connection.scalar(first.where(_event.run_id == run.run_id))
        or connection.scalar(first.where(_event.recorded_at > run.started_at))
        or (connection.scalar(sa.select(sa.func.max(_event.event_id))) or 0) + 1
    )
    return Stretch(
        until=until,
        first_event_id=first_event_id,
        first_run_id=run.run_id,
        recorded_from=run.started_at,
    )


def changed_banks(
    connection: Connection, stretch: Stretch, bank_ids: BankIds = None
) -> list[ChangedBank]:
    """Return each bank to which anything happened, the most pressing first."""
    happenings = sa.union(
        sa.select(alerts.c.bank_id, _event.action, _event.closed_as)
        .join_from(alert_events, alerts)
        .where(*_events_in(stretch)),
        *(
            sa.select(table.c.bank_id, sa.literal(""), sa.literal("")).where(*conditions)
            for table, conditions in (
                (assignments, _assignments_in(stretch)),
                (measure_revisions, _revisions_in(stretch)),
            )
        ),
    )
    changes: defaultdict[str, set[Change]] = defaultdict(set)
    endings = {}
    for bank_id, action, ending in connection.execute(happenings):
        changes[bank_id].add(CHANGE_OF.get(action, Change.WORKED))
        # Format 0001 recorded no departures, but the alerts of a bank that left tell of it.
        if ending in LEAVING:
            endings[bank_id] = ending
    endings |= {each.bank_id: each.ending for each in _departures(connection, stretch, bank_ids)}
    for bank_id in endings:
        changes[bank_id].add(Change.LEFT)
    wanted = list(changes if bank_ids is None else changes.keys() & set(bank_ids))
    if not wanted:
        return []
    worst = worst_severities(connection, AlertFilter(as_of=stretch.until), wanted)
    named = sa.select(*banks.c["bank_id", "bank_name"]).where(banks.c.bank_id.in_(wanted))
    rows = records(connection, with_facts(named.subquery(), stretch.until))
    for row in rows:
        bank_id = row["bank_id"]
        change = min(changes[bank_id], key=list(Change).index)
        row |= {"change": change, "ending": endings.get(bank_id), "severity": worst.get(bank_id)}
    return sorted(as_domain(ChangedBank, rows), key=most_pressing_first)


def in_full(
    connection: Connection, stretch: Stretch, changed: Sequence[ChangedBank]
) -> list[BankChanges]:
    """Give some of the changed banks all that happened to them."""
    if not (ids := [each.bank_id for each in changed]):
        return []
    told = only(alert_timeline, AlertEvent.__struct_fields__).where(
        alerts.c.bank_id.in_(ids), *_events_in(stretch)
    )
    assigned = assignments.select().where(assignments.c.bank_id.in_(ids), *_assignments_in(stretch))
    events = by_bank(
        fetch(connection, AlertEvent, told.order_by(_event.happened_on, _event.event_id))
    )
    given = by_bank(fetch(connection, Assignment, assigned.order_by(assignments.c.assignment_id)))
    left = by_bank(_departures(connection, stretch, ids))
    before, revised = _worst_before(connection, stretch, ids), _revised(connection, stretch)
    names = {each.bank_id: each.bank_name for each in ranked_banks(connection, ids, stretch.until)}
    return [
        BankChanges(
            **asdict(replace(bank, bank_name=names[bank.bank_id])),
            severity_before=before.get(bank.bank_id),
            departures=left[bank.bank_id],
            events=events[bank.bank_id],
            assignments=given[bank.bank_id],
            measures=revised[bank.bank_id],
        )
        for bank in changed
    ]


def _events_in(stretch: Stretch) -> list[Condition]:
    days = _between(_event.happened_on, stretch.since, stretch.until)
    return [
        IS_NEWS,
        *days,
        *_between(_event.event_id, stretch.first_event_id, stretch.last_event_id),
    ]


def _assignments_in(stretch: Stretch) -> list[Condition]:
    of = assignments.c
    days = _between(of.assigned_on, stretch.since, stretch.until)
    return [of.kind.is_(None), *days, *_between(of.recorded_at, stretch.recorded_from)]


def _revisions_in(stretch: Stretch) -> list[Condition]:
    of = measure_revisions.c
    days = _between(of.happened_on, stretch.since, stretch.until)
    return [*days, *_between(of.recorded_at, stretch.recorded_from)]


def _between(column: sa.Column[Any], first: object, last: object = None) -> Iterator[Condition]:
    """Leave out a bound that is none, so that the database takes the index of one that is."""
    if first:
        yield column >= first
    if last is not None:
        yield column <= last


def _departures(
    connection: Connection, stretch: Stretch, bank_ids: BankIds
) -> list[DatedDeparture]:
    query = departures.select().where(
        counts(_left.run_id),
        *_between(_left.happened_on, stretch.since, stretch.until),
        *_between(_left.run_id, stretch.first_run_id, stretch.last_run_id),
    )
    if bank_ids is not None:
        query = query.where(_left.bank_id.in_(bank_ids))
    return fetch(connection, DatedDeparture, query.order_by(_left.run_id))


def _worst_before(connection: Connection, stretch: Stretch, ids: list[str]) -> dict[str, Severity]:
    """States are kept by the day, and a stretch may begin within one, so this reads the events."""
    is_earlier = _event.event_id < stretch.first_event_id
    if stretch.since:
        is_earlier = _event.happened_on < stretch.since
    earlier = sa.select(_event.severity).where(
        _event.alert_id == alerts.c.alert_id,
        counts(_event.run_id),
        is_earlier,
        *_between(_event.happened_on, None, stretch.until),
    )
    last = earlier.where(_event.severity.is_not(None)).order_by(
        _event.happened_on.desc(), _event.event_id.desc()
    )
    query = sa.select(alerts.c.bank_id, last.limit(1).scalar_subquery()).where(
        alerts.c.bank_id.in_(ids),
        counts(alerts.c.alert_id),
        ~earlier.where(_event.action == Action.CLOSED).exists(),
    )
    standing = [(bank_id, Severity(each)) for bank_id, each in connection.execute(query) if each]
    return dict(sorted(standing, key=lambda each: each[1].level))


def _revised(connection: Connection, stretch: Stretch) -> dict[str, list[Revised]]:
    of = measure_revisions.c
    new = sa.select(of.measure_id, of.revision).where(*_revisions_in(stretch))
    wanted = set(map(tuple, connection.execute(new)))
    query = measure_revisions.select().where(of.measure_id.in_({key for key, _ in wanted}))
    revisions = fetch(connection, Revision, query.order_by(of.measure_id, of.revision))
    found = defaultdict(list)
    for before, now in pairwise([None, *revisions]):
        if now and (now.measure_id, now.revision) in wanted:
            found[now.bank_id].append(Revised(before if now.revision > 1 else None, now))
    return found
