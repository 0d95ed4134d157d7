"""Answers about alerts, read from the same views that regulators query in SQL."""

from collections.abc import Collection, Iterator
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from ews.alerts.question import Question
from ews.alerts.vocabulary import Status
from ews.severity import Severity
from ews.store.database import Connection, Record, records
from ews.store.runs import assessment_id_on
from ews.store.tables.alerts import alert_events, alerts
from ews.store.tables.runs import scores

ALERT_FIELDS = (
    "alert_id", "bank_id", "bank_name", "kind", "severity", "status", "opened_on", "closed_on",
    "closed_as", "reason", "period", "assignee", "snoozed_until", "review_on", "touched_on",
)  # fmt: skip
SCORE_FIELDS = ("rank", "score", "probability", "examiner", "region")
EVENT_FIELDS = (
    "event_id", "happened_on", "recorded_at", "bank_id", "bank_name", "alert_id", "kind", "action",
    "actor", "severity", "assignee", "closed_as", "reason", "note", "run_id",
)  # fmt: skip


def _view(name: str, *columns: str) -> sa.TableClause:
    types = {column.name: column.type for column in (*alerts.c, *alert_events.c)}
    # The columns that the views add are all dates.
    return sa.table(name, *(sa.column(each, types.get(each, sa.Date())) for each in columns))


alerts_now = _view("alerts_now", *ALERT_FIELDS)
alert_history = _view("alert_history", *ALERT_FIELDS, "valid_from", "valid_until")
alert_timeline = _view("alert_timeline", *EVENT_FIELDS)


def matching(question: Question, today: date, bank_ids: Collection[str] | None) -> sa.Subquery:
    """Select the alerts that answer a question, each with its bank's score of that day."""
    view = alert_history if question.as_of else alerts_now
    scored = (scores.c.bank_id == view.c.bank_id) & (
        scores.c.assessment_id == assessment_id_on(question.as_of)
    )
    query = (
        sa.select(*(view.c[name] for name in ALERT_FIELDS), *(scores.c[n] for n in SCORE_FIELDS))
        .select_from(view.outerjoin(scores, scored))
        .where(*_conditions(view, question, today))
    )
    if bank_ids is not None:
        query = query.where(view.c.bank_id.in_(bank_ids))
    return query.subquery()


def _conditions(
    view: sa.TableClause, question: Question, today: date
) -> Iterator[sa.ColumnElement[bool]]:
    wants_closed = question.status in ("all", Status.CLOSED)
    if day := question.as_of:
        # Narrowing by the table first spares the view from rebuilding every alert's past.
        existed = sa.select(alerts.c.alert_id).where(alerts.c.opened_on <= day)
        if not wants_closed:
            existed = existed.where(alerts.c.closed_on.is_(None) | (alerts.c.closed_on > day))
        yield view.c.alert_id.in_(existed)
        # The same row as valid_from <= day < valid_until, but found in one step.
        by_then = (alert_events.c.alert_id == view.c.alert_id) & (alert_events.c.happened_on <= day)
        last_change = sa.select(sa.func.max(alert_events.c.happened_on)).where(by_then)
        yield view.c.valid_from == last_change.scalar_subquery()
    elif not wants_closed:
        yield view.c.closed_on.is_(None)
    wanted = {
        view.c.status: None if question.status == "all" else question.status,
        view.c.severity: question.severity,
        view.c.kind: question.kind,
        view.c.assignee: question.assignee,
        scores.c.examiner: question.examiner,
        scores.c.region: question.region,
    }
    yield from (column == value for column, value in wanted.items() if value)
    if question.since:
        yield view.c.opened_on >= question.since
    if question.untouched_days is not None:
        limit = (question.as_of or today) - timedelta(question.untouched_days)
        yield sa.func.coalesce(view.c.touched_on, view.c.opened_on) <= limit


def level_of(severity: sa.ColumnElement[str]) -> sa.ColumnElement[int]:
    return sa.case({each.value: each.level for each in Severity}, value=severity, else_=-1)


def _page(rows: sa.Subquery, level: Any, question: Question, *ties: Any) -> sa.Select[Any]:
    rank = sa.func.coalesce(rows.c.rank, 1_000_000_000)
    keys = {
        "severity": [(level, True), (rank, False)],
        "rank": [(rank, False), (level, True)],
        "bank": [(sa.func.lower(rows.c.bank_name), False)],
        "opened": [(rows.c.opened_on, True), (level, True), (rank, False)],
    }[question.order]
    order = [key.desc() if falling != question.reverse else key for key, falling in keys]
    return sa.select(rows).order_by(*order, *ties).limit(question.limit).offset(question.offset)


def alert_page(connection: Connection, found: sa.Subquery, question: Question) -> list[Record]:
    return records(connection, _alerts_in_order(found, question))


def alert_rows(
    connection: Connection, found: sa.Subquery, question: Question
) -> list[tuple[Any, ...]]:
    """Return the same as `alert_page` in plain rows, which long lists are quicker to make."""
    return list(map(tuple, connection.execute(_alerts_in_order(found, question)).all()))


def _alerts_in_order(found: sa.Subquery, question: Question) -> sa.Select[Any]:
    return _page(found, level_of(found.c.severity), question, found.c.alert_id)


def bank_page(connection: Connection, found: sa.Subquery, question: Question) -> list[str]:
    """Return the ids of the banks with such alerts, each placed by its worst one."""
    # A past name costs a search for each alert, so it is read only to sort by.
    name = found.c.bank_name if question.order == "bank" else found.c.bank_id
    banks = (
        sa.select(
            found.c.bank_id,
            sa.func.max(name).label("bank_name"),
            sa.func.max(level_of(found.c.severity)).label("level"),
            sa.func.min(found.c.rank).label("rank"),
            sa.func.min(found.c.opened_on).label("opened_on"),
        )
        .group_by(found.c.bank_id)
        .subquery()
    )
    return list(connection.scalars(_page(banks, banks.c.level, question, banks.c.bank_id)))


def count(connection: Connection, found: sa.Subquery, distinct: str) -> int:
    return connection.scalar(sa.select(sa.func.count(found.c[distinct].distinct()))) or 0


def banks_by_severity(connection: Connection, found: sa.Subquery) -> dict[Severity, int]:
    """Count each bank once, under its worst alert."""
    worst = sa.func.max(level_of(found.c.severity)).label("level")
    banks = sa.select(worst).group_by(found.c.bank_id).subquery()
    counts = (sa.func.count().filter(banks.c.level == severity.level) for severity in Severity)
    return dict(zip(Severity, connection.execute(sa.select(*counts)).one(), strict=True))


def one_alert(connection: Connection, alert_id: int) -> Record | None:
    found = records(connection, sa.select(alerts_now).where(alerts_now.c.alert_id == alert_id))
    return found[0] if found else None


def kinds(connection: Connection) -> list[str]:
    return list(connection.scalars(sa.select(alerts.c.kind).distinct().order_by(alerts.c.kind)))


def events(
    connection: Connection,
    *,
    bank_ids: Collection[str] | None = None,
    alert_id: int | None = None,
    since: date | None = None,
    until: date | None = None,
) -> list[Record]:
    """Return alert events, oldest first. Both dates are inclusive."""
    event = alert_timeline.c
    query = sa.select(alert_timeline).order_by(event.happened_on, event.event_id)
    if bank_ids is not None:
        query = query.where(event.bank_id.in_(bank_ids))
    if alert_id is not None:
        query = query.where(event.alert_id == alert_id)
    if since:
        query = query.where(event.happened_on >= since)
    if until:
        query = query.where(event.happened_on <= until)
    return records(connection, query)
