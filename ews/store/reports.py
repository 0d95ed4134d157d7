"""The record of issued reports, and what decides that one is due."""

from collections.abc import Collection
from datetime import date, datetime

import sqlalchemy as sa
from msgspec.structs import asdict

from ews.domain.filing_kinds import MAIN_RETURN
from ews.domain.runs import IssuedReport, RecordedAssessment, ReportSubject
from ews.store.database import Connection, as_stored, fetch
from ews.store.filings.queries import not_void
from ews.store.tables.alerts import alert_events, alerts
from ews.store.tables.filings import filings
from ews.store.tables.people import reports
from ews.store.tables.runs import counts

REPORT_COUNTS = counts(reports.c.report_id)


def add_report(
    connection: Connection,
    subject: ReportSubject,
    *,
    edition: int,
    path: str,
    sha256: str,
    issued_at: datetime,
    run_id: int | None,
) -> None:
    issue = {"edition": edition, "path": path, "sha256": sha256, "issued_at": issued_at}
    about = asdict(subject) | {"flaws": as_stored(subject.flaws)}
    connection.execute(reports.insert(), {**about, **issue, "run_id": run_id})


def find_reports(
    connection: Connection, *, limit: int | None = None, offset: int = 0, **equal_to: object
) -> list[IssuedReport]:
    """Return the reports with these values, or any in a list, newest first. None matches all."""
    conditions = (
        reports.c[name].in_(value if isinstance(value, list) else [value])
        for name, value in equal_to.items()
        if value is not None
    )
    query = (
        sa.select(reports).where(REPORT_COUNTS, *conditions).order_by(reports.c.report_id.desc())
    )
    return fetch(connection, IssuedReport, query.limit(limit).offset(offset))


def next_edition(connection: Connection, series: str) -> int:
    """A void report keeps its number, and its file."""
    last = sa.select(sa.func.max(reports.c.edition)).where(reports.c.series == series)
    return (connection.scalar(last) or 0) + 1


def latest_of_banks(connection: Connection, bank_ids: Collection[str]) -> list[IssuedReport]:
    latest = sa.select(sa.func.max(reports.c.report_id)).where(reports.c.bank_id.in_(bank_ids))
    latest = latest.where(REPORT_COUNTS, reports.c.basis.is_not(None)).group_by(reports.c.bank_id)
    query = sa.select(reports).where(reports.c.report_id.in_(latest))
    return fetch(connection, IssuedReport, query)


def latest_with_flaws(connection: Connection) -> list[IssuedReport]:
    """Of each bank's latest report, and the latest of each other kind, return the flawed."""
    latest = sa.select(sa.func.max(reports.c.report_id)).where(REPORT_COUNTS)
    latest = latest.group_by(reports.c.kind, reports.c.bank_id)
    query = sa.select(reports).where(reports.c.flaws.is_not(None), reports.c.report_id.in_(latest))
    return fetch(connection, IssuedReport, query.order_by(reports.c.report_id))


def alert_event_counts(connection: Connection, bank_ids: Collection[str]) -> dict[str, int]:
    query = (
        sa.select(alerts.c.bank_id, sa.func.count().label("events"))
        .join_from(alerts, alert_events)
        .where(alerts.c.bank_id.in_(bank_ids), counts(alert_events.c.run_id))
        .group_by(alerts.c.bank_id)
    )
    return {row.bank_id: row.events for row in connection.execute(query)}


def amendments(
    connection: Connection,
    assessment: RecordedAssessment,
    bank_ids: Collection[str],
    periods: Collection[date],
) -> list[tuple[str, date]]:
    """Return the bank and period of each version after the first that an assessment saw."""
    query = sa.select(filings.c.bank_id, filings.c.period).where(
        filings.c.period.in_(periods),
        filings.c.bank_id.in_(bank_ids),
        filings.c.version > 1,
        filings.c.return_name == MAIN_RETURN,
        not_void(filings, assessment.last_load_id),
        filings.c.load_id <= assessment.last_load_id,
        filings.c.available_on <= assessment.as_of,
    )
    return [(row.bank_id, row.period) for row in connection.execute(query)]
