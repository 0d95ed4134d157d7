"""Reading recorded scores, and the peers and trails that went with them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa
from msgspec import json
from msgspec.structs import fields

from ews.domain.runs import RecordedAssessment
from ews.domain.scores import PeerGroup, RankedBank, ScoreSummary, Trail
from ews.store.bank_facts import Query
from ews.store.database import Connection, Values, as_domain, fetch, records
from ews.store.parts import read_by_bank, read_entries
from ews.store.runs import assessment_id_on, made_by
from ews.store.tables.filings import banks
from ews.store.tables.runs import SCORE_COLUMNS, assessments, score_ranks, score_versions, scores

# Ask for the smallest shape that will do: the largest is some kilobytes a bank.
Shape = TypeVar("Shape", bound=ScoreSummary)

RISKIEST_FIRST = (score_ranks.c.rank.nulls_last(), score_ranks.c.bank_id)
COLUMNS = {
    **assessments.c["as_of", "model_id"],
    **SCORE_COLUMNS,
    "unscorable": score_versions.c.coded_unscorable.label("unscorable"),
    "inputs": sa.cast(score_versions.c.inputs, sa.Text).label("inputs"),
}
# Not strict, since JSON holds infinity as text.
_decode_inputs = json.Decoder(dict[str, float | None], strict=False).decode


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
    ranked = score_ranks.c
    wanted = [ranked.assessment_id == assessment_id, _of_banks(bank_ids, score_ranks)]
    if limit or offset:
        # Only the page's own banks have their versions looked up.
        page = sa.select(ranked.bank_id).where(*wanted).order_by(*RISKIEST_FIRST).correlate(None)
        wanted.append(ranked.bank_id.in_(page.limit(limit).offset(offset)))
    query = _select(shape).where(*wanted).order_by(*RISKIEST_FIRST).limit(limit)
    return _fetch(connection, shape, query)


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
    version, made = score_versions.c, made_by(until)
    if period:
        first = sa.select(sa.func.min(version.first_assessment_id)).where(version.period == period)
        made &= assessments.c.assessment_id >= first.scalar_subquery()
    last = _last_of_each_bank(made, bank_ids).group_by(scores.c.period)
    last = last.where(scores.c.period == period) if period else last
    query = _select_among(shape, last).order_by(version.period, *RISKIEST_FIRST)
    return _fetch(connection, shape, query.limit(limit).offset(offset))


def last_scores(
    connection: Connection,
    shape: type[Shape],
    bank_ids: Collection[str] | None,
    until: date | None,
) -> dict[str, Shape]:
    """Return the score that each bank was last given, though it may have left since."""
    query = _select_among(shape, _last_of_each_bank(made_by(until), bank_ids))
    return {each.bank_id: each for each in _fetch(connection, shape, query)}


def _last_of_each_bank(made: sa.ColumnElement[bool], bank_ids: Collection[str] | None) -> Query:
    wanted = scores.c.assessment_id.in_(sa.select(assessments.c.assessment_id).where(made))
    last = sa.select(sa.func.max(scores.c.assessment_id).label("assessment_id"), scores.c.bank_id)
    return last.where(wanted, _of_banks(bank_ids)).group_by(scores.c.bank_id)


def _select_among(shape: type[ScoreSummary], keys: Query) -> Query:
    ranked, key = score_ranks.c, (among := keys.subquery()).c
    same = (ranked.assessment_id == key.assessment_id) & (ranked.bank_id == key.bank_id)
    return _select(shape).join(among, same)


def _select(shape: type[ScoreSummary]) -> Query:
    wanted = (COLUMNS[name] for name in shape.__struct_fields__ if name in COLUMNS)
    query = sa.select(*assessments.c["assessment_id", "banks"], *wanted)
    return query.select_from(score_ranks.join(score_versions)).join(
        assessments, assessments.c.assessment_id == score_ranks.c.assessment_id
    )


def _fetch(connection: Connection, shape: type[Shape], query: Query) -> list[Shape]:
    """Complete each row from the parts of its assessment."""
    in_parts, rows = _fields_in_parts(shape), records(connection, query)
    by_assessment: dict[tuple[int, int], dict[str, Values]] = defaultdict(dict)
    unscorable = [row for row in rows if row["unscorable"]]
    for row, summary in zip(unscorable, as_domain(ScoreSummary, unscorable), strict=True):
        row["unscorable"] = summary.unscorable
    for row in rows:
        if "inputs" in row:
            row["inputs"] = _decode_inputs(row["inputs"])
        by_assessment[row.pop("assessment_id"), row.pop("banks")][row["bank_id"]] = row
    for (assessment_id, count), by_bank in by_assessment.items() if in_parts else ():
        found = read_by_bank(connection, assessment_id, count, in_parts, by_bank)
        for name, values in found.items():
            for bank_id, value in values.items():
                by_bank[bank_id][name] = value
    return [shape(**row) for row in rows]


@cache
def _fields_in_parts(shape: type[ScoreSummary]) -> dict[str, Any]:
    return {each.name: each.type for each in fields(shape) if each.name not in COLUMNS}


def _of_banks(bank_ids: Collection[str] | None, table: sa.Table = scores) -> sa.ColumnElement[bool]:
    return sa.true() if bank_ids is None else table.c.bank_id.in_(bank_ids)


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
        name = sa.func.coalesce(scores.c.bank_name, banks.c.bank_name).label("bank_name")
        query = (
            sa.select(banks.c.bank_id, name, *standing)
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
    found = read_entries(connection, assessment_id, {"peer_bands": PeerGroup}, names)
    return dict(found).get("peer_bands", {})


def trails_in(
    connection: Connection, assessment: RecordedAssessment, scored: Collection[str]
) -> dict[str, Trail]:
    """Return the trails of some banks that it scored. Format 0001 recorded none."""
    shapes = {"trail": Trail}
    found = read_by_bank(connection, assessment.assessment_id, assessment.banks, shapes, scored)
    return found["trail"]
