"""Listing the events that were loaded, and withdrawing a mistaken one."""

from datetime import date

from ews.domain.banks import BanksAsked, texts_of
from ews.domain.loads import InputFile
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.sector.decisions import check_reason, event_meant, withdrawal
from ews.sector.events import BankEvent, events_counting_for
from ews.store.database import Connection
from ews.store.filings import bank_names, find_bank, known_aliases
from ews.store.filings.loads import add_load
from ews.store.filings.register import read_events
from ews.store.filings.set_aside import change_set_aside

COLUMNS = ("bank_id", "bank_name", "date", "event")


def list_events(workspace: Workspace, bank: BanksAsked = None) -> Listing:
    """List the events as they were reported, the latest first, less those withdrawn."""
    with workspace.database.reading() as connection:
        asked: list[str | None] = [*texts_of(bank)] or [None]
        events = {event for each in asked for event in _events_of(connection, each)}
        names = bank_names(connection)
    latest_first = sorted(events, key=lambda event: (event.date, event), reverse=True)
    records = (each._asdict() | {"bank_name": names.get(each.bank_id)} for each in latest_first)
    return Listing.of_records(COLUMNS, records)


def withdraw_event(
    workspace: Workspace, bank: str, day: date, *, event: str | None = None, reason: str, by: str
) -> BankEvent:
    """Set a bank's event aside. It stays on record, and accepting it there puts it back."""
    check_reason(reason)
    now = workspace.now()
    with workspace.database.writing() as connection:
        mistaken = event_meant(_events_of(connection, bank), bank, day, event)
        load = add_load(connection, "decision", now, InputFile("events"))
        change_set_aside(connection, load, [withdrawal(mistaken, load, by=by, reason=reason)])
    return mistaken


def _events_of(connection: Connection, bank: str | None) -> list[BankEvent]:
    """Return the events under an id, else those that count for the bank of that id or name."""
    events = read_events(connection, date.max, None)
    if bank is None:
        return events
    if under_that_id := [each for each in events if each.bank_id == bank]:
        return under_that_id
    banks, former_ids = bank_names(connection).keys(), known_aliases(connection, "id")
    return events_counting_for(find_bank(connection, bank), events, banks, former_ids)
