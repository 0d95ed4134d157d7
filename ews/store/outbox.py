"""The outbox, and the stretches of the record that its messages announce."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

import sqlalchemy as sa

from ews.domain.changes import Stretch
from ews.domain.runs import FailedRun
from ews.domain.trouble import Undelivered
from ews.domain.vocabulary import RunStatus
from ews.store.database import Connection, fetch
from ews.store.tables.alerts import alert_events
from ews.store.tables.people import outbox, subscriptions, troubles
from ews.store.tables.runs import counts, runs


class Mark(NamedTuple):
    """A place in the record. Writers take turns, so ids grow in the order of their commits."""

    event_id: int
    run_id: int
    entry_id: int


@dataclass(frozen=True)
class Message:
    message_id: int
    key: str
    after: Mark
    last: Mark
    queued_at: datetime


def end_of_record(connection: Connection) -> Mark:
    """A run in progress lies beyond the end, since it may yet fail."""
    return Mark(
        _highest(connection, alert_events.c.event_id),
        _highest(connection, runs.c.run_id, runs.c.status != RunStatus.RUNNING),
        _highest(connection, troubles.c.entry_id),
    )


def before_latest_run(connection: Connection) -> Mark:
    latest = _highest(connection, runs.c.run_id)
    first_event = connection.scalar(
        sa.select(sa.func.min(alert_events.c.event_id)).where(alert_events.c.run_id == latest)
    )
    event_id = first_event - 1 if first_event else _highest(connection, alert_events.c.event_id)
    # Trouble that still stands is no history.
    return Mark(event_id, max(latest - 1, 0), 0)


def subscribed(connection: Connection) -> dict[str, Mark]:
    rows = connection.execute(subscriptions.select())
    return {destination: Mark(*marks) for destination, *marks in rows}


def subscribe_only(connection: Connection, told: Mapping[str, Mark]) -> None:
    connection.execute(subscriptions.delete())
    for destination, mark in told.items():
        connection.execute(subscriptions.insert().values((destination, *mark)))


def between(after: Mark, last: Mark) -> Stretch:
    return Stretch(
        first_event_id=after.event_id + 1,
        last_event_id=last.event_id,
        first_run_id=after.run_id + 1,
        last_run_id=last.run_id,
    )


def failed_runs(connection: Connection, after: Mark, last: Mark) -> list[FailedRun]:
    query = (
        sa.select(*runs.c["run_id", "as_of", "status", "error", "wording"])
        .where(
            runs.c.run_id.between(after.run_id + 1, last.run_id),
            runs.c.status.in_([RunStatus.FAILED, RunStatus.INTERRUPTED]),
            counts(runs.c.run_id),
        )
        .order_by(runs.c.run_id)
    )
    return fetch(connection, FailedRun, query)


def queue(connection: Connection, destination: str, after: Mark, last: Mark, now: datetime) -> None:
    connection.execute(
        outbox.insert().values(
            key=uuid4().hex,
            destination=destination,
            after_event_id=after.event_id,
            last_event_id=last.event_id,
            after_run_id=after.run_id,
            last_run_id=last.run_id,
            after_entry_id=after.entry_id,
            last_entry_id=last.entry_id,
            queued_at=now,
        )
    )


def waiting(connection: Connection, destination: str) -> list[Message]:
    query = (
        outbox.select()
        .where(outbox.c.destination == destination, outbox.c.sent_at.is_(None))
        .order_by(outbox.c.message_id)
    )
    return [
        Message(
            row.message_id,
            row.key,
            Mark(row.after_event_id, row.after_run_id, row.after_entry_id),
            Mark(row.last_event_id, row.last_run_id, row.last_entry_id),
            row.queued_at,
        )
        for row in connection.execute(query)
    ]


def undelivered(connection: Connection) -> list[Undelivered]:
    """Return the last failure of each destination in use for which a message still waits."""
    query = (
        sa.select(*outbox.c["destination", "problem"])
        .join(subscriptions, subscriptions.c.destination == outbox.c.destination)
        .where(outbox.c.sent_at.is_(None), outbox.c.problem.is_not(None))
        .order_by(outbox.c.message_id)
    )
    latest = {row.destination: row.problem for row in connection.execute(query)}
    return [Undelivered(*each) for each in latest.items()]


def record_attempt(
    connection: Connection, message: Message, *, sent_at: datetime | None, problem: str | None
) -> None:
    this_one = outbox.c.message_id == message.message_id
    connection.execute(outbox.update().where(this_one).values(sent_at=sent_at, problem=problem))


def list_messages(connection: Connection, columns: Sequence[str]) -> Sequence[Sequence[object]]:
    query = sa.select(*outbox.c[tuple(columns)]).order_by(outbox.c.message_id.desc())
    return connection.execute(query).all()


def _highest(connection: Connection, column: sa.Column[int], *where: sa.ColumnElement[bool]) -> int:
    return connection.scalar(sa.select(sa.func.max(column)).where(*where)) or 0
