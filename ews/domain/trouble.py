"""What needs a person, each a code with its values. `reports.trouble` words it.

To add one, write its type here, put it in `Trouble`, and give it a sentence. Then raise it:

- from `Assessment.trouble`, and it stands for as long as runs find it;
- or in a load's `FileOutcome.trouble`, and it stands until someone dismisses it.

Raise one trouble for one cause, with its banks' ids in `banks`, and not one for each bank.
The tags and the fields' names are stored, so they never change.
"""

import hashlib
from datetime import date, datetime
from enum import StrEnum
from typing import ClassVar, Final

from msgspec import Struct, json, to_builtins

from ews.domain.filing_kinds import SOLO_MAIN, FilingKind
from ews.domain.reasons import Coded
from ews.language.recorded import english

ID_DIGITS: Final = 8


class Topic(StrEnum):
    """All that a message may say where it must name no bank. The gravest come first."""

    FAILED_STEP = "failed_step"
    REFUSED_FILE = "refused_file"
    STALE_DATA = "stale_data"
    VANISHED_COLUMN = "vanished_column"
    WITHHELD_FIGURES = "withheld_figures"
    SET_ASIDE_ROWS = "set_aside_rows"
    DOUBTFUL_LOAD = "doubtful_load"
    SETTINGS = "settings"


class Origin(StrEnum):
    """What raised a trouble. Each but a load looks again, and ends what it no longer finds."""

    LOAD = "load"
    ASSESSMENT = "assessment"
    RECORD = "record"
    DOWNLOAD = "download"
    MONTHLY_REPORT = "monthly_report"
    RETRAINING = "retraining"


class CodedTrouble(Coded, frozen=True):
    topic: ClassVar[Topic]
    # The fields that may change while it stays the same trouble, which is mailed only once.
    details: ClassVar[tuple[str, ...]] = ()

    @property
    def trouble_id(self) -> str:
        fields = to_builtins(self, enc_hook=english)
        values = {k: v for k, v in fields.items() if k not in self.details}
        return hashlib.sha256(json.encode(values, order="sorted")).hexdigest()[:ID_DIGITS]


# Read from the record at any moment


class NeverRan(CodedTrouble, frozen=True, tag="never_ran"):
    topic = Topic.FAILED_STEP


class RunFailed(CodedTrouble, frozen=True, tag="run_failed"):
    """With no error, it was interrupted."""

    topic = Topic.FAILED_STEP

    error: str | None


class RunOverdue(CodedTrouble, frozen=True, tag="run_overdue"):
    topic = Topic.FAILED_STEP

    last_began_on: date


class RunAhead(CodedTrouble, frozen=True, tag="run_ahead"):
    """The first run that is dated after today."""

    topic = Topic.FAILED_STEP
    details = ("today",)

    run_id: int
    dated: date
    today: date


class Undelivered(CodedTrouble, frozen=True, tag="undelivered"):
    topic = Topic.FAILED_STEP
    details = ("error",)

    destination: str
    error: str


class NothingScored(CodedTrouble, frozen=True, tag="nothing_scored"):
    topic = Topic.STALE_DATA


class StaleData(CodedTrouble, frozen=True, tag="stale_data"):
    topic = Topic.STALE_DATA
    details = ("expected_by",)

    period: date
    missing: date
    expected_by: date


class FileRefused(CodedTrouble, frozen=True, tag="file_refused"):
    topic = Topic.REFUSED_FILE

    set_aside_id: int
    file: str
    message: str


class RowsSetAside(CodedTrouble, frozen=True, tag="rows_set_aside"):
    """All that are open. `last_id` is of the last ever set aside, so only a new row is news."""

    topic = Topic.SET_ASIDE_ROWS
    details = ("rows", "files")

    last_id: int
    rows: int
    files: tuple[str, ...]


class FlawedReports(CodedTrouble, frozen=True, tag="flawed_reports"):
    """The latest reports lack characters, or else files. `kinds` says which to make again."""

    topic = Topic.SETTINGS
    details = ("characters", "kinds", "banks")

    kinds: tuple[str, ...]
    banks: tuple[str, ...]
    characters: str = ""
    files: tuple[str, ...] = ()


class FaultyTranslation(CodedTrouble, frozen=True, tag="faulty_translation"):
    """The first fault in one of the workspace's .po files."""

    topic = Topic.SETTINGS

    fault: str


OfRuns = NeverRan | RunFailed | RunOverdue | RunAhead
OfRecord = (
    OfRuns | Undelivered | NothingScored | StaleData | FileRefused | RowsSetAside | FlawedReports
    | FaultyTranslation
)  # fmt: skip

# Raised by a step of the night


class StepFailed(CodedTrouble, frozen=True, tag="step_failed"):
    topic = Topic.FAILED_STEP
    details = ("error",)

    step: Origin
    error: str


# Found in loading a file


class UndoneCorrection(Struct, frozen=True, omit_defaults=True):
    bank_id: str
    period: date
    item: str
    corrected: float
    restored: float
    kind: FilingKind = SOLO_MAIN


class CorrectionsUndone(CodedTrouble, frozen=True, tag="corrections_undone"):
    """A new file went back to figures that had been corrected."""

    topic = Topic.DOUBTFUL_LOAD

    load_id: int
    file: str
    undone: tuple[UndoneCorrection, ...]


class OlderFileOverruled(CodedTrouble, frozen=True, tag="older_file_overruled"):
    """A file came after a newer one that gives other figures for these banks."""

    topic = Topic.DOUBTFUL_LOAD

    load_id: int
    file: str
    newer_load_id: int
    newer_file: str
    banks: tuple[str, ...]


# Found by an assessment


class UnknownName(CodedTrouble, frozen=True, tag="unknown_name"):
    """The formula of an indicator, or else of a rule, uses a name that no filing has."""

    topic = Topic.SETTINGS
    details = ("nearest",)

    key: str
    is_rule: bool
    name: str
    nearest: str | None


class LimitForUnknownBank(CodedTrouble, frozen=True, tag="limit_for_unknown_bank"):
    topic = Topic.SETTINGS

    rule: str
    bank_id: str


class LimitForNoBank(CodedTrouble, frozen=True, tag="limit_for_no_bank"):
    """No bank has what one of the limit's keys asks for: type, group, systemic or return."""

    topic = Topic.SETTINGS

    rule: str
    key: str
    value: str | bool


class ForegoneLimit(CodedTrouble, frozen=True, tag="foregone_limit"):
    """A condition comes out the same for every bank. `meant` is what was probably intended."""

    topic = Topic.SETTINGS

    rule: str
    condition: str
    always_holds: bool
    meant: str | None = None


class LostColumn(Struct, frozen=True):
    """`renamed_to` is the new, unused column that probably holds it now."""

    item: str
    renamed_to: str | None


class ColumnsVanishedForSome(CodedTrouble, frozen=True, tag="columns_vanished_for_some"):
    topic = Topic.VANISHED_COLUMN

    columns: tuple[LostColumn, ...]
    last_given: date
    banks: tuple[str, ...]
    kind: FilingKind | None = None


class ColumnsVanished(ColumnsVanishedForSome, frozen=True, tag="columns_vanished"):
    """For nearly all banks, so it stays the same trouble as more of them file."""

    details = ("banks",)


class IncomeWithheld(CodedTrouble, frozen=True, tag="income_withheld"):
    """These banks' latest filings leave in doubt which months their income covers."""

    topic = Topic.WITHHELD_FIGURES

    banks: tuple[str, ...]


class UnitChanged(CodedTrouble, frozen=True, tag="unit_changed"):
    """Some banks, or with none the whole sector, went over to another unit in a period."""

    topic = Topic.WITHHELD_FIGURES
    details = ("old_per_new",)

    period: date
    old_per_new: float
    is_settled: bool
    bank_ids: tuple[str, ...] = ()


class UnitContradicted(CodedTrouble, frozen=True, tag="unit_contradicted"):
    """The filings do not show a change of unit as it is declared, for a bank or the sector."""

    topic = Topic.WITHHELD_FIGURES

    period: date
    old_per_new: float
    banks: tuple[str, ...] = ()


class FigureWithheld(CodedTrouble, frozen=True, tag="figure_withheld"):
    """These banks' latest filings give a balance that is negative, or above total assets."""

    topic = Topic.WITHHELD_FIGURES

    item: str
    bank_ids: tuple[str, ...]


class PartInOtherUnit(CodedTrouble, frozen=True, tag="part_in_other_unit"):
    """In these banks' latest filings, some items seem to be in another unit than the rest."""

    topic = Topic.WITHHELD_FIGURES

    items: tuple[str, ...]
    banks: tuple[str, ...]


class ReturnStale(CodedTrouble, frozen=True, tag="return_stale"):
    """Most banks' latest filing of a declared return is of `period`, and the next is due."""

    topic = Topic.STALE_DATA
    details = ("due_on",)

    kind: FilingKind
    period: date
    due_on: date


class UnscorablePeriod(CodedTrouble, frozen=True, tag="unscorable_period"):
    topic = Topic.STALE_DATA

    period: date
    in_use: date


Withheld = IncomeWithheld | UnitChanged | UnitContradicted | FigureWithheld | PartInOtherUnit


class WithheldInOthers(CodedTrouble, frozen=True, tag="withheld_in_others"):
    """In a kind of filing that is not scored."""

    topic = Topic.WITHHELD_FIGURES

    kind: FilingKind
    what: Withheld


class OthersInOtherUnit(CodedTrouble, frozen=True, tag="others_in_other_unit"):
    """These banks' latest filings of a kind seem to be in another unit than their main ones."""

    topic = Topic.WITHHELD_FIGURES

    kind: FilingKind
    banks: tuple[str, ...]


OfOtherFilings = ReturnStale | WithheldInOthers | OthersInOtherUnit

Trouble = (
    OfRecord
    | StepFailed
    | ColumnsVanished
    | ColumnsVanishedForSome
    | CorrectionsUndone
    | OlderFileOverruled
    | UnknownName
    | LimitForUnknownBank
    | LimitForNoBank
    | OfOtherFilings
    | ForegoneLimit
    | UnscorablePeriod
    | Withheld
)


class TroubleEntry(Struct, frozen=True):
    """One time that a trouble arose. It has no `raised_at` until it is on record."""

    trouble: Trouble
    raised_at: datetime | None = None
    ended_at: datetime | None = None
    dismissed_at: datetime | None = None
    dismissed_by: str | None = None
    reason: str | None = None

    @property
    def banks(self) -> list[str]:
        """All of them, where a sentence names only the first few."""
        return list(getattr(self.trouble, "banks", ()))
