"""Events, the register and banks' other ids and names."""

from collections.abc import Collection, Iterable
from datetime import date

import pandas as pd
import sqlalchemy as sa

from ews.domain.loads import Alias, Load
from ews.domain.vocabulary import WITHDRAWN, SetAsideStatus
from ews.sector.events import BankEvent
from ews.store.bulk import insert_frame, read_frame
from ews.store.database import Connection
from ews.store.filings.queries import loaded_by
from ews.store.tables.filings import aliases, banks, events, register, set_aside

EVENT_COLUMNS = (events.c.bank_id, events.c.date, events.c.event)


def add_events(connection: Connection, load: Load, reported: Iterable[BankEvent]) -> int:
    """Store the events that are new, and return how many they were."""
    new = set(reported) - {BankEvent(*row) for row in connection.execute(sa.select(*EVENT_COLUMNS))}
    frame = pd.DataFrame(sorted(new), columns=BankEvent._fields)
    insert_frame(connection, events, frame, load_id=load.load_id)
    return len(new)


def read_events(connection: Connection, as_of: date, load_id: int | None) -> list[BankEvent]:
    known = (events.c.date <= as_of) & loaded_by(events.c.load_id, load_id)
    reported = (
        BankEvent(*row) for row in connection.execute(sa.select(*EVENT_COLUMNS).where(known))
    )
    withdrawn = _withdrawn_events(connection, load_id)
    return [event for event in reported if event not in withdrawn]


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
    return {row.bank_id: row.last_period for row in connection.execute(query)}


def add_register_entries(connection: Connection, load: Load, entries: pd.DataFrame) -> pd.DataFrame:
    """Store the entries that were never given before, and return them."""
    columns = [column for column in register.c if column.name != "load_id"]
    entries = entries[[column.name for column in columns]]
    stored = {tuple(row) for row in connection.execute(sa.select(*columns))}
    given = entries.assign(valid_from=entries["valid_from"].dt.date).to_numpy(object, na_value=None)
    new = entries.loc[[tuple(row) not in stored for row in given]]
    insert_frame(connection, register, new, load_id=load.load_id)
    return new


def read_register(connection: Connection, as_of: date, load_id: int | None) -> pd.DataFrame:
    """Return the entries in force by a day, in the order in which they amend one another."""
    known = (register.c.valid_from <= as_of) & loaded_by(register.c.load_id, load_id)
    return read_frame(connection, register.select().where(known).order_by("valid_from", "load_id"))


def add_aliases(connection: Connection, load: Load, given: Collection[Alias]) -> int:
    """Store the aliases that were never given before, and return how many they were."""
    if not given:
        return 0
    stored = {Alias(*row) for row in connection.execute(sa.select(*aliases.c[Alias._fields]))}
    new = pd.DataFrame(sorted(set(given) - stored), columns=Alias._fields)
    insert_frame(connection, aliases, new, load_id=load.load_id)
    return len(new)
