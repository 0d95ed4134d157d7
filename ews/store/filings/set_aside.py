"""Rows and files that are set aside, and what became of them."""

from collections.abc import Collection, Sequence
from datetime import date

import sqlalchemy as sa
from msgspec.structs import asdict

from ews.domain.filing_kinds import FilingKind
from ews.domain.loads import Closing, Load, SetAside, SetAsideChange, SetAsideRow
from ews.domain.vocabulary import JUMP, REFUSED, TIED, SetAsideStatus
from ews.errors import NotFoundError
from ews.language.recorded import recorded
from ews.store.database import Connection, fetch, fetch_one
from ews.store.filings.queries import in_use, loaded_by, of_kind
from ews.store.tables.filings import banks, loads, set_aside
from ews.store.wording import with_wording

IS_OPEN = set_aside.c.status == SetAsideStatus.OPEN
ITS_FILE = loads.c.load_id == set_aside.c.file_load_id
_closing_load = loads.alias()
# The columns of a `SetAsideRow`, oldest row first.
SET_ASIDE_ROWS = (
    sa.select(
        set_aside,
        *loads.c["file", "archived_as", "sha256", "source", "loaded_on"],
        banks.c.bank_name.label("known_as"),
        _closing_load.c.loaded_at.label("closed_at"),
    )
    .join_from(set_aside, loads, ITS_FILE)
    .outerjoin(banks, banks.c.bank_id == set_aside.c.bank_id)
    .outerjoin(_closing_load, _closing_load.c.load_id == set_aside.c.closed_load_id)
    .order_by(set_aside.c.set_aside_id)
)


def change_set_aside(connection: Connection, load: Load, changes: Sequence[SetAsideChange]) -> None:
    """Close rows and add new ones, as the doing of one load."""
    if closings := [asdict(each) for each in changes if isinstance(each, Closing)]:
        for closing in closings:
            # An UPDATE keeps the columns' own names for the values that it sets.
            closing["closed_id"] = closing.pop("set_aside_id")
        update = set_aside.update().where(set_aside.c.set_aside_id == sa.bindparam("closed_id"))
        connection.execute(update.values(closed_load_id=load.load_id), closings)
    added = [
        asdict(each)
        | with_wording({"message": each.message})
        | {"closed_load_id": load.load_id if each.closed_from else None}
        for each in changes
        if isinstance(each, SetAside)
    ]
    if added:
        connection.execute(set_aside.insert().values(load_id=load.load_id), added)


def list_set_aside(
    connection: Connection,
    *,
    status: SetAsideStatus | None = None,
    cause: str | None = None,
    bank_ids: Collection[str] | None = None,
    file: str | None = None,
    latest: slice | None = None,
) -> list[SetAsideRow]:
    """Return the rows that match every filter given: oldest first, or some of the `latest`."""
    filters = {
        set_aside.c.status: status,
        set_aside.c.cause: cause,
        loads.c.file: file,
    }
    of_banks = set_aside.c.bank_id.in_(bank_ids) if bank_ids else sa.true()
    given = (column == value for column, value in filters.items() if value is not None)
    query = SET_ASIDE_ROWS.where(*given, of_banks)
    if latest:
        query = query.order_by(None).order_by(set_aside.c.set_aside_id.desc())
        query = query.slice(latest.start, latest.stop)
    return fetch(connection, SetAsideRow, query)


def set_aside_row(connection: Connection, set_aside_id: int) -> SetAsideRow:
    query = SET_ASIDE_ROWS.where(set_aside.c.set_aside_id == set_aside_id)
    # An id too great for the column would be an error of the driver's.
    if 0 < set_aside_id < 2**31 and (row := fetch_one(connection, SetAsideRow, query)):
        return row
    raise NotFoundError(
        recorded(
            "Nothing set aside has the id {number}. See `ews set-aside list`.",
            number=str(set_aside_id),
        )
    )


def open_rejections(connection: Connection, as_of: date | None = None) -> list[SetAsideRow]:
    """Return the rows, but not the whole files, that are set aside now or were on a day."""
    is_open = IS_OPEN
    if as_of is not None:
        was_open = IS_OPEN | (set_aside.c.closed_from > as_of)
        is_open = (set_aside.c.available_on <= as_of) & was_open
    query = SET_ASIDE_ROWS.where(is_open, set_aside.c.cause != REFUSED)
    return fetch(connection, SetAsideRow, query)


def count_open_rejections(connection: Connection) -> int:
    query = sa.select(sa.func.count()).where(IS_OPEN, set_aside.c.cause != REFUSED)
    return connection.execute(query).scalar_one()


def set_aside_files(connection: Connection) -> list[SetAsideRow]:
    """Return the files that were refused whole."""
    return list_set_aside(connection, status=SetAsideStatus.OPEN, cause=REFUSED)


def files_read_in_full(connection: Connection, read_with: str) -> set[str]:
    """Return the hashes of the files in which reading them the same way would find nothing new."""
    unfinished = sa.select(loads.c.sha256).where(
        ITS_FILE, IS_OPEN, set_aside.c.cause.not_in([JUMP, TIED])
    )
    # A load with no time on record did not note the rows that it repeated.
    read = sa.select(loads.c.sha256).where(
        loads.c.read_with == read_with, loads.c.modified_at.is_not(None), in_use(loads.c.load_id)
    )
    return set(connection.scalars(read)) - set(connection.scalars(unfinished))


def filings_in_doubt(
    connection: Connection, kind: FilingKind, as_of: date | None, load_id: int | None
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
        set_aside.c.cause == JUMP, of_kind(set_aside, kind), loaded_by(set_aside.c.load_id, load_id)
    )
    latest_verdicts = {
        (row.bank_id, row.period, row.figures["total_assets"]): row.is_cleared
        for row in connection.execute(query.order_by(set_aside.c.set_aside_id))
    }
    return {filing for filing, is_cleared in latest_verdicts.items() if not is_cleared}
