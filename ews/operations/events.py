"""Listing the events that were loaded, and withdrawing a mistaken one."""

from datetime import date

from ews.domain.vocabulary import WITHDRAWN, SetAsideStatus
from ews.errors import EwsError, NotFoundError
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.sector.events import BankEvent, filers_meant
from ews.store.database import Connection
from ews.store.filings import bank_names, find_bank, known_aliases
from ews.store.filings.loads import Origin, add_load
from ews.store.filings.register import read_events
from ews.store.filings.set_aside import add_set_aside

COLUMNS = ("bank_id", "bank_name", "date", "event")


def list_events(workspace: Workspace, bank: str | None = None) -> Listing:
    """List the events as they were reported, the latest first, less those withdrawn."""
    with workspace.database.reading() as connection:
        events, names = _events_of(connection, bank), bank_names(connection)
    latest_first = sorted(events, key=lambda event: (event.date, event), reverse=True)
    records = (each._asdict() | {"bank_name": names.get(each.bank_id)} for each in latest_first)
    return Listing.of_records(COLUMNS, records)


def withdraw_event(
    workspace: Workspace, bank: str, day: date, *, event: str | None = None, reason: str, by: str
) -> BankEvent:
    """Set a bank's event aside. It stays on record, and accepting it there puts it back."""
    if not reason.strip():
        raise EwsError("Give a reason: it stays on record.")
    now = workspace.now()
    with workspace.database.writing() as connection:
        of_day = [each for each in _events_of(connection, bank) if each.date == day]
        found = [each for each in of_day if event in (None, each.event)]
        if not found:
            raise NotFoundError(f"{bank} has no such event on {day}. See `ews events list`.")
        if len(found) > 1:
            raise EwsError(f"{bank} has several events on {day}. Give --event, and the id listed.")
        (mistaken,) = found
        load = add_load(connection, "decision", now, Origin("events"))
        row = {
            "cause": WITHDRAWN,
            "message": f"The {mistaken.event} of {mistaken.bank_id} on {day} was withdrawn.",
            "figures": mistaken._asdict() | {"date": day.isoformat()},
            "available_on": load.loaded_on,
            "status": SetAsideStatus.DISMISSED,
            "closed_load_id": load.load_id,
            "closed_from": load.loaded_on,
            "closed_by": by,
            "reason": reason,
        }
        add_set_aside(connection, load.load_id, [row])
    return mistaken


def _events_of(connection: Connection, bank: str | None) -> list[BankEvent]:
    """Return the events under an id, else those that count for the bank of that id or name."""
    events = read_events(connection, date.max, None)
    if bank is None:
        return events
    if under_that_id := [each for each in events if each.bank_id == bank]:
        return under_that_id
    bank_id, known = find_bank(connection, bank), bank_names(connection).keys()
    meant = filers_meant({each.bank_id for each in events} - known, known)
    meant |= known_aliases(connection, "id")
    return [each for each in events if meant.get(each.bank_id, each.bank_id) == bank_id]
