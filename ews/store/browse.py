"""Queries that read one screenful, however much is stored."""

from ews.domain.loads import SetAsideRow
from ews.store.database import Connection, fetch
from ews.store.filings.set_aside import IS_OPEN, SET_ASIDE_ROWS
from ews.store.tables.filings import set_aside


def open_set_aside(connection: Connection, limit: int, offset: int) -> list[SetAsideRow]:
    newest_first = SET_ASIDE_ROWS.order_by(None).order_by(set_aside.c.set_aside_id.desc())
    return fetch(connection, SetAsideRow, newest_first.where(IS_OPEN).limit(limit).offset(offset))
