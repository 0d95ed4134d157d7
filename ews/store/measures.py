"""Recording supervisory measures and what runs found of them, and reading them as on any day."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

import sqlalchemy as sa
from msgspec.structs import asdict, replace

from ews.domain.measures import (
    TERMS,
    Check,
    DatedCheck,
    Measure,
    MeasureState,
    MeasureStatus,
    Revision,
    state_of,
)
from ews.store.alerts import in_words_and_code
from ews.store.bank_ids import all_ids
from ews.store.database import Connection, as_domain, fetch, records
from ews.store.filings import known_aliases
from ews.store.runs import assessment_id_on, made_by
from ews.store.tables.filings import banks
from ews.store.tables.measures import measure_checks as checks
from ews.store.tables.measures import measure_revisions as revisions
from ews.store.tables.runs import assessments, runs, scores

Query = sa.Select[*tuple[Any, ...]]


def next_measure_id(connection: Connection) -> int:
    """Writers take turns, so it is still free when this transaction uses it."""
    return (connection.scalar(sa.select(sa.func.max(revisions.c.measure_id))) or 0) + 1


def add_revision(connection: Connection, revision: Revision) -> None:
    connection.execute(revisions.insert(), asdict(revision))


def add_checks(connection: Connection, assessment_id: int, found: Iterable[Check]) -> None:
    if rows := [asdict(each) | in_words_and_code("finding", each.coded_finding) for each in found]:
        connection.execute(checks.insert().values(assessment_id=assessment_id), rows)


def find_measures(
    connection: Connection,
    day: date,
    *,
    as_of: date | None = None,
    bank_ids: Collection[str] | None = None,
    measure_id: int | None = None,
) -> list[Measure]:
    """Return those recorded by `as_of`, or all, as they stand on `day`: the most pressing first."""
    # Where there are none, every bank's page and report is spared the long query.
    if not connection.scalar(sa.select(sa.exists().select_from(revisions))):
        return []
    query = _measures(as_of)
    if measure_id is not None:
        query = query.where(revisions.c.measure_id == measure_id)
    if bank_ids is not None:
        query = query.where(banks.c.bank_id.in_(all_ids(connection, bank_ids)))
    rows = records(connection, query)
    for row in rows:
        checked = {name: row[f"check_{name}"] for name in Check.__struct_fields__}
        row |= {"check": checked if checked["state"] else None, "state": MeasureState.PENDING}
    found = [replace(e, state=state_of(e, e.check, day)) for e in as_domain(Measure, rows)]
    pressing = list(MeasureState).index
    return sorted(found, key=lambda each: (pressing(each.state), each.deadline, each.measure_id))


def revisions_of(
    connection: Connection, measure_ids: Collection[int], as_of: date | None = None
) -> list[Revision]:
    query = sa.select(revisions).where(revisions.c.measure_id.in_(measure_ids), _recorded(as_of))
    return fetch(connection, Revision, query.order_by(revisions.c.revision))


def checks_of(
    connection: Connection, measure_ids: Collection[int], as_of: date | None = None
) -> list[DatedCheck]:
    started = sa.select(sa.func.min(runs.c.started_at)).where(
        runs.c.assessment_id == checks.c.assessment_id
    )
    when = assessments.c.as_of.label("checked_on"), started.label("run_started_at")
    query = (
        sa.select(checks, *when)
        .join_from(checks, assessments)
        .where(checks.c.measure_id.in_(measure_ids), made_by(as_of))
    )
    return fetch(connection, DatedCheck, query.order_by(checks.c.assessment_id))


def records_of_banks(connection: Connection) -> dict[str, int]:
    """Count each bank's revisions and checks. A report that was made with fewer is out of date."""
    revised = sa.select(revisions.c.bank_id)
    checked = sa.select(checks.c.bank_id).join_from(checks, assessments).where(made_by(None))
    recorded = Counter(connection.scalars(sa.union_all(revised, checked)))
    for former, present in known_aliases(connection, "id").items() if recorded else ():
        recorded[present] += recorded[former]
    return dict(+recorded)


def used_most(connection: Connection, term: str, limit: int = 50) -> list[str]:
    column = revisions.c[term]
    query = sa.select(column).where(column.is_not(None), _is_latest(None)).group_by(column)
    return list(connection.scalars(query.order_by(sa.func.count().desc(), column).limit(limit)))


def terms_that_runs_read(connection: Connection, as_of: date) -> list[list[str]]:
    """A change to any other term has no bearing on a check or an alert."""
    read = revisions.c["measure_id", "type", "deadline", "target", "status"]
    query = sa.select(*read).where(_is_latest(as_of)).order_by(revisions.c.measure_id)
    return [list(map(str, row)) for row in connection.execute(query)]


def measures_now() -> Query:
    """SQL cannot know the workspace's today, so `state` is as the last run found it."""
    query = _measures(None)
    own, is_of_target = query.selected_columns, checks.c.target == revisions.c.target
    state = sa.case((own.status == MeasureStatus.OPEN.value, checks.c.state), else_=own.status)
    of_target = {
        "outcome": checks.c.outcome,
        "period": checks.c.period,
        "finding": checks.c.finding,
    }
    return query.with_only_columns(
        *own["measure_id", "bank_id", "bank_name", *TERMS, "recorded_on", "changed_on"],
        state.label("state"),
        *(sa.case((is_of_target, column)).label(name) for name, column in of_target.items()),
    )


def _measures(as_of: date | None) -> Query:
    first, earlier = revisions.alias("first"), checks.alias("earlier_check")
    last_check = (
        sa.select(sa.func.max(earlier.c.assessment_id))
        .join_from(earlier, assessments)
        .where(earlier.c.measure_id == revisions.c.measure_id, made_by(as_of))
        .correlate(revisions)
    )
    bank_id = sa.func.coalesce(checks.c.bank_id, revisions.c.bank_id)
    joined = (
        revisions.join(
            first, (first.c.measure_id == revisions.c.measure_id) & (first.c.revision == 1)
        )
        .outerjoin(
            checks,
            (checks.c.measure_id == revisions.c.measure_id)
            & (checks.c.assessment_id == last_check.scalar_subquery()),
        )
        .join(banks, banks.c.bank_id == bank_id)
        .outerjoin(
            scores,
            (scores.c.assessment_id == assessment_id_on(as_of)) & (scores.c.bank_id == bank_id),
        )
    )
    return (
        sa.select(
            *revisions.c["measure_id", "revision", *TERMS],
            bank_id.label("bank_id"),
            sa.func.coalesce(scores.c.bank_name, banks.c.bank_name).label("bank_name"),
            revisions.c.bank_id.label("recorded_for"),
            first.c.happened_on.label("recorded_on"),
            revisions.c.happened_on.label("changed_on"),
            *(checks.c[name].label(f"check_{name}") for name in Check.__struct_fields__),
        )
        .select_from(joined)
        .where(_is_latest(as_of))
    )


def _recorded(as_of: date | None, table: sa.FromClause = revisions) -> sa.ColumnElement[bool]:
    return table.c.happened_on <= as_of if as_of else sa.true()


def _is_latest(as_of: date | None) -> sa.ColumnElement[bool]:
    other = revisions.alias("other")
    latest = sa.select(sa.func.max(other.c.revision)).where(
        other.c.measure_id == revisions.c.measure_id, _recorded(as_of, other)
    )
    return revisions.c.revision == latest.scalar_subquery()
