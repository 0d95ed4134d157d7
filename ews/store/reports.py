"""The record of issued reports, and what decides that one is due."""

from collections.abc import Collection
from datetime import date

import sqlalchemy as sa

from ews.store.database import Connection, Record, records
from ews.store.tables.alerts import alert_events, alerts
from ews.store.tables.filings import filings
from ews.store.tables.people import reports
from ews.store.tables.runs import assessments, runs, scores

LISTED = (
    "report_id", "kind", "bank_id", "bank_name", "period", "as_of", "edition", "issued_at", "path",
    "sha256",
)  # fmt: skip


def add_report(connection: Connection, values: Record) -> None:
    connection.execute(reports.insert(), values)


def find_reports(
    connection: Connection, *, limit: int | None = None, offset: int = 0, **equal_to: object
) -> list[Record]:
    """Return the reports with the given values, newest first. None matches any value."""
    conditions = (reports.c[name] == value for name, value in equal_to.items() if value is not None)
    query = sa.select(reports).where(*conditions).order_by(reports.c.report_id.desc())
    return records(connection, query.limit(limit).offset(offset))


def latest_of_banks(connection: Connection, bank_ids: Collection[str]) -> dict[str, Record]:
    latest = sa.select(sa.func.max(reports.c.report_id)).where(reports.c.bank_id.in_(bank_ids))
    query = sa.select(*reports.c["bank_id", "basis", "path"]).where(
        reports.c.report_id.in_(latest.group_by(reports.c.bank_id))
    )
    return {row["bank_id"]: row for row in records(connection, query)}


def warned_banks(connection: Connection) -> list[str]:
    query = sa.select(alerts.c.bank_id).where(alerts.c.closed_on.is_(None)).distinct()
    return sorted(connection.scalars(query))


def alert_event_counts(connection: Connection, bank_ids: Collection[str]) -> dict[str, int]:
    query = (
        sa.select(alerts.c.bank_id, sa.func.count().label("events"))
        .join_from(alerts, alert_events)
        .where(alerts.c.bank_id.in_(bank_ids))
        .group_by(alerts.c.bank_id)
    )
    return {row["bank_id"]: row["events"] for row in records(connection, query)}


def amendments(
    connection: Connection, assessment: Record, bank_ids: Collection[str], periods: Collection[date]
) -> list[Record]:
    """Return bank_id and period of each version after the first that an assessment saw."""
    query = sa.select(filings.c.bank_id, filings.c.period).where(
        filings.c.period.in_(periods),
        filings.c.bank_id.in_(bank_ids),
        filings.c.version > 1,
        filings.c.load_id <= assessment["last_load_id"],
        filings.c.available_on <= assessment["as_of"],
    )
    return records(connection, query)


def last_assessment_of(connection: Connection, bank_id: str, up_to: int) -> int | None:
    """Return the latest assessment, up to a given one, in which a bank was live."""
    scored = sa.exists().where(
        scores.c.assessment_id == assessments.c.assessment_id, scores.c.bank_id == bank_id
    )
    query = sa.select(sa.func.max(assessments.c.assessment_id))
    return connection.scalar(query.where(assessments.c.assessment_id <= up_to, scored))


def banks_ranked(connection: Connection, assessment_id: int) -> int:
    query = sa.select(sa.func.max(scores.c.rank)).where(scores.c.assessment_id == assessment_id)
    return connection.scalar(query) or 0


def runs_between(connection: Connection, first: date, last: date) -> list[Record]:
    query = sa.select(runs).where(runs.c.as_of.between(first, last))
    return records(connection, query.order_by(runs.c.run_id))
