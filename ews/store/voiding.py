"""Taking runs out of account, though all that they recorded stays on record."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from ews.domain.runs import Run
from ews.domain.trouble import Origin
from ews.store.database import Connection
from ews.store.guards import keeping_in_step
from ews.store.moments import pull_back_moments
from ews.store.runs import end_of_day
from ews.store.tables.alerts import alert_events
from ews.store.tables.assignments import assignments
from ews.store.tables.measures import measure_revisions
from ews.store.tables.models import backtests, model_activations, models
from ews.store.tables.people import reports, troubles
from ews.store.tables.runs import assessments, counts, runs, void_records


def void_run(connection: Connection, run: Run, now: datetime, by: str, reason: str) -> None:
    """Void a run and what it made, with any model, backtest or report dated after today."""
    this_run = runs.update().where(runs.c.run_id == run.run_id)
    connection.execute(this_run.values(voided_at=now, voided_by=by, void_reason=reason))

    def by_its_clock(moment: sa.Column[datetime]) -> sa.ColumnElement[bool]:
        during = moment.between(run.started_at, run.finished_at or run.started_at)
        return during | (moment > end_of_day(now))

    # A quiet night points to an assessment that an earlier run made.
    made_earlier = sa.exists().where(
        runs.c.run_id < run.run_id, runs.c.assessment_id == run.assessment_id
    )
    event, activation = alert_events.c, model_activations.c
    made: Sequence[tuple[sa.Column[int], sa.ColumnElement[bool]]] = (
        (runs.c.run_id, runs.c.run_id == run.run_id),
        (
            assessments.c.assessment_id,
            (assessments.c.assessment_id == run.assessment_id) & ~made_earlier,
        ),
        (event.alert_id, (event.run_id == run.run_id) & event.event_id.in_(_first_events())),
        (models.c.model_id, by_its_clock(models.c.trained_at)),
        (
            activation.activation_id,
            activation.actor.is_(None) & by_its_clock(activation.activated_at),
        ),
        (backtests.c.backtest_id, backtests.c.made_at > end_of_day(now)),
        (
            reports.c.report_id,
            (reports.c.run_id == run.run_id)
            | (reports.c.as_of > now.date())
            | (reports.c.issued_at > end_of_day(now)),
        ),
    )
    for column, is_its in made:
        rows = sa.select(sa.literal(column.name), column, sa.literal(run.run_id))
        new = rows.where(is_its, counts(column))
        connection.execute(void_records.insert().from_select(void_records.c.keys(), new))


def redate_peoples_work(connection: Connection, now: datetime) -> None:
    """Date today what was done with the clock set ahead, or it would be news until that day."""
    today, tables = now.date(), (alert_events, assignments, measure_revisions)
    with keeping_in_step(connection):
        for day in (assignments.c.assigned_on, measure_revisions.c.happened_on):
            connection.execute(day.table.update().where(day > today).values({day: today}))
        pull_back_moments(connection, now, *(table.c.recorded_at for table in tables))


def restore_trouble(connection: Connection, since: datetime, now: datetime) -> None:
    """Undo what runs found and lost from a moment on. What their loads raised still holds."""
    entry = troubles.c
    of_runs = troubles.update().where(entry.origin != Origin.LOAD)
    connection.execute(of_runs.where(entry.ended_at >= since).values(ended_at=None))
    connection.execute(of_runs.where(entry.raised_at >= since).values(ended_at=now))


def _first_events() -> sa.Select[int]:
    first = alert_events.alias("first")
    return sa.select(sa.func.min(first.c.event_id)).group_by(first.c.alert_id)
