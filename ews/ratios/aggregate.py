"""Adding a sector up: its amounts, its ratios and its concentration, whole or by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.aggregates import (
    FOR_THE_SECTOR,
    HERFINDAHL_SCALE,
    LARGEST_BANKS,
    TOTALS,
    YEARLY_INCOME,
    Aggregate,
    Counting,
    Figure,
    Grouping,
    SectorFigures,
)
from ews.domain.built_in import PREDICTORS
from ews.domain.formula import parse_formula
from ews.domain.indicator import Indicator
from ews.domain.items import ESTIMATED_UNIT, SHOCK_INPUTS
from ews.domain.periods import TREND_PERIODS, month_end
from ews.ratios.catalogue import indicator_catalogue
from ews.ratios.compute import Ledger
from ews.ratios.grouping import groups_of
from ews.ratios.summed import Summed, summed_formulas
from ews.ratios.timeline import Column, Timeline
from ews.sector.calendar import calendar_of, current_period, month_numbers
from ews.sector.counted import IS_CONSOLIDATED, held_by_parent, on_one_basis
from ews.sector.population import live_until
from ews.sector.sector import Sector
from ews.sector.solvency import has_no_capital
from ews.settings import Settings

# Growth and a year's income need the filings of so many months before.
MONTHS_NEEDED: Final = 12


def recent_figures(
    sector: Sector, settings: Settings, period: date, history_from: date, by: Grouping | None = None
) -> SectorFigures:
    """Add up every bank that filed for a period, and the whole sector for the last few before."""
    sector = sector.between(history_from, None)
    first = month_end(history_from, MONTHS_NEEDED)
    earlier = [day for day in _full_periods(sector) if first <= day < period]
    periods = [*earlier[-TREND_PERIODS:], period]
    return _Adding(sector, settings).figures(period, periods, [], by, [period])


def figures_over_time(sector: Sector, settings: Settings, by: Grouping | None) -> SectorFigures:
    periods = sorted(sector.filings["period"].drop_duplicates().dt.date)
    period = current_period(sector.filings)
    partial = sorted(set(periods) - {*_full_periods(sector), period})
    return _Adding(sector, settings).figures(period, periods, partial, by, periods)


def _full_periods(sector: Sector) -> list[date]:
    """Return those that most banks filed, where some file early or more often than the rest."""
    banks = sector.filings["period"].value_counts().sort_index()
    return list(banks.index[banks > banks.rolling("367D").max() / 2].date)


@dataclass(frozen=True)
class _Cells:
    """Some filings by their `rows` in the ledger, and the `cell` that each is added up in.

    They are in order of cell.
    """

    rows: Column
    cell: Column
    assets: Column

    def total(self, values: Column, has: Column) -> Column:
        return np.add.reduceat(np.where(has, values, 0.0), self._starts)

    def count(self, has: Column) -> Column:
        return np.add.reduceat(has, self._starts, dtype=int)

    def median(self, values: Column) -> Column:
        known = (each[~np.isnan(each)] for each in np.split(values, self._starts[1:]))
        return np.array([np.median(each) if len(each) else np.nan for each in known])

    def coverage(self, has: Column) -> Column:
        return self.total(self._weights, has) / np.add.reduceat(self._weights, self._starts)

    @cached_property
    def banks(self) -> Column:
        return np.bincount(self.cell)

    @cached_property
    def assets_held(self) -> Column:
        """NaN where most banks file no assets."""
        has = self.assets > 0
        return np.where(2 * self.count(has) > self.banks, self.total(self.assets, has), np.nan)

    def concentration(self) -> tuple[Column, Column]:
        """Return the Herfindahl index of assets, and the share of the largest banks."""
        shares = np.nan_to_num(self.assets) / self.assets_held[self.cell]
        is_large = pd.Series(shares).groupby(self.cell).rank("first", False) <= LARGEST_BANKS
        return (
            HERFINDAHL_SCALE * np.bincount(self.cell, shares**2),
            np.minimum(np.bincount(self.cell, shares * is_large), 1),
        )

    @cached_property
    def _starts(self) -> Column:
        return self.banks.cumsum() - self.banks

    @cached_property
    def _weights(self) -> Column:
        return np.where(np.isnan(self.assets_held)[self.cell], 1, np.nan_to_num(self.assets))


class _Adding:
    def __init__(self, sector: Sector, settings: Settings) -> None:
        self.filings = filings = on_one_basis(sector)
        self.sector, self.settings = replace(sector, filings=filings), settings
        self.in_parent = held_by_parent(filings, sector)
        catalogue = _catalogue(settings, filings)
        for_models = {each.key for each in PREDICTORS} - settings.indicators.keys()
        self.indicators = {key: each for key, each in catalogue.items() if key not in for_models}
        self.summed = summed_formulas(catalogue)
        # No growth or year's income may span a bank's change of basis.
        series = 2 * pd.factorize(filings["bank_id"])[0] + filings[IS_CONSOLIDATED]
        timeline = Timeline(filings.assign(bank_id=series))
        self.ledger = Ledger(filings, catalogue, sector.stand_ins, sector.own_income, timeline)

    def figures(
        self,
        period: date,
        periods: Sequence[date],
        partial: list[date],
        by: Grouping | None,
        grouped: Sequence[date],
    ) -> SectorFigures:
        whole = self._aggregates(periods)
        return SectorFigures(
            period=period,
            indicators=list(self.indicators.values()),
            whole=whole,
            counting=self._counting(next(each for each in whole if each.period == period)),
            by=by,
            groups=self._aggregates(grouped, by) if by else [],
            partial_periods=partial,
        )

    def _aggregates(self, periods: Sequence[date], by: Grouping | None = None) -> list[Aggregate]:
        rows = self._counted(periods)
        names = pd.DataFrame({"period": self.filings["period"].to_numpy()[rows], "group": ""})
        if by:
            names["group"] = groups_of(self.sector, rows, by, self.settings)
        grouped = names.groupby(["period", "group"])
        cell = grouped.ngroup().to_numpy()
        rows = rows[cell.argsort(kind="stable")]
        cells = _Cells(rows, np.sort(cell), self.ledger.column("total_assets")[rows])
        keys = grouped.size().index
        figures: list[dict[str, Figure]] = [{} for _ in keys]
        for key, found in (*self._amounts(cells), *self._ratios(cells)):
            for of_cell, figure in zip(figures, found, strict=True):
                if not np.isnan(figure.value):
                    of_cell[key] = figure
        held = pd.Series(cells.assets_held, keys)
        shares = held / held.groupby("period").transform("sum")
        return [
            Aggregate(period.date(), group or None, int(banks), of_cell, *map(_known, sizes))
            for (period, group), banks, of_cell, *sizes in zip(
                keys, cells.banks, figures, shares, *cells.concentration(), strict=True
            )
        ]

    def _counting(self, whole: Aggregate) -> Counting:
        period, filings, ledger = whole.period, self.filings, self.ledger
        rows = self._counted([period])
        is_then = (filings["period"] == pd.Timestamp(period)).to_numpy()
        absent = self._absent(period)
        formulas = (
            parse_formula(each.formula)
            for key, each in self.indicators.items()
            if key in whole.figures
        )
        named = {*TOTALS, *(name for each in formulas for name in each.names)}
        return Counting(
            on_consolidated=int(filings[IS_CONSOLIDATED].iloc[rows].sum()),
            in_parent=int((is_then & self.in_parent).sum()),
            branches=int(has_no_capital(filings)[rows].sum()),
            absent=len(absent),
            absent_assets=float(np.nansum(self._amount("total_assets")[absent])) or None,
            stand_ins=[
                item
                for item in self.sector.stand_ins
                if item in named
                and (np.isnan(ledger.credible(item)) & ~np.isnan(ledger.column(item)))[rows].any()
            ],
        )

    def _counted(self, periods: Sequence[date]) -> Column:
        is_wanted = self.filings["period"].isin(pd.to_datetime(list(periods)))
        return np.flatnonzero(is_wanted & ~self.in_parent)

    def _absent(self, period: date) -> Column:
        """Return the row of the last filing of each live bank that has none for a period."""
        month = np.datetime64(period, "M").astype(np.int64)
        ends = live_until(self.sector, calendar_of(self.filings, self.settings), self.settings)
        is_earlier = month_numbers(self.filings["period"]) < month
        return np.flatnonzero(is_earlier & (month < ends) & ~self.in_parent)

    def _amount(self, key: str) -> Column:
        """One that was converted at an estimated rate may weigh in a ratio, but is not shown."""
        values = self.ledger.column("net_income" if key == YEARLY_INCOME else key)
        if key == "net_income":
            values = np.where(np.isnan(values), np.nan, self.ledger.credible(key))
        return np.where(np.nan_to_num(self.ledger.filed(ESTIMATED_UNIT)) == 0, values, np.nan)

    def _amounts(self, cells: _Cells) -> Iterator[tuple[str, Iterator[Figure]]]:
        for key in TOTALS:
            values = self._amount(key)[cells.rows]
            has = np.isfinite(values)
            is_known = cells.count(has) > 0
            if key == "net_income":
                # Income that covers different months cannot be added up as it was filed.
                months = np.where(has, self.ledger.timeline.income_months[cells.rows], np.nan)
                is_known &= pd.Series(months).groupby(cells.cell).nunique().to_numpy() == 1
            totals = np.where(is_known, cells.total(values, has), np.nan)
            columns = (totals, cells.count(has), cells.coverage(has))
            yield key, map(Figure, *(each.tolist() for each in columns))

    def _ratios(self, cells: _Cells) -> Iterator[tuple[str, Iterator[Figure]]]:
        for key, indicator in self.indicators.items():
            own = self.ledger.column(key)[cells.rows]
            has, values = ~np.isnan(own), cells.median(own)
            medians, is_median = values, np.ones(len(values), bool)
            if key in self.summed:
                has_all, of_sums = self._of_sums(self.summed[key], indicator, cells)
                is_median = cells.count(has_all) == 0
                has = np.where(is_median[cells.cell], has, has_all)
                values = np.where(is_median, medians, of_sums)
            columns = (each.tolist() for each in (values, cells.count(has), cells.coverage(has)))
            yield key, map(Figure, *columns, map(_known, medians), is_median.tolist())

    def _of_sums(self, summed: Summed, of: Indicator, cells: _Cells) -> tuple[Column, Column]:
        """Mark the filings that have all of a ratio's amounts, and return it for each cell."""
        amounts = {key: self.ledger.evaluate(e)[cells.rows] for key, e in summed.amounts.items()}
        has_all = np.isfinite(list(amounts.values())).all(axis=0)
        has_all &= ~self.ledger.not_applicable([of.key])[cells.rows]
        sums = {key: cells.total(values, has_all) for key, values in amounts.items()}
        return has_all, summed.of(sums, of.worst_case)


def _catalogue(settings: Settings, filings: pd.DataFrame) -> dict[str, Indicator]:
    catalogue = indicator_catalogue(settings.indicators, filings)
    no_items = SHOCK_INPUTS & catalogue.keys()
    return catalogue | {
        key: each
        for key, each in FOR_THE_SECTOR.items()
        if key not in catalogue and no_items.isdisjoint(parse_formula(each.formula).names)
    }


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
