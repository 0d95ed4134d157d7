"""Recording what happens to alerts. Events are only ever added."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from ews.alerts.episodes import AlertChange, Episode
from ews.domain.vocabulary import AlertStatus, Ending, Severity
from ews.store.database import Connection, Record
from ews.store.tables.alerts import STATE_FIELDS, alert_events, alert_states, alerts
from ews.store.tables.runs import scores

WHICH = sa.bindparam("which", type_=sa.Integer)


def standing_alerts(connection: Connection) -> list[Episode]:
    """Return each bank's latest alert of each kind, where it is open or a person closed it."""
    latest = sa.select(sa.func.max(alerts.c.alert_id)).group_by(alerts.c.bank_id, alerts.c.kind)
    query = (
        sa.select(*(alerts.c[each.name] for each in fields(Episode)))
        .where(alerts.c.alert_id.in_(latest))
        .where(alerts.c.closed_on.is_(None) | (alerts.c.closed_as == Ending.BY_HAND))
        .order_by(alerts.c.alert_id)
    )
    return [_as_alert(dict(row)) for row in connection.execute(query).mappings()]


def _as_alert(row: dict[str, Any]) -> Episode:
    row["severity"], row["status"] = Severity(row["severity"]), AlertStatus(row["status"])
    row["causes"], row["sound_filings"] = tuple(row["causes"] or ()), row["sound_filings"] or 0
    return Episode(**row)


def record_events(
    connection: Connection,
    events: Sequence[AlertChange],
    on: date,
    recorded_at: datetime,
    *,
    run_id: int | None = None,
    actor: str | None = None,
) -> list[int]:
    """Append the events, bring their alerts up to date, and return each event's alert id."""
    if not events:
        return []
    touched = {"touched_on": on} if actor else {}
    _change_alerts(connection, [e for e in events if e.alert_id], on, touched)
    new_ids = iter(_open_alerts(connection, [e for e in events if not e.alert_id], on, touched))
    alert_ids = [event.alert_id or next(new_ids) for event in events]
    who_and_when = {"happened_on": on, "recorded_at": recorded_at, "run_id": run_id, "actor": actor}
    rows = [
        {"alert_id": alert_id, "action": event.action, "note": event.note}
        | who_and_when
        | _every_field(event)
        for alert_id, event in zip(alert_ids, events, strict=True)
    ]
    connection.execute(alert_events.insert(), rows)
    return alert_ids


def _every_field(event: AlertChange) -> dict[str, Any]:
    return dict.fromkeys(STATE_FIELDS) | dict(event.sets)


def _open_alerts(
    connection: Connection, openings: Sequence[AlertChange], on: date, touched: Record
) -> list[int]:
    if not openings:
        return []
    rows = [
        {"bank_id": event.bank_id, "kind": event.kind, "opened_on": on} | _every_field(event)
        for event in openings
    ]
    insert = alerts.insert().returning(alerts.c.alert_id, sort_by_parameter_order=True)
    alert_ids = list(connection.scalars(insert, rows))
    states = [
        _part_for(alert_states, row) | {"alert_id": alert_id}
        for alert_id, row in zip(alert_ids, rows, strict=True)
    ]
    first_state = alert_states.insert().values(valid_from=on, valid_until=date.max, **touched)
    connection.execute(first_state, states)
    return alert_ids


def _change_alerts(
    connection: Connection, events: Sequence[AlertChange], on: date, touched: Record
) -> None:
    if not events:
        return
    changes: defaultdict[int | None, Record] = defaultdict(touched.copy)
    for event in events:
        changes[event.alert_id] |= {k: v for k, v in event.sets.items() if v is not None}
    _update(connection, alerts, changes)
    _split_states(connection, changes, on)
    # A replayed run may come after an action dated today, so there can be several such states.
    _update(connection, alert_states, changes, alert_states.c.valid_from >= on)


def _split_states(connection: Connection, alert_ids: Iterable[int | None], on: date) -> None:
    """Cut in two each alert's state that runs through a day, so that a state begins on it."""
    state = alert_states.c
    which = [{"which": alert_id} for alert_id in alert_ids]
    through = (state.alert_id == WHICH, state.valid_from < on, state.valid_until > on)
    copy = sa.select(*(sa.literal(on) if each is state.valid_from else each for each in state))
    connection.execute(alert_states.insert().from_select(state.keys(), copy.where(*through)), which)
    connection.execute(alert_states.update().where(*through).values(valid_until=on), which)


def _update(
    connection: Connection,
    table: sa.Table,
    changes: Mapping[int | None, Record],
    *conditions: sa.ColumnElement[bool],
) -> None:
    alike: defaultdict[frozenset[str], list[Record]] = defaultdict(list)
    for alert_id, change in changes.items():
        if sets := _part_for(table, change):
            alike[frozenset(sets)].append(sets | {"which": alert_id})
    for rows in alike.values():
        connection.execute(table.update().where(table.c.alert_id == WHICH, *conditions), rows)


def _part_for(table: sa.Table, values: Record) -> Record:
    return {name: value for name, value in values.items() if name in table.c}


def next_reminder(connection: Connection, after: date) -> date | None:
    """Return the next day on which a snooze ends or a closed alert is due for review."""
    day = sa.case(
        (alerts.c.status == AlertStatus.SNOOZED, alerts.c.snoozed_until), else_=alerts.c.review_on
    )
    return connection.scalar(sa.select(sa.func.min(day)).where(day > after))


def exposure(connection: Connection, assessment_id: int) -> tuple[int, float | None]:
    """Return how many banks are on alert now, and their assets in an assessment."""
    warned = sa.select(alerts.c.bank_id).where(alerts.c.closed_on.is_(None)).distinct().subquery()
    scored = (scores.c.bank_id == warned.c.bank_id) & (scores.c.assessment_id == assessment_id)
    query = sa.select(sa.func.count(), sa.func.sum(scores.c.total_assets))
    banks, assets = connection.execute(query.select_from(warned.outerjoin(scores, scored))).one()
    return banks, assets
