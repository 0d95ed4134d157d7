"""What a bank's latest filing leaves out, and the earlier filing that speaks in its place."""

from collections.abc import Iterable
from functools import cached_property
from typing import Final

import numpy as np

from ews.domain.formula import Formula, parse_formula
from ews.ratios.compute import Ledger
from ews.ratios.timeline import NO_ROW, Column, take
from ews.sector.calendar import month_numbers

# A filing this old still overrules a later one that gives only some of a formula's figures.
MONTHS_CARRIED: Final = 12


class Gaps:
    """Looks back from some rows of a ledger. Inner arrays have a line for each step back."""

    def __init__(self, ledger: Ledger, rows: Column) -> None:
        self._ledger, self.rows = ledger, rows
        self._costs: dict[str, Column] = {}
        self._left_out_of: dict[str, Column] = {}

    def fullest_rows(self, formula: Formula) -> Column:
        """Return the bank's latest filing of the past year that gives the most of its figures.

        If none of those gives a value, it is the latest that does, for as long as figures are
        left out. A zero denominator is no reason to go back so far.
        """
        return np.take_along_axis(self._steps, self._cost(formula).argmin(axis=0)[None], axis=0)[0]

    def whole_rows(self, formula: Formula) -> Column:
        """Return all the filings that give as much of it as their bank's fullest."""
        return self._steps[self._are_whole(formula)]

    def recent_rows(self, formula: Formula, days: int, count: int) -> Column:
        """Return each bank's last few of those, and any within some days of the very last."""
        is_whole, periods = self._are_whole(formula), self._ledger.filings["period"].to_numpy()
        age = periods[self.fullest_rows(formula)] - periods[self._steps]
        is_recent = (is_whole.cumsum(axis=0) <= count) | (age < np.timedelta64(days, "D"))
        return self._steps[is_whole & is_recent]

    def are_new(self, names: Iterable[str]) -> Column:
        """Mark the rows that leave out a figure of the past year, unless they did a year ago too.

        So a figure that is filed only once a year is no gap, and one that has gone is for a year.
        """
        new = np.zeros(len(self.rows), bool)
        for left_out in map(self._left_out_by, names):
            is_fuller = (left_out < left_out[0]) & (self._months_back <= MONTHS_CARRIED)
            is_habit = ~is_fuller & (self._months_back == 12)
            new |= is_fuller.any(axis=0) & ~is_habit.any(axis=0)
        return new

    def _are_whole(self, formula: Formula) -> Column:
        cost = self._cost(formula)
        return np.isfinite(cost) & (cost == cost.min(axis=0))

    def _cost(self, formula: Formula) -> Column:
        """Rate each filing as the one to speak for a formula. Less is better."""
        if (text := str(formula)) not in self._costs:
            left_out = self._left_out(formula.names)
            values = self._ledger.evaluate(formula)
            is_recent = self._months_back <= MONTHS_CARRIED
            cost = np.where(is_recent, left_out, left_out.max(initial=0) + np.float32(1))
            cost[self._is_blank(values) | ~(is_recent | (left_out[0] > 0))] = np.inf
            self._costs[text] = cost
        return self._costs[text]

    def _left_out(self, names: Iterable[str]) -> Column:
        return sum(map(self._left_out_by, names), np.zeros(self._steps.shape, np.int16))

    def _left_out_by(self, name: str) -> Column:
        """Count the figures behind a name that a filing lacks and another of its bank's gives."""
        if name not in self._left_out_of:
            self._left_out_of[name] = self._count_left_out(name)
        return self._left_out_of[name]

    def _count_left_out(self, name: str) -> Column:
        ledger = self._ledger
        is_blank = self._is_blank(ledger.column(name))
        if not (indicator := ledger.indicators.get(name)):
            return (is_blank & ~is_blank.all(axis=0)).astype(np.int16)
        is_ready = ~self._is_blank(ledger.filed(name))
        parts = self._left_out(set(parse_formula(indicator.formula).names) - {name})
        return np.where(is_ready, 0, parts + (is_blank & is_ready.any(axis=0)))

    def _is_blank(self, values: Column) -> Column:
        # NO_ROW picks the place that is added at the end.
        return np.append(np.isnan(values), True)[self._steps]

    def _back(self, values: Column) -> Column:
        return take(values, self._steps)

    @cached_property
    def _steps(self) -> Column:
        steps, previous = [self.rows], self._ledger.timeline.previous_rows
        while (
            (step := np.where(steps[-1] == NO_ROW, NO_ROW, previous[steps[-1]])) != NO_ROW
        ).any():
            steps.append(step)
        return np.array(steps)

    @cached_property
    def _months_back(self) -> Column:
        months = self._back(month_numbers(self._ledger.filings["period"]).astype(float))
        return months[0] - months
