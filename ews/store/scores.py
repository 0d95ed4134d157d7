"""Reading recorded scores, and the peers and trails that went with them."""

from collections.abc import Collection
from datetime import date
from functools import lru_cache
from typing import Any, TypeVar

import sqlalchemy as sa
from msgspec import json, msgpack

from ews.domain.reasons import Reason
from ews.domain.scores import PeerGroup, RankedBank, ScoreSummary, Trail
from ews.store.database import Connection, fetch
from ews.store.runs import assessment_id_on, made_by
from ews.store.tables.filings import banks
from ews.store.tables.runs import assessments, peer_bands, scores, trails

# Ask for the smallest shape that will do: the largest is some kilobytes a bank.
Shape = TypeVar("Shape", bound=ScoreSummary)

RISKIEST_FIRST = (scores.c.rank.nulls_last(), scores.c.bank_id)


class _SharedReasons(sa.TypeDecorator[tuple[Reason, ...]]):
    """Most banks have the same caveats as many others, so each text is decoded once."""

    impl = sa.Text
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> tuple[Reason, ...]:
        return _decoded(value or "[]")


@lru_cache(maxsize=1024)
def _decoded(text: str) -> tuple[Reason, ...]:
    return json.decode(text, type=tuple[Reason, ...], strict=False)


def scores_in(
    connection: Connection,
    shape: type[Shape],
    assessment_id: int,
    bank_ids: Collection[str] | None = None,
    *,
    limit: int | None = None,
    offset: int = 0,
) -> list[Shape]:
    """Return an assessment's scores, riskiest first."""
    query = _select(shape).where(scores.c.assessment_id == assessment_id, _of_banks(bank_ids))
    return fetch(connection, shape, query.order_by(*RISKIEST_FIRST).limit(limit).offset(offset))


def scores_by_period(
    connection: Connection,
    shape: type[Shape],
    *,
    period: date | None = None,
    bank_ids: Collection[str] | None = None,
    until: date | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Shape]:
    """Return the last score that each filing was given."""
    made = sa.select(assessments.c.assessment_id).where(made_by(until))
    last = sa.select(sa.func.max(scores.c.assessment_id).label("assessment_id"), scores.c.bank_id)
    last = last.where(scores.c.assessment_id.in_(made), _of_banks(bank_ids))
    if period:
        last = last.where(scores.c.period == period)
    keys = last.group_by(scores.c.period, scores.c.bank_id).subquery()
    same = (scores.c.assessment_id == keys.c.assessment_id) & (scores.c.bank_id == keys.c.bank_id)
    query = _select(shape).join(keys, same).order_by(scores.c.period, *RISKIEST_FIRST)
    return fetch(connection, shape, query.limit(limit).offset(offset))


def _select(shape: type[ScoreSummary]) -> sa.Select[*tuple[Any, ...]]:
    columns = {
        **assessments.c,
        **scores.c,
        "unscorable": scores.c.coded_unscorable.label("unscorable"),
        "caveats": sa.cast(scores.c.caveats, _SharedReasons).label("caveats"),
    }
    wanted = (columns[name] for name in shape.__struct_fields__)
    return sa.select(*wanted).join_from(scores, assessments)


def _of_banks(bank_ids: Collection[str] | None) -> sa.ColumnElement[bool]:
    return sa.true() if bank_ids is None else scores.c.bank_id.in_(bank_ids)


def ranked_banks(
    connection: Connection,
    bank_ids: Collection[str] | None,
    as_of: date | None,
    *,
    limit: int | None = None,
    offset: int = 0,
) -> list[RankedBank]:
    """Return some banks, or else all that were live on a day, riskiest first."""
    that_day = scores.c.assessment_id == assessment_id_on(as_of)
    standing = scores.c[
        "period", "rank", "score", "probability", "flagged", "unscorable", "peer_group",
        "total_assets", "systemic",
    ]  # fmt: skip
    if bank_ids is None:
        query = sa.select(*scores.c["bank_id", "bank_name"], *standing).where(that_day)
    else:
        query = (
            sa.select(*banks.c["bank_id", "bank_name"], *standing)
            .outerjoin_from(banks, scores, that_day & (scores.c.bank_id == banks.c.bank_id))
            .where(banks.c.bank_id.in_(bank_ids))
        )
    query = query.order_by(scores.c.rank.nulls_last(), query.selected_columns.bank_id)
    return fetch(connection, RankedBank, query.limit(limit).offset(offset))


def last_assessment_of(connection: Connection, bank_id: str, up_to: int) -> int | None:
    """Return the latest assessment, up to a given one, in which a bank was live."""
    scored = sa.exists().where(
        scores.c.assessment_id == assessments.c.assessment_id, scores.c.bank_id == bank_id
    )
    query = sa.select(sa.func.max(assessments.c.assessment_id)).where(made_by(None))
    return connection.scalar(query.where(assessments.c.assessment_id <= up_to, scored))


def examiners(connection: Connection, as_of: date | None) -> dict[str, str]:
    """Return the register's examiner of each bank that was live on a day and had one."""
    query = sa.select(*scores.c["bank_id", "examiner"]).where(
        scores.c.assessment_id == assessment_id_on(as_of), scores.c.examiner.is_not(None)
    )
    return {row.bank_id: row.examiner for row in connection.execute(query)}


def scored_among(connection: Connection, assessment_id: int, bank_ids: Collection[str]) -> set[str]:
    query = sa.select(scores.c.bank_id).where(scores.c.assessment_id == assessment_id)
    return set(connection.scalars(query.where(_of_banks(bank_ids))))


def banks_ranked(connection: Connection, assessment_id: int) -> int:
    query = sa.select(sa.func.max(scores.c.rank)).where(scores.c.assessment_id == assessment_id)
    return connection.scalar(query) or 0


def peer_groups_in(
    connection: Connection, assessment_id: int, names: Collection[str]
) -> dict[str, PeerGroup]:
    query = sa.select(peer_bands).where(
        peer_bands.c.assessment_id == assessment_id, peer_bands.c.peer_group.in_(names)
    )
    return {group.peer_group: group for group in fetch(connection, PeerGroup, query)}


def trails_in(
    connection: Connection, assessment_id: int, bank_ids: Collection[str]
) -> dict[str, Trail]:
    query = (
        sa.select(scores.c.bank_id, trails.c.content)
        .join_from(scores, trails, scores.c.trail == trails.c.digest)
        .where(scores.c.assessment_id == assessment_id, _of_banks(bank_ids))
    )
    rows = connection.execute(query)
    return {bank_id: msgpack.decode(content, type=Trail) for bank_id, content in rows}
