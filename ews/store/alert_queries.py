"""Answers about alerts, read from the same views that regulators query in SQL."""

from collections.abc import Collection, Iterator
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from ews.domain.alerts import AlertFilter
from ews.domain.vocabulary import AlertStatus, Severity
from ews.store.database import Connection, Record, records
from ews.store.runs import assessment_id_on
from ews.store.tables.alerts import SCORE_FIELDS, alert_events, alerts, scores_in_brief
from ews.store.tables.runs import scores

Rows = list[tuple[Any, ...]]

ALERT_FIELDS = (
    "alert_id", "bank_id", "bank_name", "kind", "severity", "status", "opened_on", "closed_on",
    "closed_as", "reason", "period", "assignee", "snoozed_until", "review_on", "touched_on",
)  # fmt: skip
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


def matching(question: AlertFilter, today: date, bank_ids: Collection[str] | None) -> sa.Subquery:
    """Select the alerts that answer a question, as they stood on its day."""
    alert = alert_history.c
    query = sa.select(*alert[ALERT_FIELDS]).where(*_conditions(question, today))
    if bank_ids is not None and question.as_of:
        # An index finds a bank's present states, but its past ones only by way of its alerts.
        theirs = sa.select(alerts.c.alert_id).where(alerts.c.bank_id.in_(bank_ids))
        query = query.where(alert.alert_id.in_(theirs))
    elif bank_ids is not None:
        query = query.where(alert.bank_id.in_(bank_ids))
    return query.subquery()


def _conditions(question: AlertFilter, today: date) -> Iterator[sa.ColumnElement[bool]]:
    alert = alert_history.c
    if day := question.as_of:
        yield alert.valid_from <= day
        yield alert.valid_until > day
    else:
        yield alert.valid_until == date.max
    if question.status not in ("all", AlertStatus.CLOSED):
        yield alert.closed_on.is_(None)
    wanted = {
        alert.status: None if question.status == "all" else question.status,
        alert.severity: question.severity,
        alert.kind: question.kind,
        alert.assignee: question.assignee,
    }
    yield from (column == value for column, value in wanted.items() if value)
    of_bank = {scores.c.examiner: question.examiner, scores.c.region: question.region}
    if covered := [column == value for column, value in of_bank.items() if value]:
        that_day = scores.c.assessment_id == assessment_id_on(question.as_of)
        yield alert.bank_id.in_(sa.select(scores.c.bank_id).where(that_day, *covered))
    if question.since:
        yield alert.opened_on >= question.since
    if question.untouched_days is not None:
        limit = (question.as_of or today) - timedelta(question.untouched_days)
        yield sa.func.coalesce(alert.touched_on, alert.opened_on) <= limit


class _Scored(sa.Join):
    """A join to the scores that reads only their brief index."""

    inherit_cache = True


@compiles(_Scored, "sqlite")
def _by_the_brief_index(join: _Scored, compiler: SQLCompiler, **options: Any) -> str:
    """Left to itself SQLite takes the primary key, and reads a page of the file for each bank."""
    tables, _, condition = compiler.visit_join(join, **options).rpartition(" ON ")
    return f"{tables} INDEXED BY {scores_in_brief.name} ON {condition}"


def level_of(severity: sa.ColumnElement[str]) -> sa.ColumnElement[int]:
    return sa.case({each.value: each.level for each in Severity}, value=severity, else_=-1)


def _page(
    rows: sa.Subquery, shown: tuple[str, ...], level: Any, question: AlertFilter
) -> sa.Select[Any]:
    """Select a page of alerts or banks, with that day's scores. The first column breaks ties."""
    rank = sa.func.coalesce(scores.c.rank, 1_000_000_000)
    match question.order:
        case "severity":
            keys = [(level, True), (rank, False)]
        case "rank":
            keys = [(rank, False), (level, True)]
        case "bank":
            keys = [(sa.func.lower(rows.c.bank_name), False)]
        case "opened":
            keys = [(rows.c.opened_on, True), (level, True), (rank, False)]
    order = [key.desc() if falling != question.reverse else key for key, falling in keys]
    that_day = scores.c.assessment_id == assessment_id_on(question.as_of)
    return (
        sa.select(*rows.c[shown], *scores.c[SCORE_FIELDS])
        .select_from(
            _Scored(rows, scores, that_day & (scores.c.bank_id == rows.c.bank_id), isouter=True)
        )
        .order_by(*order, rows.c[shown[0]])
        .limit(question.limit)
        .offset(question.offset)
    )


def alert_page(connection: Connection, found: sa.Subquery, question: AlertFilter) -> list[Record]:
    return records(connection, _page(found, ALERT_FIELDS, level_of(found.c.severity), question))


def alert_rows(connection: Connection, found: sa.Subquery, question: AlertFilter) -> Rows:
    """Return the same as `alert_page` in plain rows, which long lists are quicker to make."""
    return _rows(connection, _page(found, ALERT_FIELDS, level_of(found.c.severity), question))


def bank_page(connection: Connection, found: sa.Subquery, question: AlertFilter) -> Rows:
    """Return the id and scores of the banks with such alerts, each placed by its worst one."""
    keys = [sa.func.max(level_of(found.c.severity)).label("level")]
    if question.order == "bank":
        keys.append(sa.func.max(found.c.bank_name).label("bank_name"))
    if question.order == "opened":
        keys.append(sa.func.min(found.c.opened_on).label("opened_on"))
    banks = sa.select(found.c.bank_id, *keys).group_by(found.c.bank_id).subquery()
    return _rows(connection, _page(banks, ("bank_id",), banks.c.level, question))


def worst_first(connection: Connection, found: sa.Subquery, columns: tuple[str, ...]) -> Rows:
    order = (level_of(found.c.severity).desc(), found.c.alert_id)
    return _rows(connection, sa.select(*found.c[columns]).order_by(*order))


def _rows(connection: Connection, query: sa.Select[Any]) -> Rows:
    return list(map(tuple, connection.execute(query).all()))


def count(connection: Connection, found: sa.Subquery) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(found)).scalar_one()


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
