"""Rows and files that are set aside, and what became of them."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from ews.domain.vocabulary import JUMP, SetAsideStatus
from ews.errors import NotFoundError
from ews.store.database import Connection
from ews.store.filings.queries import Row, Rows, loaded_by, set_aside_rows
from ews.store.tables.filings import loads, set_aside


def add_set_aside(connection: Connection, load_id: int, rows: Sequence[Mapping[str, Any]]) -> None:
    blank = {column.name: None for column in set_aside.c if not column.primary_key}
    usual = blank | {"load_id": load_id, "file_load_id": load_id, "status": SetAsideStatus.OPEN}
    if rows:
        connection.execute(set_aside.insert(), [usual | dict(row) for row in rows])


def close_set_aside(
    connection: Connection,
    rows: Collection[Row],
    status: SetAsideStatus,
    load_id: int,
    *,
    closed_from: date | None = None,
    closed_by: str | None = None,
    reason: str | None = None,
) -> None:
    """Close the rows. Without `closed_from`, it is as if they had never been set aside."""
    update = set_aside.update().where(set_aside.c.set_aside_id == sa.bindparam("closing"))
    update = update.values(
        status=status,
        closed_load_id=load_id,
        closed_from=closed_from or set_aside.c.available_on,
        closed_by=closed_by,
        reason=reason,
    )
    if rows:
        connection.execute(update, [{"closing": row.set_aside_id} for row in rows])


def list_set_aside(
    connection: Connection,
    *,
    status: SetAsideStatus | None = None,
    cause: str | None = None,
    bank_id: str | None = None,
    file: str | None = None,
) -> Rows:
    """Return the rows that match every filter given, each with its file and its `closed_at`."""
    filters = {
        set_aside.c.status: status,
        set_aside.c.cause: cause,
        set_aside.c.bank_id: bank_id,
        loads.c.file: file,
    }
    closing = loads.alias()
    query = (
        set_aside_rows()
        .add_columns(closing.c.loaded_at.label("closed_at"))
        .outerjoin(closing, closing.c.load_id == set_aside.c.closed_load_id)
        .where(*(column == value for column, value in filters.items() if value is not None))
    )
    return connection.execute(query).all()


def set_aside_row(connection: Connection, set_aside_id: int) -> Row:
    query = set_aside_rows().where(set_aside.c.set_aside_id == set_aside_id)
    # An id too great for the column would be an error of the driver's.
    if 0 < set_aside_id < 2**31 and (row := connection.execute(query).first()):
        return row
    raise NotFoundError(f"Nothing set aside has the id {set_aside_id}. See `ews set-aside list`.")


def filings_in_doubt(
    connection: Connection, as_of: date | None, load_id: int | None
) -> set[tuple[str, date, float]]:
    """Return bank, period and total assets of the jumps that were unconfirmed on a day.

    Without a day, each is judged on the day when it became available.
    """
    is_cleared = sa.and_(
        set_aside.c.status.in_([SetAsideStatus.ACCEPTED, SetAsideStatus.RELEASED]),
        set_aside.c.closed_from <= (as_of or set_aside.c.available_on),
        loaded_by(set_aside.c.closed_load_id, load_id),
    )
    query = sa.select(set_aside, is_cleared.label("is_cleared")).where(
        set_aside.c.cause == JUMP, loaded_by(set_aside.c.load_id, load_id)
    )
    latest_verdicts = {
        (row.bank_id, row.period, row.figures["total_assets"]): row.is_cleared
        for row in connection.execute(query.order_by(set_aside.c.set_aside_id))
    }
    return {filing for filing, is_cleared in latest_verdicts.items() if not is_cleared}
