"""Runs, and the assessments that they made."""

from collections.abc import Sequence
from datetime import date, datetime, time

import sqlalchemy as sa
from msgspec.structs import asdict

from ews.domain.aggregates import SectorFigures
from ews.domain.models import ChallengerScore
from ews.domain.runs import AssessmentTotals, RecordedAssessment, Run
from ews.domain.vocabulary import RunStatus
from ews.store.database import Connection, as_domain, as_stored, fetch, fetch_one, records
from ews.store.parts import add_parts, read_part
from ews.store.tables.runs import assessments, counts, runs
from ews.store.wording import restore_wording, with_wording

RUN_COUNTS = counts(runs.c.run_id)
_status = sa.case((RUN_COUNTS, runs.c.status), else_=RunStatus.VOID.value).label("status")
RUNS = sa.select(*(_status if each is runs.c.status else each for each in runs.c))


def start_run(connection: Connection, as_of: date, now: datetime, by: str | None = None) -> int:
    """Record a new run. The caller holds the run lock, so any other still running has died."""
    died = runs.update().where(runs.c.status == RunStatus.RUNNING)
    connection.execute(died.values(status=RunStatus.INTERRUPTED))
    insert = runs.insert().values(
        as_of=as_of, started_at=now, status=RunStatus.RUNNING, started_by=by
    )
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
    notes: Sequence[str] = (),
) -> None:
    ending = {"status": status, "summary": summary, "warnings": warnings, "error": error}
    _update_run(connection, run_id, finished_at=now, **with_wording(ending | {"notes": notes}))


def _update_run(connection: Connection, run_id: int, **values: object) -> None:
    connection.execute(runs.update().where(runs.c.run_id == run_id).values(values))


def recent_runs(connection: Connection, limit: int | None, offset: int = 0) -> list[Run]:
    query = RUNS.order_by(runs.c.run_id.desc()).limit(limit).offset(offset)
    return fetch(connection, Run, query)


def runs_between(connection: Connection, first: date, last: date) -> list[Run]:
    query = RUNS.where(RUN_COUNTS, runs.c.as_of.between(first, last))
    return fetch(connection, Run, query.order_by(runs.c.run_id))


def runs_from(connection: Connection, run_id: int) -> list[Run]:
    return fetch(connection, Run, RUNS.where(runs.c.run_id >= run_id).order_by(runs.c.run_id))


def last_run(connection: Connection) -> Run | None:
    query = RUNS.where(RUN_COUNTS).order_by(runs.c.run_id.desc()).limit(1)
    return fetch_one(connection, Run, query)


def runs_ahead(connection: Connection, now: datetime) -> list[Run]:
    """Return the runs that are dated after today, oldest first."""
    is_ahead = (runs.c.as_of > now.date()) | (runs.c.started_at > end_of_day(now))
    return fetch(connection, Run, RUNS.where(RUN_COUNTS, is_ahead).order_by(runs.c.run_id))


def end_of_day(now: datetime) -> datetime:
    return datetime.combine(now.date(), time.max, now.tzinfo)


def void_run_ids(connection: Connection) -> list[int]:
    query = sa.select(runs.c.run_id).where(~RUN_COUNTS).order_by(runs.c.run_id)
    return list(connection.scalars(query))


def last_start_of_finished_run(connection: Connection, now: datetime) -> datetime | None:
    """A run that is dated after today does not stand for any night before it."""
    is_finished = runs.c.status.in_([RunStatus.DONE, RunStatus.FAILED])
    query = sa.select(sa.func.max(runs.c.started_at)).where(is_finished, RUN_COUNTS)
    return connection.scalar(query.where(runs.c.started_at <= end_of_day(now)))


def last_day_assessed(connection: Connection) -> date | None:
    query = sa.select(sa.func.max(runs.c.as_of)).where(runs.c.assessment_id.is_not(None))
    return connection.scalar(query.where(RUN_COUNTS))


def next_assessment_id(connection: Connection) -> int:
    """Writers take turns, so it is still free when this transaction uses it."""
    return (connection.scalar(sa.select(sa.func.max(assessments.c.assessment_id))) or 0) + 1


def add_assessment(
    connection: Connection,
    assessment: RecordedAssessment,
    figures: SectorFigures | None = None,
    challengers: Sequence[ChallengerScore] = (),
) -> None:
    values = asdict(assessment)
    row = {name: values.pop(name) for name in list(values) if name in assessments.c}
    connection.execute(assessments.insert(), with_wording(row))
    heading = with_wording(as_stored(values))
    parts = {"heading": heading, "sector_figures": figures, "challengers": challengers}
    add_parts(connection, assessment.assessment_id, parts)


def assessment_id_on(day: date | None) -> sa.ScalarSelect[int]:
    """Select the id of the assessment that stood on a day, or of the latest."""
    earlier = assessments.alias("earlier")
    query = sa.select(sa.func.max(earlier.c.assessment_id)).where(counts(earlier.c.assessment_id))
    return (query.where(earlier.c.as_of <= day) if day else query).scalar_subquery()


def made_by(day: date | None) -> sa.ColumnElement[bool]:
    """Hold for the assessments that count, up to a day."""
    return counts(assessments.c.assessment_id) & (assessments.c.as_of <= (day or date.max))


def assessment_on(connection: Connection, day: date | None = None) -> RecordedAssessment | None:
    return next(iter(_assessments(connection, assessment_id_on(day))), None)


def assessment_by_id(connection: Connection, assessment_id: int) -> RecordedAssessment:
    return _assessments(connection, assessment_id)[0]


def _assessments(
    connection: Connection, assessment_id: int | sa.ScalarSelect[int]
) -> list[RecordedAssessment]:
    query = sa.select(assessments).where(assessments.c.assessment_id == assessment_id)
    rows = records(connection, query)
    for row in rows:
        row |= read_part(connection, row["assessment_id"], "heading")
        restore_wording(row)
    return as_domain(RecordedAssessment, rows)


def assessment_history(connection: Connection, until: date | None = None) -> list[AssessmentTotals]:
    """Return the sector's totals in each assessment, oldest first."""
    query = sa.select(*assessments.c[AssessmentTotals.__struct_fields__], assessments.c.wording)
    query = query.where(made_by(until))
    return fetch(connection, AssessmentTotals, query.order_by(assessments.c.assessment_id))


def sector_figures_in(connection: Connection, assessment_id: int) -> SectorFigures | None:
    """Format 0001 recorded none."""
    found: SectorFigures | None
    found = read_part(connection, assessment_id, "sector_figures", SectorFigures | None)
    return found


def challenger_scores_in(connection: Connection, assessment_id: int) -> list[ChallengerScore]:
    return read_part(connection, assessment_id, "challengers", list[ChallengerScore]) or []
