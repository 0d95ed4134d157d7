"""Recorded scores and the peer quartiles that went with them."""

from collections.abc import Collection, Sequence
from datetime import date

import sqlalchemy as sa

from ews.store.database import Connection, Record, records
from ews.store.tables.runs import assessments, peer_bands, scores

SCORE_COLUMNS = (
    "bank_id", "bank_name", "period", "mda", "logit", "probit", "mda_flag", "logit_flag",
    "probit_flag", "flagged", "score", "probability", "rank", "peer_group", "unscorable",
    "reasons", "caveats", "filing_version",
)  # fmt: skip
RISKIEST_FIRST = (scores.c.rank.nulls_last(), scores.c.bank_id)


def scores_in(
    connection: Connection,
    assessment_id: int,
    bank_ids: Collection[str] | None = None,
    *,
    columns: Sequence[str] | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Record]:
    """Return an assessment's rows, riskiest first. Name `columns` to skip the large ones."""
    query = sa.select(*(scores.c[name] for name in columns or scores.c.keys()))
    query = query.where(scores.c.assessment_id == assessment_id, _of_banks(bank_ids))
    return records(connection, query.order_by(*RISKIEST_FIRST).limit(limit).offset(offset))


def scores_by_period(
    connection: Connection,
    *,
    period: date | None = None,
    bank_ids: Collection[str] | None = None,
    until: date | None = None,
    columns: Sequence[str] = SCORE_COLUMNS,
    limit: int | None = None,
    offset: int = 0,
) -> list[Record]:
    """Return the last score that each filing was given, with its `as_of` and `model_id`."""
    made = sa.select(assessments.c.assessment_id).where(assessments.c.as_of <= (until or date.max))
    last = sa.select(sa.func.max(scores.c.assessment_id).label("assessment_id"), scores.c.bank_id)
    last = last.where(scores.c.assessment_id.in_(made), _of_banks(bank_ids))
    if period:
        last = last.where(scores.c.period == period)
    keys = last.group_by(scores.c.period, scores.c.bank_id).subquery()
    same = (scores.c.assessment_id == keys.c.assessment_id) & (scores.c.bank_id == keys.c.bank_id)
    query = (
        sa.select(*(scores.c[name] for name in columns), *assessments.c["as_of", "model_id"])
        .select_from(keys.join(scores, same).join(assessments))
        .order_by(scores.c.period, *RISKIEST_FIRST)
    )
    return records(connection, query.limit(limit).offset(offset))


def _of_banks(bank_ids: Collection[str] | None) -> sa.ColumnElement[bool]:
    return sa.true() if bank_ids is None else scores.c.bank_id.in_(bank_ids)


def add_peer_bands(connection: Connection, assessment_id: int, groups: Sequence[Record]) -> None:
    if groups:
        connection.execute(peer_bands.insert().values(assessment_id=assessment_id), groups)


def peer_bands_in(
    connection: Connection, assessment_id: int, groups: Collection[str] | None = None
) -> dict[str, Record]:
    query = sa.select(peer_bands).where(peer_bands.c.assessment_id == assessment_id)
    if groups is not None:
        query = query.where(peer_bands.c.peer_group.in_(groups))
    return {row["peer_group"]: row for row in records(connection, query)}
