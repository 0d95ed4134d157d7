"""Alerts: what a run finds, how that changes them, and how they are asked for and listed."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Final, Literal, NamedTuple, Self, TypedDict, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from ews.domain.banks import BanksAsked
from ews.domain.filing_kinds import FilingId
from ews.domain.reasons import Improved, Reason
from ews.domain.vocabulary import Action, AlertStatus, Ending, Severity

Order = Literal["severity", "rank", "bank", "opened", "assets", "systemic"]
# The cause that marks a finding from a filing that is set aside.
IN_DOUBT: Final = "in_doubt"


class Finding(Struct, frozen=True):
    """Something that is wrong with a bank today.

    causes: codes, the main one first. A new one reopens what a person closed. One names the
        filing that it rests on, if that is not the scored one.
    basis: what the finding rests on, if its reason also moves with the peers. While the one or
        the other stays the same, a run adds no event.
    """

    bank_id: str
    kind: str
    severity: Severity
    reason: Reason
    causes: tuple[str, ...]
    basis: str = ""


class JudgedOn(NamedTuple):
    """The date of the latest filing by which a rule could be judged."""

    period: date
    is_by_day: bool = False


class LiveBank(Struct, frozen=True):
    """A bank, and the filing that it was last heard from in.

    not_assessed: the kinds on which that filing says too little for an alert to ease or clear.
    version: that filing's, unless it is set aside.
    judged_on: by kind of alert and basis, where the bank has other filings too.
    outdated: the other filings that its alerts rest on, and that are amended or gone.
    not_applicable: the kinds of alert that are not for such a bank, and why.
    """

    bank_name: str
    period: date
    not_assessed: frozenset[str] = frozenset()
    version: int | None = None
    judged_on: Mapping[tuple[str, str], JudgedOn] = {}
    outdated: frozenset[FilingId] = frozenset()
    not_applicable: Mapping[str, Reason] = {}


class Exit(Struct, frozen=True):
    ending: Ending
    note: Reason


class Departure(Struct, frozen=True):
    """A bank that has left the sector, on alert or not."""

    bank_id: str
    bank_name: str
    ending: Ending
    coded_note: Reason | None


class LastKnown(NamedTuple):
    """A bank as runs have left it. One that is live has no `ending`."""

    bank_name: str
    ending: Ending | None


class Episode(Struct, frozen=True):
    """A bank's latest alert of one kind, as the alert policy sees it.

    first_period: that of the filing on which it opened.
    version_seen: that of the filing of `period`, if the last run scored it.
    """

    alert_id: int
    bank_id: str
    kind: str
    severity: Severity
    status: AlertStatus
    reason: Reason
    period: date | None = None
    causes: tuple[str, ...] = ()
    basis: str = ""
    sound_filings: int = 0
    snoozed_until: date | None = None
    review_on: date | None = None
    first_period: date | None = None
    version_seen: int | None = None
    bank_name: str = ""

    @property
    def other_filing(self) -> FilingId | None:
        """The filing that it rests on, unless that is the scored one."""
        return FilingId.among(self.causes)


class AlertFields(TypedDict, total=False):
    """What a change can set. None leaves a field as it was."""

    bank_name: str
    severity: Severity
    status: AlertStatus
    reason: Reason
    period: date
    assignee: str
    snoozed_until: date
    closed_on: date
    closed_as: Ending
    review_on: date | None
    causes: tuple[str, ...] | None
    basis: str
    sound_filings: int


class AlertChange(Struct, frozen=True):
    """One step in an episode, yet to be recorded. A new episode has no id."""

    alert_id: int | None
    bank_id: str
    kind: str
    action: Action
    sets: AlertFields = field(default_factory=AlertFields)
    note: Reason | None = None


class AlertEvent(Struct, frozen=True):
    """A change as it was recorded. `actor` is None where a run made it."""

    event_id: int
    happened_on: date
    recorded_at: datetime
    bank_id: str
    bank_name: str
    alert_id: int
    kind: str
    action: Action
    actor: str | None
    severity: Severity | None
    assignee: str | None
    closed_as: Ending | None
    reason: str | None
    note: str | None
    run_id: int | None
    coded_reason: Reason | None
    coded_note: Reason | None
    review_on: date | None = None


class BankFacts(Struct, frozen=True, kw_only=True):
    """What lists of alerts show of a bank. Each field is a column of that day's `scores`.

    A bank that has left has no rank, score or probability, and the rest as it was last scored.
    """

    rank: int | None
    score: float | None
    probability: float | None
    examiner: str | None
    region: str | None
    total_assets: float | None
    systemic: bool | None


class Placing(BankFacts, frozen=True):
    """A bank's place on the watch list, without its alerts."""

    bank_id: str
    severity: Severity


class Alert(BankFacts, frozen=True):
    """An alert as it stood on a day. `reason` is the English that was recorded with the code."""

    alert_id: int
    bank_id: str
    bank_name: str
    kind: str
    severity: Severity
    status: AlertStatus
    opened_on: date
    closed_on: date | None
    closed_as: Ending | None
    reason: str
    period: date | None
    assignee: str | None
    snoozed_until: date | None
    review_on: date | None
    touched_on: date | None
    coded_reason: Reason


def in_order_of_gravity(alerts: Iterable[Alert]) -> list[Alert]:
    """At each severity the oldest leads, but one that is improving does not speak for its bank."""
    return sorted(
        alerts, key=lambda e: (-e.severity.level, isinstance(e.coded_reason, Improved), e.alert_id)
    )


def status_of(alerts: Sequence[Alert]) -> AlertStatus:
    """A bank is only as far dealt with as the alert of it that is least so."""
    return min((alert.status for alert in alerts), key=list(AlertStatus).index)


class WatchedBank(BankFacts, frozen=True):
    """One row of the watch list. Its severity and reason are those of its worst alert."""

    bank_id: str
    bank_name: str
    severity: Severity
    since: date
    kinds: list[str]
    reasons: list[str]
    status: AlertStatus
    assignee: str | None
    period: date | None
    alert_ids: list[int]
    coded_reason: Reason
    # Those of its alerts that a filter left out.
    other_kinds: tuple[str, ...] = ()

    @classmethod
    def of(cls, worst_first: Sequence[Alert]) -> Self:
        worst = worst_first[0]
        return cls(
            bank_id=worst.bank_id,
            bank_name=worst.bank_name,
            severity=worst.severity,
            since=min(alert.opened_on for alert in worst_first),
            kinds=[alert.kind for alert in worst_first],
            reasons=[alert.reason for alert in worst_first],
            status=status_of(worst_first),
            assignee=next((alert.assignee for alert in worst_first if alert.assignee), None),
            period=worst.period,
            alert_ids=[alert.alert_id for alert in worst_first],
            coded_reason=worst.coded_reason,
            **{name: getattr(worst, name) for name in BANK_FACTS},
        )

    def narrowed_to(self, worst_first: Sequence[Alert]) -> Self:
        """List only some alerts. Severity, status and since stay those of the whole bank."""
        part = self.of(worst_first)
        return replace(
            self,
            kinds=part.kinds,
            reasons=part.reasons,
            alert_ids=part.alert_ids,
            coded_reason=part.coded_reason,
            other_kinds=tuple(kind for kind in self.kinds if kind not in part.kinds),
        )


Placed = TypeVar("Placed", bound=Placing | WatchedBank)


def first_for_attention(worst_first: Sequence[Placed], places: int) -> list[Placed]:
    """Choose the banks that a committee must hear of, however many small ones are as bad.

    Every systemic bank at high or critical leads. The worst of the others and the largest of the
    critical follow, even if the places are used up.
    """
    systemic = [e for e in worst_first if e.systemic and e.severity.level >= Severity.HIGH.level]
    others = [each for each in worst_first if each not in systemic]
    critical = [e for e in worst_first if e.severity == Severity.CRITICAL and e.total_assets]
    largest = max(critical, key=lambda each: each.total_assets or 0, default=None)
    sure = [*systemic, *others[:1], *(each for each in others[1:] if each is largest)]
    rest = [each for each in others[1 : places + 1] if each is not largest]
    return [*sure, *rest][: max(places, len(sure))]


BANK_FACTS: Final = BankFacts.__struct_fields__


def _own_columns(shape: type[Struct]) -> tuple[str, ...]:
    names = shape.__struct_fields__
    return tuple(name for name in names if name not in BANK_FACTS and not name.startswith("coded_"))


# Listings, the API and SQL give the recorded English and leave out the codes.
ALERT_COLUMNS: Final = _own_columns(Alert)
EVENT_COLUMNS: Final = _own_columns(AlertEvent)
WATCH_COLUMNS: Final = (*_own_columns(WatchedBank)[:-2], *BANK_FACTS, "alert_ids")


class AlertFilter(Struct, frozen=True, kw_only=True):
    """Every field narrows the answer. Without `status`, closed alerts are left out."""

    as_of: date | None = None
    # Whatever is typed matches in any case, with or without accents.
    # One bank's id or, failing that, part of the names of any banks.
    bank: BanksAsked = None
    status: str | None = None
    # On the watch list, that of a bank's worst alert.
    severity: str | None = None
    kind: str | None = None
    # Opened on or after this day.
    since: date | None = None
    # A name, or each way in which it is spelt on record.
    assignee: str | tuple[str, ...] | None = None
    examiner: str | None = None
    region: str | None = None
    # Open for this many days or more since a person last acted on it.
    untouched_days: int | None = None

    order: Order = "severity"
    reverse: bool = False
    limit: int | None = None
    offset: int = 0
