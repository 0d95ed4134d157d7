"""Queries that read one screenful, however much is stored."""

from collections.abc import Collection
from datetime import date

import sqlalchemy as sa

from ews.domain.loads import SetAsideRow
from ews.domain.vocabulary import Action
from ews.store.alert_queries import alert_timeline, level_of
from ews.store.database import Connection, Record, fetch, records
from ews.store.filings.set_aside import IS_OPEN, SET_ASIDE_ROWS
from ews.store.runs import assessment_id_on
from ews.store.tables.filings import banks, set_aside
from ews.store.tables.runs import scores

STANDING = ("period", "rank", "score", "probability", "flagged", "unscorable", "peer_group")


def live_banks(connection: Connection, as_of: date | None, limit: int, offset: int) -> list[Record]:
    """Return the banks that were live on a day, riskiest first."""
    query = (
        sa.select(*scores.c["bank_id", "bank_name", *STANDING])
        .where(scores.c.assessment_id == assessment_id_on(as_of))
        .order_by(scores.c.rank.nulls_last(), scores.c.bank_id)
    )
    return records(connection, query.limit(limit).offset(offset))


def these_banks(
    connection: Connection, bank_ids: Collection[str], as_of: date | None, limit: int, offset: int
) -> list[Record]:
    """Return the banks given, riskiest first. One that was not live that day has no standing."""
    scored = (scores.c.bank_id == banks.c.bank_id) & (
        scores.c.assessment_id == assessment_id_on(as_of)
    )
    query = (
        sa.select(*banks.c["bank_id", "bank_name"], *scores.c[STANDING])
        .outerjoin_from(banks, scores, scored)
        .where(banks.c.bank_id.in_(bank_ids))
        .order_by(scores.c.rank.nulls_last(), banks.c.bank_id)
    )
    return records(connection, query.limit(limit).offset(offset))


def latest_changes(connection: Connection, until: date | None, limit: int) -> list[Record]:
    """Return the last openings, escalations and closings of alerts: newest day and worst first."""
    event = alert_timeline.c
    query = (
        sa.select(alert_timeline)
        .where(event.action.in_([Action.OPENED, Action.ESCALATED, Action.CLOSED]))
        .where(event.happened_on <= (until or date.max))
        .order_by(event.happened_on.desc(), level_of(event.severity).desc(), event.event_id.desc())
    )
    return records(connection, query.limit(limit))


def open_set_aside(connection: Connection, limit: int, offset: int) -> list[SetAsideRow]:
    newest_first = SET_ASIDE_ROWS.order_by(None).order_by(set_aside.c.set_aside_id.desc())
    return fetch(connection, SetAsideRow, newest_first.where(IS_OPEN).limit(limit).offset(offset))
