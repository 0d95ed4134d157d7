"""Queries that read one screenful, however much is stored."""

import sqlalchemy as sa

from ews.domain.vocabulary import SetAsideStatus
from ews.store.database import Connection, Record, records
from ews.store.filings.queries import set_aside_rows
from ews.store.tables.filings import banks, set_aside


def open_set_aside(connection: Connection, limit: int, offset: int) -> list[Record]:
    name = sa.select(banks.c.bank_name).where(banks.c.bank_id == set_aside.c.bank_id)
    query = set_aside_rows().add_columns(name.scalar_subquery().label("known_as"))
    query = query.where(set_aside.c.status == SetAsideStatus.OPEN)
    newest_first = query.order_by(None).order_by(set_aside.c.set_aside_id.desc())
    return records(connection, newest_first.limit(limit).offset(offset))
