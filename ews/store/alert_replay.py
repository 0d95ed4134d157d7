"""Working alerts out again from the events that still count, once a run is void."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from ews.domain.vocabulary import Action, AlertStatus
from ews.store.alerts import fields_set, part_for
from ews.store.database import Connection, Values, records
from ews.store.guards import keeping_in_step
from ews.store.tables.alerts import STATE_FIELDS, alert_events, alert_states, alerts
from ews.store.tables.runs import counts

Row = dict[str, Any]


def left_open(connection: Connection) -> list[tuple[int, str, str]]:
    """Return id, bank and kind of the alerts that voiding leaves for someone to close.

    A void run opened them and a person worked on them, or it closed them and another took over.
    """
    event, later = alert_events.c, alerts.alias("later")
    counting = sa.select(event.alert_id).where(counts(event.run_id))
    is_replaced = sa.exists().where(
        later.c.bank_id == alerts.c.bank_id,
        later.c.kind == alerts.c.kind,
        later.c.alert_id > alerts.c.alert_id,
        counts(later.c.alert_id),
    )
    query = sa.select(*alerts.c["alert_id", "bank_id", "kind"]).where(
        alerts.c.alert_id.in_(counting),
        alerts.c.alert_id.not_in(counting.where(event.action == Action.CLOSED)),
        ~counts(alerts.c.alert_id) | is_replaced,
    )
    return [(row.alert_id, row.bank_id, row.kind) for row in connection.execute(query)]


def replay_alerts(connection: Connection, run_ids: Collection[int], today: date) -> None:
    """Remake each alert that these runs touched, or that a person did under a clock set ahead."""
    event = alert_events.c
    is_misdated = event.actor.is_not(None) & (event.happened_on > today)
    touched = sa.select(event.alert_id).where(event.run_id.in_(run_ids) | is_misdated)
    with keeping_in_step(connection):
        connection.execute(alert_states.delete().where(alert_states.c.alert_id.in_(touched)))
        events = _events_of(connection, touched, today)
        redated = alert_events.update().where(is_misdated)
        connection.execute(redated.where(event.closed_on.is_not(None)).values(closed_on=today))
        connection.execute(redated.values(happened_on=today))
        # Newest first, so that an alert is closed before the one that it followed is open again.
        for alert_id in sorted(events, reverse=True):
            states = list(_states(events[alert_id]))
            present = states[-1] if states else {"status": AlertStatus.CLOSED, "closed_on": today}
            change = alerts.update().where(alerts.c.alert_id == alert_id)
            connection.execute(change, part_for(alerts, present))
            if states:
                connection.execute(
                    alert_states.insert(), [part_for(alert_states, s) for s in states]
                )


def _events_of(
    connection: Connection, alert_ids: sa.Select[int], today: date
) -> dict[int, list[Row]]:
    event = alert_events.c
    query = (
        sa.select(alert_events, *alerts.c["bank_id", "kind"], counts(event.run_id).label("counts"))
        .join_from(alert_events, alerts)
        .where(event.alert_id.in_(alert_ids))
        .order_by(event.event_id)
    )
    by_alert = defaultdict(list)
    for row in records(connection, query):
        days = {name: min(row[name], today) for name in ("happened_on", "closed_on") if row[name]}
        by_alert[row["alert_id"]].append(row | days)
    return by_alert


def _states(events: Sequence[Row]) -> Iterator[Values]:
    """Yield an alert as it stood from each day with an event that counts."""
    opening, counting = events[0], [event for event in events if event["counts"]]
    # What was done by the right clock may follow an opening by the wrong one.
    first_day = opening["happened_on"] if opening["counts"] else date.min
    days = sorted({max(event["happened_on"], first_day) for event in counting})
    opened_on = days[0] if days else None
    if not opening["counts"]:
        # It was never rightly open. It shows from its closing, for the sake of people's notes.
        counting, days = [opening, *counting], days[-1:]
    for day, until in zip(days, [*days[1:], date.max], strict=False):
        state: Values = dict.fromkeys([*STATE_FIELDS, "touched_on"])
        for event in (e for e in counting if e is opening or e["happened_on"] <= day):
            state |= fields_set(event["action"], event)
            state |= {"touched_on": event["happened_on"]} if event["actor"] else {}
        naming = {name: opening[name] for name in ("alert_id", "bank_id", "kind")}
        yield state | naming | {"opened_on": opened_on, "valid_from": day, "valid_until": until}
