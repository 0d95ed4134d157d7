"""Reasons, caveats and notes, each a code with its values. `reports.reasons` words them.

The tags and the fields' names are stored, so they never change. Infinity is a worst case.
"""

from datetime import date
from typing import Literal

from msgspec import Struct

from ews.domain.condition import Sign
from ews.domain.filing_kinds import FilingKind
from ews.domain.indicator import Component, Term
from ews.domain.vocabulary import Ending, RuleOutcome, Severity
from ews.language.recorded import Wording


class Coded(Struct, frozen=True, tag_field="code", omit_defaults=True, gc=False):
    pass


# Why a bank has its score, or none


class Driver(Coded, frozen=True, tag="driver"):
    """The leading indicator of a component. Positive points raise the risk."""

    term: Term
    component: Component
    value: float
    peer_median: float
    points: float
    is_older: bool = False


class Mover(Coded, frozen=True, tag="mover"):
    term: Term
    before: float
    now: float
    points: float


class EquityIsWorstCase(Coded, frozen=True, tag="equity_is_worst_case"):
    pass


class NothingStandsOut(Coded, frozen=True, tag="nothing_stands_out"):
    pass


class ClearsPast(Coded, frozen=True, tag="clears_past"):
    term: Term
    value: float
    needed: float
    # The cut-offs follow the sector, so passing them may not clear the flag.
    by_rank: bool = False


class ClearsTogether(Coded, frozen=True, tag="clears_together"):
    """The share of the way to the peers' medians that would clear the flag, if any would."""

    share: float | None


class AgainstMedian(Struct, frozen=True, omit_defaults=True):
    term: Term
    value: float
    sector_median: float
    is_older: bool = False


class WeakComponent(Coded, frozen=True, tag="weak_component"):
    component: Component
    is_weakest: bool
    place: int
    banks: int
    evidence: tuple[AgainstMedian, ...]


class LacksInputs(Coded, frozen=True, tag="lacks_inputs"):
    missing: tuple[Term, ...]
    inputs: int


class NothingToRank(Coded, frozen=True, tag="nothing_to_rank"):
    pass


class ScoreBelied(Coded, frozen=True, tag="score_belied"):
    pass


ScoreReason = (
    Driver | Mover | EquityIsWorstCase | NothingStandsOut | ClearsPast | ClearsTogether
    | WeakComponent | LacksInputs | NothingToRank | ScoreBelied
)  # fmt: skip

# Caveats that weaken the score itself, and are read with the verdict


class OlderFiling(Coded, frozen=True, tag="older_filing"):
    """`set_aside` is the period of the bank's later filing, if it sent one."""

    period: date
    set_aside: date | None = None


class OnConsolidated(Coded, frozen=True, tag="on_consolidated"):
    pass


class CarriedInputs(Coded, frozen=True, tag="carried_inputs"):
    terms: tuple[Term, ...]


class ImputedInputs(Coded, frozen=True, tag="imputed_inputs"):
    terms: tuple[Term, ...]


class WrittenCaveat(Coded, frozen=True, tag="written_caveat"):
    """One that format 0001 recorded as a sentence."""

    text: str


ScoreCaveat = OlderFiling | OnConsolidated | CarriedInputs | ImputedInputs | WrittenCaveat

# Caveats on the indicators


# What a formula can lack: a figure, the filing of some months before, a settled basis or unit.
Want = Term | int | Literal["income_basis", "unit"]


class OnIndicators(Coded, frozen=True, kw_only=True):
    terms: tuple[Term, ...] = ()


class WorstCase(OnIndicators, frozen=True, tag="worst_case"):
    pass


class NotComputed(OnIndicators, frozen=True, tag="not_computed"):
    """With nothing wanted, a denominator is zero."""

    wanted: Want | None


class CannotBeTrue(OnIndicators, frozen=True, tag="cannot_be_true"):
    item: Term


class ReadyRatioOverruled(OnIndicators, frozen=True, tag="ready_ratio_overruled"):
    pass


class EquityBelied(OnIndicators, frozen=True, tag="equity_belied"):
    pass


class Annualised(OnIndicators, frozen=True, tag="annualised"):
    pass


class BasisInferred(OnIndicators, frozen=True, tag="basis_inferred"):
    """The filings contradict the basis that was presumed, and show that income covers `months`."""

    months: int


class Substituted(OnIndicators, frozen=True, tag="substituted"):
    """A formula took an item's place: an accounting identity, or else the source's stand-in."""

    item: Term
    formula: str
    is_identity: bool


class NotFiled(OnIndicators, frozen=True, tag="not_filed"):
    """The brief form of `Substituted`, whose terms are the items."""


class NotForBranch(OnIndicators, frozen=True, tag="not_for_branch"):
    pass


class TooFewPeers(Coded, frozen=True, tag="too_few_peers"):
    """The bank is compared with the whole sector, and not with this group of so many banks."""

    peer_group: str
    banks: int


class ComputedWithout(OnIndicators, frozen=True, tag="computed_without"):
    item: Term


IndicatorCaveat = (
    WorstCase | NotComputed | ReadyRatioOverruled | Annualised | Substituted | NotFiled
    | ComputedWithout | EquityBelied | CannotBeTrue | BasisInferred
)  # fmt: skip

# Why an alert is open


class Compared(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    """It has a `period` if it is from another filing than the one that was scored."""

    term: Term
    value: float
    sign: Sign
    limit: float
    holds: bool
    period: date | None = None


class AgainstLimit(Coded, frozen=True, tag="against_limit"):
    """How a filing stands to a rule. `own_limit` cites a limit that is set for this bank alone."""

    outcome: RuleOutcome
    figures: tuple[Compared, ...]
    grade: str | None = None
    wanted: tuple[Want, ...] = ()
    own_limit: str | None = None
    # It was not assessed because the workspace's limit cannot mean what it says.
    is_mistaken: bool = False
    # It is named unless that goes without saying. `also` has the breach on the other basis.
    kind: FilingKind | None = None
    also: "tuple[AgainstLimit, ...]" = ()
    # Later weekly or daily figures are within the limit, but not yet for long enough.
    is_sound_since: bool = False


class UnsoundBy(Coded, frozen=True, tag="unsound_by"):
    """With `by_rank`, the cut-offs are those that flag a fixed share of the banks."""

    methods: tuple[str, ...]
    by_rank: bool = False


class PastLimit(Coded, frozen=True, tag="past_limit"):
    """Why a flag with no probability is grave: a figure is far past its limit, or long past it."""

    figure: Compared
    is_far: bool


class Hovering(Coded, frozen=True, tag="hovering"):
    passed: "Reason"


class RankerAlone(Coded, frozen=True, tag="ranker_alone"):
    by_rank: bool = False


class NegativeEquity(Coded, frozen=True, tag="negative_equity"):
    share_of_assets: float | None = None
    is_from_older_filing: bool = False


class FilingSetAside(Coded, frozen=True, tag="filing_set_aside"):
    period: date
    cause: str
    message: str | Wording


class InDoubt(Coded, frozen=True, tag="in_doubt"):
    """Bad news that was read from a filing which is set aside, and whose period may be unknown."""

    news: "Reason"
    period: date | None
    message: str | Wording


class ProfitRestated(Coded, frozen=True, tag="profit_restated"):
    period: date
    loaded_on: date
    old: float
    new: float
    amount_unit: int = 1


class FilingOverdue(Coded, frozen=True, tag="filing_overdue"):
    period: date
    due_on: date
    kind: FilingKind | None = None


class InOtherFiling(Coded, frozen=True, tag="in_other_filing"):
    """News from another kind of filing than the one that the bank is scored on."""

    kind: FilingKind
    news: "Reason"
    period: date | None = None


class NoMainReturn(Coded, frozen=True, tag="no_main_return"):
    pass


class AlsoOverdue(Coded, frozen=True, tag="also_overdue"):
    period: date


class FellSilent(Coded, frozen=True, tag="fell_silent"):
    last_period: date


class Improved(Coded, frozen=True, tag="improved"):
    period: date
    before: "Reason"


class Several(Coded, frozen=True, tag="several"):
    parts: "tuple[Reason, ...]"


FilingReason = ProfitRestated | FilingOverdue | AlsoOverdue | FellSilent | NoMainReturn
AlertReason = AgainstLimit | UnsoundBy | RankerAlone | NegativeEquity | FilingReason | PastLimit
# Each of these holds another reason.
AroundReasons = Several | Hovering | Improved | InOtherFiling | InDoubt | FilingSetAside

# How a bank stands to a supervisory measure


class MeasureUnmet(Coded, frozen=True, tag="measure_unmet"):
    """It is overdue, unless it was `missed_in` the filing of that period."""

    measure_id: int
    type: str
    deadline: date
    target: str | None = None
    missed_in: date | None = None


class NoFilingToJudge(Coded, frozen=True, tag="no_filing_to_judge"):
    pass


class FigureLeftOut(Coded, frozen=True, tag="figure_left_out"):
    period: date


class MeasuresInOrder(Coded, frozen=True, tag="measures_in_order"):
    pass


OnMeasure = MeasureUnmet | NoFilingToJudge | FigureLeftOut | MeasuresInOrder

# Notes on what happened to an alert


class SeverityChanged(Coded, frozen=True, tag="severity_changed"):
    before: Severity
    now: Severity


class FurtherMeasure(Coded, frozen=True, tag="further_measure"):
    pass


class Reopened(Coded, frozen=True, tag="reopened"):
    alert_id: int
    because: Literal["severity", "reason", "review"]


class SoundFiling(Coded, frozen=True, tag="sound_filing"):
    period: date


class ExitRecorded(Coded, frozen=True, tag="exit_recorded"):
    ending: Ending
    day: date


class EvidenceCorrected(Coded, frozen=True, tag="evidence_corrected"):
    period: date


class NoCapitalOfItsOwn(Coded, frozen=True, tag="no_capital_of_its_own"):
    pass


class ScoredThroughMembers(Coded, frozen=True, tag="scored_through_members"):
    pass


class Replaced(Coded, frozen=True, tag="replaced"):
    pass


class NewId(Coded, frozen=True, tag="new_id"):
    bank_id: str


class StoppedFiling(Coded, frozen=True, tag="stopped_filing"):
    pass


class AssignedTo(Coded, frozen=True, tag="assigned_to"):
    assignee: str


class SnoozedUntil(Coded, frozen=True, tag="snoozed_until"):
    day: date
    remark: str | None = None


class NoteOnBank(Coded, frozen=True, tag="note_on_bank"):
    """It is filed under one alert, but is about them all."""

    text: str


class SnoozeEnded(Coded, frozen=True, tag="snooze_ended"):
    pass


class RunVoided(Coded, frozen=True, tag="run_voided"):
    run_id: int
    reason: str


ClosingNote = ExitRecorded | EvidenceCorrected | NewId | StoppedFiling | Replaced
EventNote = (
    SeverityChanged | Reopened | SoundFiling | AssignedTo | SnoozedUntil | SnoozeEnded | RunVoided
    | NoteOnBank | FurtherMeasure | ClosingNote
)  # fmt: skip

OnKindOfBank = NotForBranch | TooFewPeers | NoCapitalOfItsOwn | ScoredThroughMembers

# Text stays as it was written: a person's words, or a sentence that format 0001 recorded.
Reason = (
    ScoreReason | ScoreCaveat | IndicatorCaveat | AlertReason | AroundReasons | EventNote
    | OnKindOfBank | OnMeasure | Wording | str
)  # fmt: skip
