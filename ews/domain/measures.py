"""Supervisory measures: what was required of a bank, and how the bank stands to it."""

from datetime import date, datetime
from enum import StrEnum
from typing import Final, Literal

from msgspec import Struct

from ews.domain.reasons import Reason
from ews.domain.vocabulary import Ending


class MeasureStatus(StrEnum):
    """What people have decided. Runs check only the open ones."""

    OPEN = "open"
    COMPLETED = "completed"
    WITHDRAWN = "withdrawn"


class MeasureState(StrEnum):
    """How a measure stands on a day, the most pressing first."""

    MISSED = "missed"
    OVERDUE = "overdue"
    PENDING = "pending"
    MET = "met"
    COMPLETED = "completed"
    WITHDRAWN = "withdrawn"
    LAPSED = "lapsed"


class TargetOutcome(StrEnum):
    MET = "met"
    NOT_MET = "not_met"
    NOT_JUDGED = "not_judged"


ALERTING: Final = (MeasureState.MISSED, MeasureState.OVERDUE)
IN_FORCE: Final = (*ALERTING, MeasureState.PENDING, MeasureState.MET)
MeasureChoice = Literal[
    "in_force", "all", "missed", "overdue", "pending", "met", "completed", "withdrawn", "lapsed"
]


class Terms(Struct, frozen=True, kw_only=True):
    """All that people can set."""

    type: str
    requirement: str | None = None
    legal_basis: str | None = None
    owner: str
    deadline: date
    target: str | None = None
    status: MeasureStatus = MeasureStatus.OPEN


TERMS: Final = Terms.__struct_fields__


class Revision(Terms, frozen=True, kw_only=True):
    """A measure's terms as one person left them. The first revision records the measure."""

    measure_id: int
    revision: int
    bank_id: str
    happened_on: date
    recorded_at: datetime
    actor: str
    note: str | None = None


class Check(Struct, frozen=True, kw_only=True):
    """What a run found of a measure. It is recorded only where it differs from the last.

    bank_id: the id that the bank went by then.
    target: the one that was judged, if any. `outcome`, `period` and `coded_finding` are of that.
    bank_left_as: how the bank left the sector, if it has.
    """

    measure_id: int
    bank_id: str
    state: MeasureState
    target: str | None = None
    outcome: TargetOutcome | None = None
    period: date | None = None
    coded_finding: Reason | None = None
    bank_left_as: Ending | None = None


class DatedCheck(Check, frozen=True, kw_only=True):
    checked_on: date
    run_started_at: datetime


class Measure(Terms, frozen=True, kw_only=True):
    """A measure as it stood on a day. `check` is the last that a run had made by then.

    recorded_for: the id that its bank had when it was recorded.
    """

    measure_id: int
    revision: int
    bank_id: str
    bank_name: str
    recorded_for: str
    recorded_on: date
    changed_on: date
    state: MeasureState
    check: Check | None

    @property
    def target_check(self) -> Check | None:
        return check_of_target(self, self.check)

    @property
    def awaits_run(self) -> bool:
        """Whether its bank's alert does not yet say how it stands."""
        found = self.check and self.check.state
        return found != self.state and (found in ALERTING or self.state in ALERTING)


class MeasureFile(Struct, frozen=True):
    """A measure with all that people and runs had recorded of it, oldest first."""

    measure: Measure
    revisions: list[Revision]
    checks: list[DatedCheck]


def check_of_target(terms: Terms, check: Check | None) -> Check | None:
    """What was found of an earlier target says nothing of the present one."""
    return check if check and terms.target and check.target == terms.target else None


def state_of(terms: Terms, check: Check | None, day: date) -> MeasureState:
    """Past its deadline, a measure is overdue unless a filing shows its target met or missed."""
    if terms.status != MeasureStatus.OPEN:
        return MeasureState(terms.status)
    if check and check.bank_left_as:
        return MeasureState.LAPSED
    if judged := check_of_target(terms, check):
        if judged.outcome == TargetOutcome.MET:
            return MeasureState.MET
        is_due = judged.period and judged.period >= terms.deadline
        if judged.outcome == TargetOutcome.NOT_MET and is_due:
            return MeasureState.MISSED
    return MeasureState.OVERDUE if day > terms.deadline else MeasureState.PENDING
