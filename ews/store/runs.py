"""Runs, and the assessments that they made."""

from collections.abc import Sequence
from datetime import date, datetime

import sqlalchemy as sa
from msgspec.structs import asdict

from ews.domain.runs import AssessmentTotals, RecordedAssessment, Run
from ews.domain.vocabulary import RunStatus
from ews.store.database import Connection, as_stored, fetch, fetch_one
from ews.store.tables.runs import assessments, runs


def start_run(connection: Connection, as_of: date, now: datetime) -> int:
    """Record a new run. The caller holds the run lock, so any other still running has died."""
    died = runs.update().where(runs.c.status == RunStatus.RUNNING)
    connection.execute(died.values(status=RunStatus.INTERRUPTED))
    insert = runs.insert().values(as_of=as_of, started_at=now, status=RunStatus.RUNNING)
    return connection.execute(insert.returning(runs.c.run_id)).scalar_one()


def link_run(connection: Connection, run_id: int, assessment_id: int) -> None:
    _update_run(connection, run_id, assessment_id=assessment_id)


def finish_run(
    connection: Connection,
    run_id: int,
    now: datetime,
    status: RunStatus,
    summary: str,
    warnings: Sequence[str],
    error: str | None,
) -> None:
    ending = {"status": status, "summary": summary, "warnings": warnings, "error": error}
    _update_run(connection, run_id, finished_at=now, **ending)


def _update_run(connection: Connection, run_id: int, **values: object) -> None:
    connection.execute(runs.update().where(runs.c.run_id == run_id).values(values))


def recent_runs(connection: Connection, limit: int, offset: int = 0) -> list[Run]:
    query = sa.select(runs).order_by(runs.c.run_id.desc()).limit(limit).offset(offset)
    return fetch(connection, Run, query)


def runs_between(connection: Connection, first: date, last: date) -> list[Run]:
    query = sa.select(runs).where(runs.c.as_of.between(first, last))
    return fetch(connection, Run, query.order_by(runs.c.run_id))


def last_start_of_finished_run(connection: Connection) -> datetime | None:
    is_finished = runs.c.status.in_([RunStatus.DONE, RunStatus.FAILED])
    return connection.scalar(sa.select(sa.func.max(runs.c.started_at)).where(is_finished))


def last_day_assessed(connection: Connection) -> date | None:
    query = sa.select(sa.func.max(runs.c.as_of)).where(runs.c.assessment_id.is_not(None))
    return connection.scalar(query)


def next_assessment_id(connection: Connection) -> int:
    """Writers take turns, so it is still free when this transaction uses it."""
    return (connection.scalar(sa.select(assessment_id_on(None))) or 0) + 1


def add_assessment(connection: Connection, assessment: RecordedAssessment) -> None:
    values = {
        name: as_stored(value) if isinstance(assessments.c[name].type, sa.JSON) else value
        for name, value in asdict(assessment).items()
    }
    connection.execute(assessments.insert(), values)


def assessment_id_on(day: date | None) -> sa.ScalarSelect[int]:
    """Select the id of the assessment that stood on a day, or of the latest."""
    earlier = assessments.alias("earlier")
    query = sa.select(sa.func.max(earlier.c.assessment_id))
    return (query.where(earlier.c.as_of <= day) if day else query).scalar_subquery()


def assessment_on(connection: Connection, day: date | None = None) -> RecordedAssessment | None:
    query = sa.select(assessments).where(assessments.c.assessment_id == assessment_id_on(day))
    return fetch_one(connection, RecordedAssessment, query)


def assessment_by_id(connection: Connection, assessment_id: int) -> RecordedAssessment:
    query = sa.select(assessments).where(assessments.c.assessment_id == assessment_id)
    return fetch(connection, RecordedAssessment, query)[0]


def assessment_history(connection: Connection, until: date | None = None) -> list[AssessmentTotals]:
    """Return the sector's totals in each assessment, oldest first."""
    query = sa.select(*assessments.c[AssessmentTotals.__struct_fields__])
    query = query.where(assessments.c.as_of <= (until or date.max))
    return fetch(connection, AssessmentTotals, query.order_by(assessments.c.assessment_id))
