"""What can still be read of the filings that were set aside, since bad news counts in them too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from typing import Final, NamedTuple

import pandas as pd

from ews.domain.filing_kinds import FilingKind
from ews.domain.items import NO_CAPITAL
from ews.domain.loads import SetAsideRow
from ews.domain.reasons import FilingSetAside
from ews.domain.vocabulary import DATE_AT_FAULT, JUMP
from ews.filings.reading.percent import PERCENT_ABOVE
from ews.filings.reading.validation import NEVER_NEGATIVE, balance_sheet_faults
from ews.language.recorded import wording_of
from ews.sector.bank_rows import among
from ews.sector.calendar import current_period
from ews.sector.merge import KEY, figures_in
from ews.sector.register import branches_in
from ews.sector.sector import Sector, UnusableFiling

BALANCE_SHEET: Final = {"total_assets", "total_liabilities", "total_equity"}
CANNOT_BE_TRUE: Final = ("impossible_value", "wrong_sign")


class Doubtful(NamedTuple):
    """`figures` has a row for each of `filings`: bank_id, period and what it says.

    They are all of one `kind`, or with none of the kinds that their banks are scored on.
    """

    filings: list[UnusableFiling]
    figures: pd.DataFrame
    kind: FilingKind | None = None

    @property
    def for_limits(self) -> pd.DataFrame:
        """Leave out the figures that cannot be true, which would breach a limit by themselves."""
        figures = self.figures.copy()
        amounts = figures.columns.intersection(["total_assets", *NEVER_NEGATIVE])
        figures[amounts] = figures[amounts].where(figures[amounts] >= 0)
        in_percent = [each.reason.cause == "percent_ratio" for each in self.filings]
        for key in figures.columns.intersection(list(PERCENT_ABOVE)):
            is_high = figures[key].abs().to_numpy() > PERCENT_ABOVE[key]
            is_named = [each.column == key for each in self.filings]
            figures.loc[(is_high | is_named) & in_percent, key] /= 100
        at_fault = pd.Series(
            [e.column if e.reason.cause in CANNOT_BE_TRUE else None for e in self.filings]
        )
        for key in figures.columns.intersection(at_fault.dropna().unique()):
            figures.loc[at_fault == key, key] = None
        return figures


def unusable_filings(
    rows: Sequence[SetAsideRow],
    filings: pd.DataFrame,
    names: Mapping[str, str],
    present_ids: Mapping[str, str],
    as_of: date,
) -> list[UnusableFiling]:
    """Return the set-aside rows that are some bank's filing.

    One whose date is at fault stands for the period that was current when it came, or for that
    very day if it is not of the main return.
    """

    @cache
    def current_on(day: date) -> date | None:
        known = filings["period"][filings["available_on"] <= pd.Timestamp(day)]
        return current_period(known.to_frame()) if len(known) else None

    found = []
    for row in rows:
        period = row.period
        if not (is_dated := row.cause not in DATE_AT_FAULT):
            period = current_on(row.available_on) if row.kind.is_main else row.available_on
        if row.bank_id and period and period <= as_of:
            bank_id = present_ids.get(row.bank_id, row.bank_id)
            reason = FilingSetAside(period, row.cause, wording_of(row.message))
            figures = {key: float(value) for key, value in (row.figures or {}).items()}
            read = (figures, row.file_column, is_dated, row.kind)
            found.append(UnusableFiling(bank_id, names[bank_id], reason, *read))
    return found


def with_unusable(sector: Sector, unusable: Sequence[UnusableFiling]) -> Sector:
    """Tell the filings that their banks would have been scored on from the rest."""
    scored = set(sector.filings["bank_id"].unique()) if unusable else set()

    def is_to_score(filing: UnusableFiling) -> bool:
        if filing.bank_id in scored:
            return filing.kind == sector.kind_scored(filing.bank_id)
        return filing.kind.is_main and filing.bank_id not in sector.groups

    branches = branches_in(sector.register)
    unusable = [
        replace(e, figures={**e.figures, NO_CAPITAL: 1})
        if e.figures and e.bank_id in branches
        else e
        for e in unusable
    ]
    return replace(
        sector,
        unusable=[each for each in unusable if is_to_score(each)],
        other_unusable=[each for each in unusable if not is_to_score(each)],
    )


def doubtful_by_kind(sector: Sector, live: pd.Index, since: date) -> list[Doubtful]:
    """Return what can be read of the live banks' filings of each kind."""
    by_kind: dict[FilingKind | None, list[UnusableFiling]] = {None: list(sector.unusable)}
    for each in sector.other_unusable:
        by_kind.setdefault(each.kind, []).append(each)
    found = []
    for kind, unusable in by_kind.items():
        if of_live := [e for e in unusable if e.bank_id in live and e.reason.period >= since]:
            found.append(doubtful_filings(of_live, sector.filings_of(kind))._replace(kind=kind))
    return [each for each in found if each.filings]


def doubtful_filings(unusable: Sequence[UnusableFiling], usable: pd.DataFrame) -> Doubtful:
    """Keep those that can be read. One that amends a `usable` filing has its other figures too."""
    kept, rows = list(filter(_is_legible, unusable)), []
    theirs = usable[among(usable["bank_id"], {each.bank_id for each in kept})]
    filed = dict(zip(theirs[KEY].itertuples(index=False), figures_in(theirs), strict=True))
    for each in kept:
        period = pd.Timestamp(each.reason.period)
        amended = {} if each.reason.cause == JUMP else filed.get((each.bank_id, period), {})
        rows.append({**amended, **each.figures, "bank_id": each.bank_id, "period": period})
    figures = pd.DataFrame(rows, columns=None if rows else KEY)
    return Doubtful(kept, figures.astype({"bank_id": "str", "period": usable["period"].dtype}))


def _is_legible(filing: UnusableFiling) -> bool:
    """Cells may have slipped into the wrong columns, unless the balance sheet still adds up."""
    if filing.reason.cause == "misaligned_row":
        return filing.figures.keys() >= BALANCE_SHEET and not balance_sheet_faults([filing.figures])
    return bool(filing.figures)
