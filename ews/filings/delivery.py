"""What reading one file takes, and what it gives: good rows and explained failures together."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import pandas as pd

from ews.domain.filing_kinds import INTERIM_RETURN, SOLO_MAIN, FilingKind
from ews.domain.loads import FileKind, Source
from ews.filings.cells import DateOrder, DecimalMark

# What every filing has, and what can be given for a file that does not say.
ROLES_NEEDED = ("bank_id", "period")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a workspace tells the readers. Whatever is None is found from the file."""

    today: date
    profile: str | None = None
    profiles_folder: Path | None = None
    encoding: str | None = None
    jurisdiction: str | None = None
    # For a file that does not say.
    period: date | None = None
    bank: str | None = None
    amount_unit: int = 1000
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    # The returns that are declared to be monthly or slower. In the others a 1st is that very day.
    returns_by_month: tuple[str, ...] = ()
    # The return of a file that names none, and is dated by the day.
    unnamed_return: str = INTERIM_RETURN

    def given(self, role: str) -> str | None:
        """Return what was given for a role of a profile, such as `bank_id`."""
        value = {"bank_id": self.bank, "period": self.period}.get(role)
        return str(value) if value else None


@dataclass(frozen=True)
class Rejection:
    """A row that was set aside. `values` is what would load if an analyst accepted it."""

    cause: str
    message: str
    row: int | None = None
    column: str | None = None
    bank_id: str | None = None
    bank_name: str | None = None
    period: date | None = None
    values: Mapping[str, float] | None = None
    kind: FilingKind = SOLO_MAIN


@dataclass(frozen=True)
class Delivery:
    """The validated content of one file. Every frame has `row`, its line in the file.

    filings: bank_id, period, bank_name, caveat, then a float column per item or other figure;
        one row per bank, period and kind. basis and return_name stand before the figures,
        unless every row is solo and of the main return.
    events: bank_id, bank_name, date, event.
    register: bank_id, valid_from, bank_name, examiner, region, peer_group, systemic, rating,
        type, group, other_ids, other_names (the last two are lists).
    """

    kind: FileKind
    source: Source
    rows: pd.DataFrame
    rejections: list[Rejection] = field(default_factory=list)
    # Rows that the profile leaves out by design, counted by reason.
    left_out: Mapping[str, int] = field(default_factory=dict)
    # Set where bank_id holds some other scheme's id, such as "rssd", that must be mapped first.
    id_scheme: str | None = None
    # Mappings that the file itself supplies, from "scheme:id" to bank_id.
    other_ids: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The figures that the file has a column for, even if every cell of it is blank.
    columns: list[str] = field(default_factory=list)
    # Every date is the 1st of a quarter's last month, and nothing says which period that means.
    is_first_in_doubt: bool = False
