"""What an analyst may decide: to accept or dismiss what is set aside, or to withdraw something."""

from collections.abc import Iterable
from datetime import date

from ews.domain.loads import Load, SetAside, SetAsideRow
from ews.domain.vocabulary import JUMP, REFUSED, TIED, UNMAPPED, WITHDRAWN, SetAsideStatus
from ews.errors import EwsError, NotFoundError
from ews.language import later
from ews.language.recorded import recorded
from ews.sector.events import BankEvent
from ews.sector.files import FileHistory

# Accepting these loads nothing: they are stored already, and only kept out of sight.
STORED_BUT_HIDDEN = (JUMP, WITHDRAWN)
ALREADY_CLOSED = {
    SetAsideStatus.ACCEPTED: later("Number {number} is no longer set aside: it was accepted."),
    SetAsideStatus.SUPERSEDED: later("Number {number} is no longer set aside: it was superseded."),
    SetAsideStatus.RELEASED: later("Number {number} is no longer set aside: it was released."),
}
WAS_WITHDRAWN = {
    "failure": later("The failure of {bank} on {day} was withdrawn."),
    "distress": later("The distress of {bank} on {day} was withdrawn."),
    "merger": later("The merger of {bank} on {day} was withdrawn."),
    "closure": later("The closure of {bank} on {day} was withdrawn."),
}


def check_reason(reason: str) -> None:
    if not reason.strip():
        raise EwsError(recorded("Give a reason: it stays on record."))


def check_still_out(row: SetAsideRow) -> None:
    """A dismissal can be thought better of. Every other closing is final."""
    if row.status in ALREADY_CLOSED:
        raise EwsError(recorded(ALREADY_CLOSED[row.status], number=str(row.set_aside_id)))


def check_file_in_use(row: SetAsideRow, files: FileHistory) -> None:
    if files.loads[row.file_load_id].is_withdrawn:
        raise EwsError(
            recorded(
                "Number {number} came in {file}, which was withdrawn.",
                number=str(row.set_aside_id),
                file=row.file,
            )
        )


def file_meant(files: FileHistory, load_id: int) -> Load:
    """Return the first load of a file that can be withdrawn."""
    load = files.loads.get(load_id)
    if load is None or load.kind == "decision":
        raise NotFoundError(
            recorded("No file has the load id {number}. See `ews loads list`.", number=str(load_id))
        )
    if load.is_withdrawn:
        raise EwsError(
            recorded(
                "Load {number}, {file}, is withdrawn already.",
                number=str(load_id),
                file=load.file.name,
            )
        )
    return files.loads[load.file_id]


def rows_to_load(accepted: Iterable[SetAsideRow]) -> list[SetAsideRow]:
    """Return the rows whose figures are yet to be stored. Refuse all if one is no filing."""
    rows = [row for row in accepted if row.cause not in STORED_BUT_HIDDEN]
    for row in rows:
        if obstacle := _obstacle(row):
            raise EwsError(obstacle)
    tied = [row.filing for row in rows if row.cause == TIED]
    if len(set(tied)) < len(tied):
        raise EwsError(
            recorded("Two of these rows contradict each other. Accept only one for each filing.")
        )
    return rows


def event_meant(events: Iterable[BankEvent], bank: str, day: date, event: str | None) -> BankEvent:
    """Return the one of a bank's events that a day, and perhaps a word, single out."""
    found = [each for each in events if each.date == day and event in (None, each.event)]
    if not found:
        raise NotFoundError(f"{bank} has no such event on {day}. See `ews events list`.")
    if len(found) > 1:
        raise EwsError(f"{bank} has several events on {day}. Give --event, and the id listed.")
    return found[0]


def withdrawal(event: BankEvent, load: Load, *, by: str, reason: str) -> SetAside:
    """Set an event aside as dismissed: it waits for nobody, and accepting it puts it back."""
    return SetAside(
        cause=WITHDRAWN,
        message=recorded(WAS_WITHDRAWN[event.event], bank=event.bank_id, day=event.date),
        available_on=load.loaded_on,
        file_load_id=load.load_id,
        figures={"bank_id": event.bank_id, "date": event.date.isoformat(), "event": event.event},
        status=SetAsideStatus.DISMISSED,
        closed_from=load.loaded_on,
        closed_by=by,
        reason=reason,
    )


def _obstacle(row: SetAsideRow) -> str | None:
    number = str(row.set_aside_id)
    if row.cause == REFUSED:
        return recorded(
            "Number {number} cannot be accepted: the file could not be read. Mend it or its"
            " profile, and ingest it again.",
            number=number,
        )
    if row.cause == UNMAPPED:
        return recorded(
            "Number {number} cannot be accepted: its bank is unknown. List {other_id} under"
            " other_ids in the register.",
            number=number,
            other_id=str(row.unmapped_id),
        )
    if not (row.bank_id and row.period and row.figures):
        return recorded(
            "Number {number} cannot be accepted: it does not give a bank, a period and figures."
            " Correct it, and ingest it again.",
            number=number,
        )
    return None
