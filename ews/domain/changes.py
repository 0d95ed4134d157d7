"""What runs and people changed in a stretch of the record, bank by bank."""

from collections.abc import Sequence
from datetime import date, datetime
from enum import StrEnum
from typing import Final, NamedTuple

from msgspec import Struct

from ews.domain.alerts import AlertEvent, BankFacts, Departure
from ews.domain.assignments import Assignment
from ews.domain.measures import Revision
from ews.domain.vocabulary import Action, Ending, Severity


class Change(StrEnum):
    """A bank is listed once, under the first of these that happened to it."""

    LEFT = "left"
    RAISED = "raised"
    EASED = "eased"
    WORKED = "worked"


RAISING: Final = (Action.OPENED, Action.ESCALATED)
CHANGE_OF: Final = {
    **dict.fromkeys((*RAISING, Action.WOKEN), Change.RAISED),
    **dict.fromkeys((Action.EASED, Action.IMPROVING, Action.CLOSED), Change.EASED),
}
# The endings of an alert that mean that its bank is gone, the gravest first.
LEAVING: Final = (
    Ending.FAILURE, Ending.STOPPED_FILING, Ending.CLOSURE, Ending.MERGER, Ending.NEW_ID,
)  # fmt: skip


class Stretch(Struct, frozen=True, kw_only=True):
    """A part of the record. Every bound is inclusive.

    Days suit a person's question. Ids tell apart the runs of one day, and `recorded_from` does
    that for the assignments and measures beside them.
    """

    since: date | None = None
    until: date | None = None
    first_event_id: int = 0
    last_event_id: int | None = None
    first_run_id: int = 0
    last_run_id: int | None = None
    recorded_from: datetime | None = None


class DatedDeparture(Departure, frozen=True):
    happened_on: date
    run_id: int


class Revised(NamedTuple):
    """A measure's terms, and those that they replaced, if any."""

    before: Revision | None
    now: Revision


class ChangedBank(BankFacts, frozen=True):
    """A bank in brief. `ending` is how it left, and `severity` its worst at the stretch's end."""

    bank_id: str
    bank_name: str
    change: Change
    ending: Ending | None
    severity: Severity | None


class BankChanges(ChangedBank, frozen=True):
    """All that happened to it, each kind oldest first."""

    severity_before: Severity | None
    departures: Sequence[DatedDeparture]
    events: Sequence[AlertEvent]
    assignments: Sequence[Assignment]
    measures: Sequence[Revised]


def most_pressing_first(bank: ChangedBank) -> tuple[object, ...]:
    """Exits lead, failures and the largest first. The rest go as on the watch list."""
    if bank.change == Change.LEFT:
        gravity = LEAVING.index(bank.ending) if bank.ending in LEAVING else len(LEAVING)
        return 0, gravity, not bank.systemic, -(bank.total_assets or 0), bank.bank_id
    level = bank.severity.level if bank.severity else -1
    rank = bank.rank or float("inf")
    return list(Change).index(bank.change), -level, not bank.systemic, rank, bank.bank_id
