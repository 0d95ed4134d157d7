"""What lists show of each bank beside its alerts: its rank, size, examiner and so on."""

from datetime import date
from typing import Any, Final

import sqlalchemy as sa

from ews.domain.alerts import BANK_FACTS
from ews.store.database import Connection
from ews.store.runs import assessment_id_on, made_by
from ews.store.tables.alerts import alerts
from ews.store.tables.assignments import assignments
from ews.store.tables.measures import measure_revisions
from ews.store.tables.runs import assessments, departures, scores

Query = sa.Select[*tuple[Any, ...]]

# These mean something only beside the other banks of the same day.
OF_THE_DAY: Final = ("rank", "score", "probability")


def with_facts(rows: sa.Subquery, as_of: date | None) -> Query:
    """Select some rows that have a bank_id, each with its bank's `BankFacts` of a day."""
    bank = rows.c.bank_id
    now, last, any_day = scores.alias("that_day"), scores.alias("last_day"), scores.alias("any_day")
    was_scored = sa.exists().where(
        any_day.c.assessment_id == assessments.c.assessment_id, any_day.c.bank_id == bank
    )
    last_scored = (
        sa.select(assessments.c.assessment_id)
        .where(made_by(as_of), was_scored.correlate_except(any_day))
        .order_by(assessments.c.assessment_id.desc())
        .limit(1)
    )
    if_gone = sa.case((now.c.bank_id.is_(None), last_scored.scalar_subquery()))
    joined = rows.outerjoin(
        now, (now.c.assessment_id == assessment_id_on(as_of)) & (now.c.bank_id == bank)
    ).outerjoin(last, (last.c.assessment_id == if_gone) & (last.c.bank_id == bank))
    facts = (
        now.c[name]
        if name in OF_THE_DAY
        else sa.func.coalesce(now.c[name], last.c[name]).label(name)
        for name in BANK_FACTS
    )
    return sa.select(rows, *facts).select_from(joined)


def fact_of_banks(connection: Connection, name: str, as_of: date | None) -> dict[str, str]:
    """Return the examiner or region of each bank that has one, and any record beside its scores."""
    records = (alerts, departures, assignments, measure_revisions)
    banks = sa.union(*(sa.select(table.c.bank_id) for table in records)).subquery()
    query = with_facts(banks, as_of)
    rows = connection.execute(query.with_only_columns(*query.selected_columns["bank_id", name]))
    return {bank_id: value for bank_id, value in rows if value}


def values_in_use(connection: Connection, name: str, as_of: date | None) -> list[str]:
    """Return the examiners or regions of the banks that were live on a day."""
    query = sa.select(scores.c[name]).where(scores.c.assessment_id == assessment_id_on(as_of))
    return sorted(filter(None, connection.scalars(query.distinct())))
