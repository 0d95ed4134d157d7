"""What is on record about loading: each load and its file, and all that was set aside."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from ews.domain.filing_kinds import SOLO_MAIN, FilingKind
from ews.domain.vocabulary import SetAsideStatus

FileKind = Literal["filings", "events", "register"]
LoadKind = Literal[FileKind, "refusal", "decision"]
AliasKind = Literal["id", "scheme_id", "name"]


@dataclass(frozen=True)
class Source:
    """A layout of filings. Where two sources give one item, the higher rank wins."""

    name: str
    rank: int
    jurisdiction: str | None = None
    stand_ins: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class InputFile:
    """The file behind a load. `read_with` is a digest of the settings and profiles in force."""

    name: str
    archived_as: str | None = None
    sha256: str | None = None
    read_with: str | None = None
    # When the file was last saved. Loads of the first release did not record it.
    modified_at: datetime | None = None
    sent_by: str | None = None


@dataclass(frozen=True)
class Load:
    """One file that was taken in or refused, or one decision on what was set aside."""

    load_id: int
    kind: LoadKind
    loaded_at: datetime
    loaded_on: date
    file: InputFile
    source: str | None
    # Where it reads a file again, or stores some of its rows later: that file's first load.
    first_load_id: int | None = None
    is_withdrawn: bool = False

    @property
    def file_id(self) -> int:
        """The id that a file goes by, however often it was read."""
        return self.first_load_id or self.load_id


class ListedLoad(Struct, frozen=True, kw_only=True):
    """A file that was taken in, and whether it is in use."""

    load_id: int
    loaded_at: datetime
    file: str
    kind: LoadKind
    source: str | None
    status: Literal["in use", "refused", "withdrawn"]
    first_period: date | None
    last_period: date | None
    modified_at: datetime | None
    archived_as: str | None
    withdrawn_at: datetime | None
    withdrawn_by: str | None
    reason: str | None
    sent_by: str | None


class Lateness(StrEnum):
    """Why there is no usable filing. The most pressing comes first."""

    LATE = "late"
    SET_ASIDE = "set aside"
    STOPPED = "stopped filing"
    NEVER_FILED = "never filed"
    NOT_YET_DUE = "not yet due"


class MissingFiling(Struct, frozen=True):
    """The first period for which a bank lacks a return. One that never filed has no dates."""

    bank_id: str
    bank_name: str
    status: Lateness
    period: date | None = None
    due_on: date | None = None
    last_period: date | None = None
    basis: str = SOLO_MAIN.basis
    return_name: str = SOLO_MAIN.return_name

    @property
    def kind(self) -> FilingKind:
        return FilingKind(self.basis, self.return_name)

    def lacks(self, period: date) -> bool:
        """A bank that has sent nothing since an earlier period lacks the later ones too."""
        if self.status == Lateness.SET_ASIDE:
            return self.period == period
        return (self.period or date.max) <= period


class Alias(NamedTuple):
    """A bank's former id, its id in another scheme (`rssd:37`), or another name for it."""

    kind: AliasKind
    alias: str
    bank_id: str


class Closing(Struct, frozen=True):
    """What became of a set-aside row. As of days before `closed_from` it is still set aside."""

    set_aside_id: int
    status: SetAsideStatus
    closed_from: date
    closed_by: str | None = None
    reason: str | None = None


class SetAside(Struct, frozen=True, kw_only=True):
    """A row, a whole file or an event to be kept out of use, and why."""

    cause: str
    message: str
    available_on: date
    # The load that brought the row. It is an earlier one where a jump only showed later.
    file_load_id: int
    file_row: int | None = None
    file_column: str | None = None
    bank_id: str | None = None
    bank_name: str | None = None
    # The "scheme:id" of a row that waits for its mapping.
    unmapped_id: str | None = None
    period: date | None = None
    basis: str = SOLO_MAIN.basis
    return_name: str = SOLO_MAIN.return_name
    # What accepting it would put to use: a filing's figures, or a withdrawn event's fields.
    figures: dict[str, float | str] | None = None
    status: SetAsideStatus = SetAsideStatus.OPEN
    closed_from: date | None = None
    closed_by: str | None = None
    reason: str | None = None

    @property
    def kind(self) -> FilingKind:
        return FilingKind(self.basis, self.return_name)

    @property
    def filing(self) -> tuple[str | None, date | None, FilingKind]:
        return self.bank_id, self.period, self.kind


class SetAsideRow(SetAside, frozen=True, kw_only=True):
    """What was set aside, as it is on record, with the file that it came in."""

    set_aside_id: int
    load_id: int
    file: str
    loaded_on: date
    archived_as: str | None = None
    sha256: str | None = None
    source: str | None = None
    # The bank's latest name. `bank_name` is the one in the row.
    known_as: str | None = None
    closed_load_id: int | None = None
    closed_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.status is SetAsideStatus.OPEN

    def reopened(self) -> SetAside:
        """Return it as a new row for the list, since a closing stays on record."""
        closing = ("status", "closed_from", "closed_by", "reason")
        kept = (name for name in SetAside.__struct_fields__ if name not in closing)
        return SetAside(**{name: getattr(self, name) for name in kept})

    def closing(
        self,
        status: SetAsideStatus,
        *,
        on: date | None = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> Closing:
        """Without a day, it is as if the row had never been set aside."""
        return Closing(self.set_aside_id, status, on or self.available_on, by, reason)


# One step in keeping the list: a row is added to it, or one on it is closed.
SetAsideChange = SetAside | Closing
