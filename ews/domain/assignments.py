"""Who looks after a bank, and how far its alerts are dealt with."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from operator import attrgetter
from typing import NamedTuple, Self

from msgspec import Struct

from ews.domain.alerts import Alert, AlertChange, AlertEvent, status_of
from ews.domain.folding import folded
from ews.domain.reasons import AssignedTo
from ews.domain.vocabulary import Action, AlertStatus, Ending, Severity


class Assignment(Struct, frozen=True):
    """Of a whole bank, or with `kind` of one alert. Without an `assignee`, it is a clearing."""

    assignment_id: int
    bank_id: str
    kind: str | None
    assignee: str | None
    assigned_on: date
    recorded_at: datetime
    actor: str


def assignee_of(oldest_first: Iterable[Assignment], kind: str | None = None) -> str | None:
    """Return who has a bank, or who gets its next alert of a kind.

    Assigning a bank overrules what went before. One that is nobody's goes with its alerts.
    """
    of_bank, of_kinds = None, dict[str, str | None]()
    for each in oldest_first:
        if each.kind is None:
            of_bank, of_kinds = each.assignee, {}
        else:
            of_kinds.pop(each.kind, None)
            of_kinds[each.kind] = each.assignee
    if kind in of_kinds:
        return of_kinds[kind]
    return of_bank or next(filter(None, reversed(of_kinds.values())), None)


def assigning(alert_id: int, bank_id: str, kind: str, to: str | None) -> AlertChange:
    if to is None:
        return AlertChange(alert_id, bank_id, kind, Action.UNASSIGNED)
    return AlertChange(alert_id, bank_id, kind, Action.ASSIGNED, {"assignee": to}, AssignedTo(to))


def name_key(name: str) -> str:
    """María López in the register is the login maria.lopez."""
    return "".join(filter(str.isalnum, folded(name))) or name


class Version(NamedTuple):
    """How far a bank's record went when someone read it."""

    event_id: int
    assignment_id: int

    def __str__(self) -> str:
        return f"{self.event_id}-{self.assignment_id}"

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*map(int, text.split("-")))


class BankWork(Struct, frozen=True):
    """A bank's alerts, worst first, and its events and assignments, oldest first."""

    bank_id: str
    bank_name: str
    alerts: Sequence[Alert]
    closed_alerts: Sequence[Alert]
    events: Sequence[AlertEvent]
    assignments: Sequence[Assignment]
    # The day of the last run that scored the banks.
    assessed_on: date | None

    @property
    def assignee(self) -> str | None:
        return assignee_of(self.assignments)

    @property
    def status(self) -> AlertStatus | None:
        return status_of(self.alerts) if self.alerts else None

    @property
    def severity(self) -> Severity | None:
        return self.alerts[0].severity if self.alerts else None

    @property
    def snoozed_until(self) -> date | None:
        """The first day on which one of its alerts wakes."""
        return min(filter(None, (each.snoozed_until for each in self.alerts)), default=None)

    @property
    def to_review(self) -> list[Alert]:
        """The closed alerts that no run has yet reviewed or replaced, the soonest first."""
        in_order = sorted([*self.alerts, *self.closed_alerts], key=attrgetter("alert_id"))
        latest = {each.kind: each for each in in_order}.values()
        due = [e for e in latest if e.review_on and e.review_on > (self.assessed_on or date.min)]
        return sorted(due, key=attrgetter("review_on"))

    @property
    def review_on(self) -> date | None:
        return self.to_review[0].review_on if self.to_review else None

    @property
    def version(self) -> str:
        last_event = max((each.event_id for each in self.events), default=0)
        last_assignment = max((each.assignment_id for each in self.assignments), default=0)
        return str(Version(last_event, last_assignment))

    def in_status(self, *statuses: str) -> list[Alert]:
        return [each for each in self.alerts if each.status in statuses]


class OwnBank(Struct, frozen=True):
    """A row of someone's own banks. `waiting` counts the alerts that nobody has taken up."""

    bank_id: str
    bank_name: str
    severity: Severity | None
    status: AlertStatus | None
    kinds: list[str]
    waiting: int
    snoozed_until: date | None
    review_on: date | None
    rank: int | None
    assignee: str | None
    examiner: str | None
    left_as: Ending | None
