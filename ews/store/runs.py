"""Runs, and the assessments that they made."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from ews.store.database import Connection, Record, records
from ews.store.tables.runs import assessments, runs


def start_run(connection: Connection, as_of: date, now: datetime) -> int:
    """Record a new run. The caller holds the run lock, so any other still running has died."""
    connection.execute(runs.update().where(runs.c.status == "running").values(status="interrupted"))
    insert = runs.insert().values(as_of=as_of, started_at=now, status="running")
    return connection.execute(insert.returning(runs.c.run_id)).scalar_one()


def update_run(connection: Connection, run_id: int, **values: Any) -> None:
    connection.execute(runs.update().where(runs.c.run_id == run_id).values(values))


def recent_runs(connection: Connection, limit: int, offset: int = 0) -> list[Record]:
    query = sa.select(runs).order_by(runs.c.run_id.desc()).limit(limit).offset(offset)
    return records(connection, query)


def last_start_of_finished_run(connection: Connection) -> datetime | None:
    query = sa.select(sa.func.max(runs.c.started_at)).where(runs.c.status.in_(["done", "failed"]))
    return connection.scalar(query)


def last_day_assessed(connection: Connection) -> date | None:
    query = sa.select(sa.func.max(runs.c.as_of)).where(runs.c.assessment_id.is_not(None))
    return connection.scalar(query)


def add_assessment(connection: Connection, values: Record) -> int:
    insert = assessments.insert().values(values).returning(assessments.c.assessment_id)
    return connection.execute(insert).scalar_one()


def update_assessment(connection: Connection, assessment_id: int, **values: Any) -> None:
    which = assessments.c.assessment_id == assessment_id
    connection.execute(assessments.update().where(which).values(values))


def assessment_id_on(day: date | None) -> sa.ScalarSelect[int]:
    """Select the id of the assessment that stood on a day, or of the latest."""
    earlier = assessments.alias()
    query = sa.select(sa.func.max(earlier.c.assessment_id))
    return (query.where(earlier.c.as_of <= day) if day else query).scalar_subquery()


def assessment_on(connection: Connection, day: date | None = None) -> Record | None:
    query = sa.select(assessments).where(assessments.c.assessment_id == assessment_id_on(day))
    return next(iter(records(connection, query)), None)


def assessment_by_id(connection: Connection, assessment_id: int) -> Record:
    query = sa.select(assessments).where(assessments.c.assessment_id == assessment_id)
    return records(connection, query)[0]


def assessment_history(connection: Connection, until: date | None = None) -> Sequence[Record]:
    """Return the sector's totals in each assessment, oldest first."""
    totals = [column for column in assessments.c if not isinstance(column.type, sa.JSON)]
    query = sa.select(*totals).where(assessments.c.as_of <= (until or date.max))
    return records(connection, query.order_by(assessments.c.assessment_id))
