"""Events, the register and banks' other ids and names."""

from collections.abc import Collection, Iterable
from datetime import date

import numpy as np
import pandas as pd
import sqlalchemy as sa

from ews.domain.loads import Alias, Load
from ews.domain.vocabulary import WITHDRAWN, SetAsideStatus
from ews.sector.events import BankEvent
from ews.store.bulk import insert_frame, read_frame
from ews.store.database import Connection
from ews.store.filings.files import file_history
from ews.store.filings.queries import in_use, loaded_by
from ews.store.tables.filings import aliases, banks, events, register, set_aside

EVENT_COLUMNS = (events.c.bank_id, events.c.date, events.c.event)


def add_events(connection: Connection, load: Load, reported: Iterable[BankEvent]) -> int:
    """Store a file's events, and return how many no file in use had given."""
    query = sa.select(*EVENT_COLUMNS).where(in_use(events.c.load_id))
    given, known = set(reported), {BankEvent(*row) for row in connection.execute(query)}
    # Those that are known are kept too, as the file that gave them first may be withdrawn.
    kept = given - known if load.first_load_id else given
    frame = pd.DataFrame(sorted(kept), columns=BankEvent._fields)
    insert_frame(connection, events, frame, load_id=load.load_id)
    return len(given - known)


def read_events(
    connection: Connection,
    as_of: date,
    load_id: int | None,
    bank_ids: Collection[str] | None = None,
) -> list[BankEvent]:
    known = (events.c.date <= as_of) & in_use(events.c.load_id, load_id)
    if bank_ids is not None:
        known &= events.c.bank_id.in_(bank_ids)
    query = sa.select(*EVENT_COLUMNS).where(known).distinct().order_by(*EVENT_COLUMNS)
    withdrawn = _withdrawn_events(connection, load_id)
    return [
        event for row in connection.execute(query) if (event := BankEvent(*row)) not in withdrawn
    ]


def _withdrawn_events(connection: Connection, load_id: int | None) -> set[BankEvent]:
    is_back = (set_aside.c.status == SetAsideStatus.ACCEPTED) & loaded_by(
        set_aside.c.closed_load_id, load_id
    )
    query = sa.select(set_aside.c.figures).where(
        set_aside.c.cause == WITHDRAWN, loaded_by(set_aside.c.load_id, load_id), ~is_back
    )
    return {
        BankEvent(each["bank_id"], date.fromisoformat(each["date"]), each["event"])
        for each in connection.scalars(query)
    }


def last_periods_ever(connection: Connection) -> dict[str, date]:
    """Return the latest period stored for each bank that has filed, known yet or not."""
    query = sa.select(banks.c.bank_id, banks.c.last_period).where(banks.c.last_period.is_not(None))
    return dict(map(tuple, connection.execute(query).all()))


def add_register_entries(connection: Connection, load: Load, entries: pd.DataFrame) -> None:
    columns = [column.name for column in register.c if column.name != "load_id"]
    insert_frame(connection, register, entries[columns], load_id=load.load_id)


def read_register(connection: Connection, as_of: date, load_id: int | None) -> pd.DataFrame:
    """Return the entries in force by a day, in the order in which they amend one another."""
    known = (register.c.valid_from <= as_of) & in_use(register.c.load_id, load_id)
    entries = read_frame(connection, register.select().where(known))
    if entries.empty:
        return entries
    files = file_history(connection)
    oldest_first = sorted(entries["load_id"].unique(), key=lambda each: (files.recency(each), each))
    places = entries["load_id"].map({each: place for place, each in enumerate(oldest_first)})
    return entries.iloc[np.lexsort([places, entries["valid_from"]])].reset_index(drop=True)


def add_aliases(connection: Connection, load: Load, given: Collection[Alias]) -> int:
    """Store a file's aliases, and return how many of them are news."""
    if not given:
        return 0
    query = sa.select(*aliases.c[Alias._fields]).where(in_use(aliases.c.load_id))
    stored = [Alias(*row) for row in connection.execute(query.order_by(aliases.c.load_id))]
    latest = {(each.kind, each.alias): each for each in stored}
    # A file that is only read again takes back no later change.
    new = set(given) - set(stored if load.first_load_id else latest.values())
    # Files of filings bring all their aliases every time, so only a register's are kept whole.
    kept = set(given) if load.kind == "register" and not load.first_load_id else new
    rows = pd.DataFrame(sorted(kept), columns=Alias._fields)
    insert_frame(connection, aliases, rows, load_id=load.load_id)
    return len(new)
