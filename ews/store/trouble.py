"""The trouble that was raised, and what became of it."""

from collections.abc import Collection, Iterable
from datetime import datetime

import sqlalchemy as sa

from ews.domain.trouble import Origin, RowsSetAside, Trouble, TroubleEntry
from ews.domain.vocabulary import REFUSED
from ews.store.database import Connection, as_stored, fetch
from ews.store.filings.set_aside import IS_OPEN, ITS_FILE
from ews.store.tables.filings import loads, set_aside
from ews.store.tables.people import troubles
from ews.store.wording import with_wording

STANDS = troubles.c.ended_at.is_(None)
ENTRIES = sa.select(troubles).order_by(troubles.c.entry_id)


def raise_trouble(
    connection: Connection, origin: Origin, found: Iterable[Trouble], now: datetime
) -> None:
    """Add what is new, and bring the details of the rest up to date."""
    by_id = {each.trouble_id: each for each in found}
    if not by_id:
        return
    standing = set(connection.scalars(sa.select(troubles.c.trouble_id).where(STANDS)))
    for trouble_id, trouble in by_id.items():
        values = with_wording({"trouble": as_stored(trouble)})
        if trouble_id in standing:
            change = troubles.update().where(STANDS, troubles.c.trouble_id == trouble_id)
            connection.execute(change.values(values))
        else:
            new = troubles.insert().values(trouble_id=trouble_id, origin=origin, raised_at=now)
            connection.execute(new.values(values))


def replace_trouble(
    connection: Connection, origin: Origin, found: Collection[Trouble], now: datetime
) -> None:
    """Record all that one origin finds now, and end the rest of what it raised."""
    is_gone = troubles.c.trouble_id.not_in([each.trouble_id for each in found])
    mended = troubles.update().where(STANDS, troubles.c.origin == origin, is_gone)
    connection.execute(mended.values(ended_at=now))
    raise_trouble(connection, origin, found, now)


def dismiss(
    connection: Connection, trouble_ids: Collection[str], now: datetime, by: str, reason: str
) -> None:
    chosen = troubles.update().where(STANDS, troubles.c.trouble_id.in_(trouble_ids))
    connection.execute(chosen.values(dismissed_at=now, dismissed_by=by, reason=reason))
    # Nothing else would end what a load raised, and a later load may raise it anew.
    connection.execute(chosen.where(troubles.c.origin == Origin.LOAD).values(ended_at=now))


def all_entries(connection: Connection) -> list[TroubleEntry]:
    return fetch(connection, TroubleEntry, ENTRIES)


def unended_entries(connection: Connection) -> list[TroubleEntry]:
    return fetch(connection, TroubleEntry, ENTRIES.where(STANDS))


def raised_between(connection: Connection, after_id: int, last_id: int) -> list[Trouble]:
    """Return what was raised in a stretch of the record, and is neither mended nor dismissed."""
    in_stretch = troubles.c.entry_id.between(after_id + 1, last_id)
    query = ENTRIES.where(in_stretch, STANDS, troubles.c.dismissed_at.is_(None))
    return [entry.trouble for entry in fetch(connection, TroubleEntry, query)]


def rows_set_aside(connection: Connection) -> RowsSetAside | None:
    row = set_aside.c
    by_file = sa.select(loads.c.file, sa.func.count().label("rows")).where(
        ITS_FILE, IS_OPEN, row.cause != REFUSED
    )
    newest_first = by_file.group_by(loads.c.file).order_by(sa.func.max(row.set_aside_id).desc())
    rows = {each.file: each.rows for each in connection.execute(newest_first)}
    if not rows:
        return None
    was_ever_open = row.closed_load_id.is_distinct_from(row.load_id)
    last = sa.select(sa.func.max(row.set_aside_id)).where(row.cause != REFUSED, was_ever_open)
    return RowsSetAside(connection.execute(last).scalar_one(), sum(rows.values()), tuple(rows))
