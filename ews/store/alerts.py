"""Recording what happens to alerts. Events are only ever added."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from ews.alerts.episodes import Alert, Event
from ews.alerts.vocabulary import Ending, Status
from ews.severity import Severity
from ews.store.database import Connection
from ews.store.tables.alerts import STATE_FIELDS, alert_events, alerts
from ews.store.tables.runs import scores


def standing_alerts(connection: Connection) -> list[Alert]:
    """Return each bank's latest alert of each kind, where it is open or a person closed it."""
    latest = sa.select(sa.func.max(alerts.c.alert_id)).group_by(alerts.c.bank_id, alerts.c.kind)
    query = (
        sa.select(*(alerts.c[each.name] for each in fields(Alert)))
        .where(alerts.c.alert_id.in_(latest))
        .where(alerts.c.closed_on.is_(None) | (alerts.c.closed_as == Ending.BY_HAND))
        .order_by(alerts.c.alert_id)
    )
    return [_as_alert(dict(row)) for row in connection.execute(query).mappings()]


def _as_alert(row: dict[str, Any]) -> Alert:
    row["severity"], row["status"] = Severity(row["severity"]), Status(row["status"])
    row["causes"], row["sound_filings"] = tuple(row["causes"] or ()), row["sound_filings"] or 0
    return Alert(**row)


def record_events(
    connection: Connection,
    events: Sequence[Event],
    on: date,
    recorded_at: datetime,
    *,
    run_id: int | None = None,
    actor: str | None = None,
) -> list[int]:
    """Append the events, bring their alerts up to date, and return each event's alert id."""
    if not events:
        return []
    _update_alerts(connection, [event for event in events if event.alert_id])
    new_ids = iter(_insert_alerts(connection, [e for e in events if not e.alert_id], on))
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


def _every_field(event: Event) -> dict[str, Any]:
    return dict.fromkeys(STATE_FIELDS) | dict(event.sets)


def _insert_alerts(connection: Connection, openings: Sequence[Event], on: date) -> list[int]:
    if not openings:
        return []
    rows = [
        {"bank_id": event.bank_id, "kind": event.kind, "opened_on": on} | _every_field(event)
        for event in openings
    ]
    insert = alerts.insert().returning(alerts.c.alert_id, sort_by_parameter_order=True)
    return list(connection.scalars(insert, rows))


def _update_alerts(connection: Connection, events: Sequence[Event]) -> None:
    changes: defaultdict[int | None, dict[str, Any]] = defaultdict(dict)
    for event in events:
        changes[event.alert_id] |= {k: v for k, v in event.sets.items() if v is not None}
    alike: defaultdict[frozenset[str], list[dict[str, Any]]] = defaultdict(list)
    for alert_id, sets in changes.items():
        if sets:
            alike[frozenset(sets)].append(sets | {"which": alert_id})
    for rows in alike.values():
        connection.execute(alerts.update().where(alerts.c.alert_id == sa.bindparam("which")), rows)


def next_reminder(connection: Connection, after: date) -> date | None:
    """Return the next day on which a snooze ends or a closed alert is due for review."""
    day = sa.case(
        (alerts.c.status == Status.SNOOZED, alerts.c.snoozed_until), else_=alerts.c.review_on
    )
    return connection.scalar(sa.select(sa.func.min(day)).where(day > after))


def exposure(connection: Connection, assessment_id: int) -> tuple[int, float | None]:
    """Return how many banks are on alert now, and their assets in an assessment."""
    warned = sa.select(alerts.c.bank_id).where(alerts.c.closed_on.is_(None)).distinct().subquery()
    scored = (scores.c.bank_id == warned.c.bank_id) & (scores.c.assessment_id == assessment_id)
    query = sa.select(sa.func.count(), sa.func.sum(scores.c.total_assets))
    banks, assets = connection.execute(query.select_from(warned.outerjoin(scores, scored))).one()
    return banks, assets
