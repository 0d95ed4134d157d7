"""From filed items to indicators."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.built_in import BUILT_IN
from ews.domain.formula import Formula, parse_formula
from ews.domain.indicator import Indicator
from ews.domain.items import IDENTITIES, SHOCK_INPUTS, SHOCK_TO, SHOCKED
from ews.filings.reading.validation import cannot_be_true
from ews.ratios.timeline import Column, Timeline
from ews.sector.merge import INCOME
from ews.sector.solvency import equity_shown, has_no_capital, negative_equity
from ews.sector.units.of_part import is_in_other_unit

CAPITAL: Final = {
    *("total_equity", "tier1_capital", "cet1_capital", "regulatory_capital"),
    *("R1", "R2", "R3", "R4", "leverage_ratio", "cet1_ratio", "tangible_equity_ratio"),
}
CAPITAL_ADJUSTMENTS: Final = {"intangible_assets", "loan_loss_allowance", "minority_interest"}
# A ready ratio may differ from what its items give by this share, as definitions do.
MATERIAL_GAP: Final = 0.1

Indicators = Mapping[str, Indicator] | Iterable[Indicator]


class Ledger:
    """Gives each name in a formula its column: an indicator, an item or another filed figure."""

    def __init__(
        self,
        filings: pd.DataFrame,
        indicators: Indicators,
        stand_ins: Mapping[str, str] | None = None,
        own_income: Iterable[str] = (),
        timeline: Timeline | None = None,
    ) -> None:
        listed = indicators.values() if isinstance(indicators, Mapping) else indicators
        self.filings = filings
        self.indicators = {indicator.key: indicator for indicator in listed}
        self.stand_ins = {**(stand_ins or {}), **IDENTITIES}
        self._given_timeline = timeline
        # For each income item that was read, the rows where a part of a year stood for the whole.
        self.annualised: dict[str, Column] = {}
        # For each ready ratio, the rows where its own items gave a far riskier value.
        self.overruled: dict[str, Column] = {}
        self._income = {name.lower() for name in (*INCOME, *own_income)}
        self._definitions = BUILT_IN | self.indicators
        self._columns: dict[str, Column] = {}
        self._impossible: dict[str, Column] = {}
        self._figures = {str(name).lower(): name for name in filings.select_dtypes("number")}
        self._is_branch = has_no_capital(filings)
        self._has_branches = bool(self._is_branch.any())
        self._nothing = np.full(len(filings), np.nan)

    @cached_property
    def timeline(self) -> Timeline:
        return self._given_timeline or Timeline(self.filings)

    def frame(self) -> pd.DataFrame:
        """Return a column for each indicator. NaN is missing, and infinity is the worst case."""
        values = np.empty((len(self.indicators), len(self.filings)))
        for row, key in zip(values, self.indicators, strict=True):
            row[:] = self.column(key)
            # Holding each column once halves the memory that a long history needs.
            self._columns[key] = row
        return pd.DataFrame(values.T, self.filings.index, list(self.indicators), copy=False)

    def evaluate(self, formula: Formula) -> Column:
        values = np.broadcast_to(formula.evaluate(self.column, self), len(self.filings))
        # Or else `optional` and `total` would count withheld income as none.
        withheld = self.withholds(formula.names)
        return np.where(withheld, np.nan, values) if withheld.any() else values

    def withholds(self, names: Iterable[str]) -> Column:
        """Mark the rows that have one of these as income, on a basis that is in doubt."""
        withheld, in_doubt = np.zeros(len(self.filings), bool), self.timeline.income_in_doubt
        for name in filter(self.is_income, names) if in_doubt.any() else ():
            withheld |= in_doubt & ~np.isnan(self._filled(name))
        return withheld

    def impossible(self, item: str) -> Column:
        """Mark the rows whose figure cannot be true, and so counts as missing."""
        if item in SHOCK_INPUTS and item in self.indicators:
            return np.zeros(len(self.filings), bool)
        if item not in self._impossible:
            wrong = self.filed(SHOCKED) != 1
            if wrong.any():
                wrong &= cannot_be_true(item, self.filed) | is_in_other_unit(item, self.filings)
            self._impossible[item] = wrong
        return self._impossible[item]

    def credible(self, item: str) -> Column:
        """The item as filed, less the figures that cannot be true."""
        return self._without_impossible(item, self.filed(item))

    def column(self, name: str) -> Column:
        if name not in self._columns:
            # An indicator that names itself reads the figure filed under that name.
            self._columns[name] = self._yearly(name) if self.is_income(name) else self._filled(name)
            if name in self._definitions:
                self._columns[name] = self._indicator(self._definitions[name])
            if self._has_branches and self.needs_capital([name]):
                self._columns[name] = np.where(self._is_branch, np.nan, self._columns[name])
        return self._columns[name]

    def not_applicable(self, names: Iterable[str]) -> Column:
        """Mark the rows of branches, if any of these rests on capital."""
        return self._is_branch & (self._has_branches and self.needs_capital(names))

    def needs_capital(self, names: Iterable[str]) -> bool:
        def parts(name: str) -> set[str]:
            indicator = self._definitions.get(name)
            return set(parse_formula(indicator.formula).names) - {name} if indicator else set()

        return any(name in CAPITAL or self.needs_capital(parts(name)) for name in names)

    def filed(self, name: str) -> Column:
        if not self.has(name):
            return self._nothing
        return self.filings[self._figures[name.lower()]].to_numpy(float)

    def has(self, name: str) -> bool:
        return name.lower() in self._figures

    def is_income(self, name: str) -> bool:
        return name.lower() in self._income

    def ago(self, values: Column, months: int, of: Formula) -> Column:
        return self.timeline.ago(values, months, is_money=self.is_money(of))

    def lowest(self, values: Column, months: int, of: Formula) -> Column:
        return self.timeline.lowest(values, months, is_money=self.is_money(of))

    def volatility(self, values: Column, months: int, of: Formula) -> Column:
        return self.timeline.volatility(values, months, is_money=self.is_money(of))

    def is_money(self, formula: Formula, within: tuple[str, ...] = ()) -> bool:
        def is_amount(name: str) -> bool:
            if name not in self._definitions or name in within:
                return name not in BUILT_IN
            return self.is_money(parse_formula(self._definitions[name].formula), (*within, name))

        return self.timeline.has_estimated_units and formula.is_money(is_amount)

    def sector_mean(self, values: Column, of: Formula) -> Column:
        if (given := sector_mean_column(of)) in self.filings:
            return self.filings[given].to_numpy(float)
        finite = pd.Series(np.where(np.isinf(values), np.nan, values), self.filings.index)
        return finite.groupby(self.filings["period"].to_numpy()).transform("mean").to_numpy()

    def average(self, values: Column) -> Column:
        return self.timeline.average(values)

    def latest(self, name: str) -> Column:
        if not self.is_income(name):
            return self.column(name)
        return self._with_shock(name, self.timeline.latest(self._filled(name)))

    def negative_equity(self) -> Column:
        """1 where it shows, 0 where not, else NaN. R1 may be by a workspace's own formula."""
        by_r1 = negative_equity(pd.DataFrame({"R1": self.column("R1")}))
        return np.fmax(self._filed_negative_equity, by_r1)

    @cached_property
    def _filed_negative_equity(self) -> Column:
        return negative_equity(self.filings)

    def divides_by_negative_capital(self, formula: Formula) -> Column:
        negative = np.zeros(len(self.filings), bool)
        for denominator in formula.denominators:
            names = set(denominator.names)
            if names & CAPITAL:
                negative |= self.evaluate(denominator) < 0
                # An average or an allowance can keep a denominator positive after equity is gone.
                if names <= CAPITAL | CAPITAL_ADJUSTMENTS:
                    negative |= self._filed_negative_equity == 1
        return negative

    def _indicator(self, indicator: Indicator) -> Column:
        formula = parse_formula(indicator.formula)
        for name in formula.names:
            # Done first, so that a chain of indicators does not nest one formula within another.
            self.column(name)
        values = self.evaluate(formula)
        if self.has(indicator.key) and indicator.key not in formula.names:
            values = self._ready_or_computed(indicator, formula, values)
        worst = self.divides_by_negative_capital(formula) | np.isinf(values)
        if worst.any():
            values = np.where(worst & ~np.isnan(values), indicator.worst_case, values)
        return values

    def _ready_or_computed(
        self, indicator: Indicator, formula: Formula, computed: Column
    ) -> Column:
        """A ready ratio stands unless filed balances belie it, as they may after an amendment."""
        ready = self.filed(indicator.key)
        if formula.reads_one_filing and not any(map(self.is_income, formula.names)):
            excess = indicator.riskier.sign * (formula.evaluate(self.credible) - ready)
            self.overruled[indicator.key] = excess > MATERIAL_GAP * np.abs(ready)
            ready = np.where(self.overruled[indicator.key], np.nan, ready)
        return _or_else(ready, computed)

    def _yearly(self, item: str) -> Column:
        values, annualised = self.timeline.yearly(self._filled(item))
        if item in self.stand_ins and self.has(item):
            # A filed figure is never added to an earlier year's stand-in.
            filed, filed_annualised = self.timeline.yearly(self.credible(item))
            annualised = np.where(np.isnan(filed), annualised, filed_annualised)
            values = _or_else(filed, values)
        self.annualised[item] = annualised
        return self._with_shock(item, values)

    def _with_shock(self, item: str, yearly: Column) -> Column:
        """A scenario's loss is a year's, so it is not multiplied as a quarter's income is."""
        column = SHOCK_TO + item
        return yearly + np.nan_to_num(self.filed(column)) if self.has(column) else yearly

    def _filled(self, item: str, filling: tuple[str, ...] = ()) -> Column:
        """The item as filed, with its identity or stand-in in the gaps."""
        filed = equity_shown(self.filed) if item == "total_equity" else self.filed(item)
        filed = self._without_impossible(item, filed)
        if item not in self.stand_ins or item in filling or not np.isnan(filed).any():
            return filed
        formula = parse_formula(self.stand_ins[item])
        stand_in = formula.evaluate(lambda name: self._filled(name, (*filling, item)))
        return _or_else(filed, stand_in)

    def _without_impossible(self, item: str, values: Column) -> Column:
        impossible = self.impossible(item)
        return np.where(impossible, np.nan, values) if impossible.any() else values


def sector_mean_column(of: Formula) -> str:
    """Name the column that gives a sector's mean to filings that are not the sector's own."""
    return f"sector_mean:{of}"


def _or_else(values: Column, fallback: Column) -> Column:
    return np.where(np.isnan(values), fallback, values)
