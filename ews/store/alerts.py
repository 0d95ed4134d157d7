"""Recording what happens to alerts. Events are only ever added."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime

import sqlalchemy as sa
from msgspec.structs import replace

from ews.domain.alerts import AlertChange, Episode
from ews.domain.assignments import Assignment, assignee_of, assigning
from ews.domain.reasons import Reason
from ews.domain.vocabulary import Action, AlertStatus, Ending
from ews.language import in_english
from ews.reports.reasons import say
from ews.store import assignments
from ews.store.database import Connection, Values, as_domain, as_stored, records
from ews.store.guards import keeping_in_step
from ews.store.runs import assessment_on
from ews.store.tables.alerts import STATE_FIELDS, alert_events, alert_states, alerts
from ews.store.tables.runs import counts, scores

WHICH = sa.bindparam("which", type_=sa.Integer)


def standing_alerts(connection: Connection) -> list[Episode]:
    """Return each bank's latest alert of each kind, where it is open or a person closed it."""
    alert = alerts.c
    # Voiding a run can bring back an alert that is older than a closed one.
    still_open = sa.func.max(sa.case((alert.closed_on.is_(None), alert.alert_id)))
    latest = (
        sa.select(sa.func.coalesce(still_open, sa.func.max(alert.alert_id)))
        .where(counts(alert.alert_id) | (alert.closed_as == Ending.BY_HAND))
        .group_by(alert.bank_id, alert.kind)
    )
    event, score = alert_events.c, scores.c
    opening = sa.select(event.period).where(
        event.alert_id == alert.alert_id, event.action == Action.OPENED
    )
    last = assessment_on(connection)
    seen = sa.select(score.filing_version).where(
        score.assessment_id == (last and last.assessment_id),
        score.bank_id == alert.bank_id,
        score.period == alert.period,
    )
    named = {
        **alert,
        "reason": alert.coded_reason,
        "first_period": opening.scalar_subquery(),
        "version_seen": seen.scalar_subquery(),
    }
    columns = (named[name].label(name) for name in Episode.__struct_fields__)
    query = (
        sa.select(*columns)
        .where(alert.alert_id.in_(latest))
        .where(alert.closed_on.is_(None) | (alert.closed_as == Ending.BY_HAND))
        .order_by(alert.alert_id)
    )
    # What no event has set takes the episode's default.
    rows = records(connection, query)
    return as_domain(Episode, [{k: v for k, v in row.items() if v is not None} for row in rows])


def record_events(
    connection: Connection,
    changes: Sequence[AlertChange],
    on: date,
    recorded_at: datetime,
    *,
    run_id: int | None = None,
    actor: str | None = None,
) -> list[int]:
    """Append the changes as events, bring their alerts up to date, and return each alert's id.

    An alert that opens goes to whoever has its bank.
    """
    if not changes:
        return []
    assigned = {} if all(c.alert_id for c in changes) else assignments.by_bank(connection)
    changes = [c if c.alert_id else _handed_on(c, assigned.get(c.bank_id, ()), on) for c in changes]
    who: Values = {"recorded_at": recorded_at, "run_id": run_id, "actor": actor}
    alert_ids = _append(connection, changes, on, who)
    # A run that replays the past opens alerts on banks that people have assigned since.
    for alert_id, change in zip(alert_ids, changes, strict=True):
        log = () if change.alert_id else assigned.get(change.bank_id, ())
        if log and (now := assignee_of(log, change.kind)) != change.sets.get("assignee"):
            since = assigning(alert_id, change.bank_id, change.kind, now)
            _append(connection, [since], log[-1].assigned_on, who)
    return alert_ids


def _handed_on(opening: AlertChange, log: Iterable[Assignment], on: date) -> AlertChange:
    assignee = assignee_of((each for each in log if each.assigned_on <= on), opening.kind)
    return replace(opening, sets=opening.sets | {"assignee": assignee}) if assignee else opening


def _append(
    connection: Connection, changes: Sequence[AlertChange], on: date, who: Values
) -> list[int]:
    touched: Values = {"touched_on": on} if who["actor"] else {}
    stated = [(change, _columns_set_by(change)) for change in changes]
    changed = [(c.alert_id, fields_set(c.action, sets)) for c, sets in stated if c.alert_id]
    _change_alerts(connection, changed, on, touched)
    openings = [
        sets | {"bank_id": change.bank_id, "kind": change.kind, "opened_on": on}
        for change, sets in stated
        if not change.alert_id
    ]
    new_ids = iter(_open_alerts(connection, openings, on, touched))
    alert_ids = [change.alert_id or next(new_ids) for change in changes]
    rows = [
        {"alert_id": alert_id, "action": change.action, "happened_on": on, **who, **sets}
        | in_words_and_code("note", change.note)
        for alert_id, (change, sets) in zip(alert_ids, stated, strict=True)
    ]
    connection.execute(alert_events.insert(), rows)
    return alert_ids


def fields_set(action: str, event: Values) -> Values:
    """Return what an event changes. A null leaves a field as it was, but for a clearing."""
    cleared: Values = {"assignee": None} if action == Action.UNASSIGNED else {}
    return {name: event[name] for name in STATE_FIELDS if event[name] is not None} | cleared


def in_words_and_code(column: str, reason: Reason | None) -> Values:
    """SQL views and listings give the English, which stays as it was worded on the day."""
    with in_english():
        return {column: reason and say(reason), f"coded_{column}": as_stored(reason)}


def _columns_set_by(change: AlertChange) -> Values:
    reason = in_words_and_code("reason", change.sets.get("reason"))
    return {**dict.fromkeys(STATE_FIELDS), **change.sets, **reason}


def _open_alerts(
    connection: Connection, rows: Sequence[Values], on: date, touched: Values
) -> list[int]:
    if not rows:
        return []
    insert = alerts.insert().returning(alerts.c.alert_id, sort_by_parameter_order=True)
    alert_ids = list(connection.scalars(insert, rows))
    states = [
        part_for(alert_states, row) | {"alert_id": alert_id}
        for alert_id, row in zip(alert_ids, rows, strict=True)
    ]
    first_state = alert_states.insert().values(valid_from=on, valid_until=date.max, **touched)
    connection.execute(first_state, states)
    return alert_ids


def _change_alerts(
    connection: Connection, stated: Sequence[tuple[int, Values]], on: date, touched: Values
) -> None:
    if not stated:
        return
    changes: defaultdict[int, Values] = defaultdict(touched.copy)
    for alert_id, sets in stated:
        changes[alert_id] |= sets
    with keeping_in_step(connection):
        _update(connection, alerts, changes)
        _split_states(connection, changes, on)
        # A replayed run may come after an action dated today, so there can be several such states.
        _update(connection, alert_states, changes, alert_states.c.valid_from >= on)


def _split_states(connection: Connection, alert_ids: Iterable[int], on: date) -> None:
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
    changes: Mapping[int, Values],
    *conditions: sa.ColumnElement[bool],
) -> None:
    alike: defaultdict[frozenset[str], list[Values]] = defaultdict(list)
    for alert_id, change in changes.items():
        if sets := part_for(table, change):
            alike[frozenset(sets)].append(sets | {"which": alert_id})
    for rows in alike.values():
        connection.execute(table.update().where(table.c.alert_id == WHICH, *conditions), rows)


def part_for(table: sa.Table, values: Values) -> Values:
    return {name: value for name, value in values.items() if name in table.c}


def next_reminder(connection: Connection, after: date) -> date | None:
    """Return the next day on which a snooze ends or a closed alert is due for review."""
    day = sa.case(
        (alerts.c.status == AlertStatus.SNOOZED, alerts.c.snoozed_until), else_=alerts.c.review_on
    )
    return connection.scalar(sa.select(sa.func.min(day)).where(day > after))
