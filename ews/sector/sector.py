"""What was known about a banking sector on one day: the input of all judgement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Self

import pandas as pd

from ews.domain.filing_kinds import CONSOLIDATED_MAIN, SOLO_MAIN, Basis, FilingKind
from ews.domain.periods import LONGEST_HISTORY_MONTHS, month_end
from ews.domain.reasons import FilingSetAside, ProfitRestated
from ews.domain.trouble import UnitChanged, UnitContradicted
from ews.sector.bases import members_of
from ews.sector.merge import KEY
from ews.sector.solvency import shows_negative_equity


@dataclass(frozen=True)
class UnusableFiling:
    """A filing that was set aside, with the figures that could be read and the column at fault.

    Unless it `is_dated`, its period is only the one that was current when it came.
    """

    bank_id: str
    bank_name: str
    reason: FilingSetAside
    figures: Mapping[str, float] = field(default_factory=dict)
    column: str | None = None
    is_dated: bool = True
    kind: FilingKind = SOLO_MAIN

    @property
    def keeps_its_bank_live(self) -> bool:
        """An undated row may be of any age, but an insolvent bank must not go unseen for that."""
        return self.is_dated or shows_negative_equity(self.figures)


@dataclass(frozen=True)
class Restatement:
    """It `is_new` until a run on a later day has seen it."""

    bank_id: str
    reason: ProfitRestated
    is_new: bool
    kind: FilingKind = SOLO_MAIN


@dataclass(frozen=True)
class Sector:
    """Every bank's filings, events and register entry, as they were available on `as_of`.

    filings: those that are scored: one row per bank and period, sorted by both, on a plain range
        index. Columns are
        bank_id, period, bank_name, version, source, available_on and caveat, then one float column
        for each item, ready ratio or other figure that some row has. Dates are datetime64.
        `with_income_months` may add some that describe income.
    events: bank_id, date, event. Twin exits are one, and of those that filings followed only
        failures are left. An on-site rating of 4 or 5 is here as distress.
    register: indexed by bank_id; examiner, region, peer_group, systemic, type and group.
        Unlisted banks are absent.
    stand_ins: for an item that the sources lack, the formula that takes its place.
    own_income: the supervisor's own figures that are income.
    present_ids: for each former id of a bank, the one that it goes by now.
    file_columns: by bank and period, the figures that its files had a column for, where known.
    unit_changes: those that were found. Amounts in `filings` are all in the latest unit.
    other_filings: by kind, those that are only held against limits, laid out as `filings`.
    on_consolidated: the banks whose `filings` are consolidated, as they file no solo ones.
    groups: the filers of consolidated figures that are scored through their members.
    thin_periods: those of the main return that hold only a few figures. They count as interim.
    unusable, other_unusable: what was set aside of `filings`, and of `other_filings`.
    """

    as_of: date
    filings: pd.DataFrame
    events: pd.DataFrame
    register: pd.DataFrame
    jurisdiction: str | None = None
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    own_income: Sequence[str] = ()
    present_ids: Mapping[str, str] = field(default_factory=dict)
    other_filings: Mapping[FilingKind, pd.DataFrame] = field(default_factory=dict)
    on_consolidated: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()
    thin_periods: Sequence[date] = ()
    unusable: Sequence[UnusableFiling] = ()
    other_unusable: Sequence[UnusableFiling] = ()
    restatements: Sequence[Restatement] = ()
    unit_changes: Sequence[UnitChanged | UnitContradicted] = ()
    file_columns: Mapping[tuple[str, date], frozenset[str]] = field(default_factory=dict)

    def filings_of(self, kind: FilingKind | None) -> pd.DataFrame:
        """Return the other filings of a kind, or with none those that are scored."""
        return self.other_filings.get(kind, self.filings[:0]) if kind else self.filings

    def kind_scored(self, bank_id: str) -> FilingKind:
        return CONSOLIDATED_MAIN if bank_id in self.on_consolidated else SOLO_MAIN

    @cached_property
    def consolidating(self) -> frozenset[str]:
        """The banks that file any return consolidated."""
        filed = self.other_filings.items()
        banks = (
            each["bank_id"].unique() for kind, each in filed if kind.basis == Basis.CONSOLIDATED
        )
        return self.on_consolidated.union(*banks)

    @cached_property
    def counted_in_parent(self) -> frozenset[str]:
        """The banks that a total leaves out, as a scored bank's consolidated figures hold them."""
        return frozenset(self.parents.index)

    @cached_property
    def parents(self) -> pd.Series:
        """For each of those, that bank. One that consolidates its own members may have one too."""
        group = self.register.reindex(columns=["group"])["group"].dropna()
        named = group[group.isin(self.on_consolidated) & (group.map(group) != group.index)]
        return members_of(self.register, self.on_consolidated).combine_first(named)

    @property
    def figures_filed(self) -> set[str]:
        return {key for each in (self.filings, *self.other_filings.values()) for key in each}

    @property
    def dated_filings(self) -> pd.DataFrame:
        """What the calendar is read from: the scored filings or, until there are any, the rest."""
        if len(self.filings) or not self.other_filings:
            return self.filings
        filed = pd.concat([each[KEY] for each in self.other_filings.values()])
        months = filed["period"] + pd.Timedelta(days=1) - pd.offsets.MonthEnd()
        return filed.assign(period=months).drop_duplicates().sort_values(KEY, ignore_index=True)

    def other_figures_for(self, period: date) -> set[str]:
        filed = (e[e["period"] == pd.Timestamp(period)] for e in self.other_filings.values())
        return {key for each in filed for key in each.dropna(axis="columns", how="all")}

    def banks_with(self, attribute: str, value: str | bool) -> pd.Index:
        """Return the banks of which the register says so, in whatever case."""
        stated = self.register.reindex(columns=[attribute])[attribute].dropna().astype("str")
        return stated.index[stated.str.casefold() == str(value).strip().casefold()]

    def since(self, period: date) -> Self:
        """Return the sector without what concerns earlier periods."""
        return replace(
            self.between(period, None),
            restatements=[each for each in self.restatements if each.reason.period >= period],
            unit_changes=[each for each in self.unit_changes if each.period > period],
        )

    def at(self, period: date) -> Self:
        """Return the sector as if a past period's filings had come on its last day."""
        return replace(
            self.between(month_end(period, -LONGEST_HISTORY_MONTHS), period),
            as_of=period,
            events=self.events[self.events["date"] < pd.Timestamp(period)],
            other_unusable=[each for each in self.other_unusable if each.reason.period <= period],
            unusable=[each for each in self.unusable if each.reason.period <= period],
            restatements=[each for each in self.restatements if each.reason.loaded_on <= period],
            unit_changes=[each for each in self.unit_changes if each.period <= period],
        )

    def between(self, first: date | None, last: date | None) -> Self:
        """Return the sector with the filings of only some periods, both ends included."""
        first, last = first or date.min, last or date.max

        def within(filings: pd.DataFrame) -> pd.DataFrame:
            is_kept = filings["period"].between(pd.Timestamp(first), pd.Timestamp(last))
            return filings if is_kept.all() else filings[is_kept].reset_index(drop=True)

        others = {kind: within(each) for kind, each in self.other_filings.items()}
        return replace(
            self,
            filings=within(self.filings),
            other_filings={kind: each for kind, each in others.items() if len(each)},
            thin_periods=[each for each in self.thin_periods if first <= each <= last],
        )
