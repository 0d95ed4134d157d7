"""How filings line up in time: each one's earlier rows, and income over a year."""

from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.income import IN_DOUBT
from ews.domain.items import ESTIMATED_UNIT
from ews.sector.bank_rows import bank_numbers
from ews.sector.calendar import month_numbers

Column = NDArray[Any]

NO_ROW = -1
# Wider than any span of months, so that stepping back never lands in another bank's rows.
BANK_STRIDE = 1 << 20
FEWEST_FOR_VOLATILITY = 3


class Timeline:
    """Finds earlier rows by position, once, so that every formula is array arithmetic."""

    def __init__(self, filings: pd.DataFrame) -> None:
        self._filings = filings
        month = month_numbers(filings["period"])
        self._keys = pd.factorize(filings["bank_id"])[0] * BANK_STRIDE + month
        self._order = np.argsort(self._keys, kind="stable")
        self._keys_in_order = self._keys[self._order]
        self._rows_ago: dict[int, Column] = {}
        self._months_into_year = (month - self._stated("fiscal_year_end_month", 12)) % 12 + 1
        self.income_months = self._stated("income_months", self._months_into_year)
        self.income_in_doubt = self._mark("income_months") == IN_DOUBT
        self.income_is_inferred = self._mark("income_is_inferred") == 1
        self.has_estimated_units = ESTIMATED_UNIT in filings
        self._revised_after = self._mark("income_revised_after")

    def rows_ago(self, months: int) -> Column:
        """The position of the same bank's filing that many months before, else NO_ROW."""
        if months not in self._rows_ago:
            self._rows_ago[months] = self._find(self._keys - months)
        return self._rows_ago[months]

    @cached_property
    def previous_rows(self) -> Column:
        """The position of the same bank's filing before, however long before, else NO_ROW."""
        previous = np.full(len(self._keys), NO_ROW)
        same_bank = np.diff(self._keys_in_order) < BANK_STRIDE // 2
        previous[self._order[1:][same_bank]] = self._order[:-1][same_bank]
        return previous

    def in_one_unit(self, rows: Column) -> Column:
        """Drop each filing's other row where a change of unit by an unknown rate lies between."""
        if not self.has_estimated_units:
            return rows
        units = np.nan_to_num(self._mark(ESTIMATED_UNIT))
        return np.where(units[rows] == units, rows, NO_ROW)

    def ago(self, values: Column, months: int, *, is_money: bool = False) -> Column:
        rows = self.rows_ago(months)
        return take(values, self.in_one_unit(rows) if is_money else rows)

    def lowest(self, values: Column, months: int, *, is_money: bool = False) -> Column:
        """The least value in the bank's earlier filings of that many months."""
        nothing = np.full(len(self._keys), np.nan)
        return reduce(np.fmin, self._earlier(values, months, is_money), nothing)

    def volatility(self, values: Column, months: int, *, is_money: bool = False) -> Column:
        """The standard deviation over those filings, if there are enough of them."""
        count, total, squares = np.zeros((3, len(self._keys)))
        finite = np.where(np.isinf(values), np.nan, values)
        for earlier in self._earlier(finite, months, is_money):
            is_missing = np.isnan(earlier)
            earlier[is_missing] = 0
            count += ~is_missing
            total += earlier
            squares += earlier**2
        count[count < FEWEST_FOR_VOLATILITY] = np.nan
        return np.sqrt((squares - total**2 / count).clip(min=0) / (count - 1))

    def _earlier(self, values: Column, months: int, is_money: bool) -> Iterator[Column]:
        """Yield the values one filing back, then two, and so on for that many months."""
        rows = self.previous_rows
        while (within := (rows != NO_ROW) & (self._keys - self._keys[rows] <= months)).any():
            compared = self.in_one_unit(rows) if is_money else rows
            yield take(values, np.where(within, compared, NO_ROW))
            rows = np.where(within, self.previous_rows[rows], NO_ROW)

    def average(self, values: Column) -> Column:
        """The mean of this balance and the last fiscal year-end's, else this one alone."""
        mean = (values + take(values, self._year_end_rows)) / 2
        return np.where(np.isnan(mean), values, mean)

    def yearly(self, income: Column) -> tuple[Column, Column]:
        """Return trailing twelve months' income, else annualised, and where it was annualised."""
        total = income = self._undoubted(income)
        months = self.income_months
        goes_on = np.ones(len(income), bool)
        for rows, overlap_rows, reached in self._rows_that_fill_a_year:
            longer = total + take(income, rows)
            np.subtract(longer, take(income, overlap_rows), out=longer, where=reached > 12)
            goes_on &= ~np.isnan(longer)
            total = np.where(goes_on, longer, total)
            months = np.where(goes_on, reached.clip(max=12), months)
        return total * (12 / months), (months != 12) & ~np.isnan(income)

    def latest(self, income: Column) -> Column:
        """The income earned since the filing before, at a yearly rate."""
        income = self._undoubted(income)
        rows, months = self._earlier_in_same_span
        own = (income - take(income, rows)) * (12 / months)
        return np.where(np.isnan(own), income * (12 / self.income_months), own)

    def _undoubted(self, income: Column) -> Column:
        in_doubt = self.income_in_doubt
        return np.where(in_doubt, np.nan, income) if in_doubt.any() else income

    def _mark(self, name: str) -> Column:
        if name not in self._filings:
            return np.broadcast_to(np.nan, len(self._filings))
        return self._filings[name].to_numpy(float)

    def _stated(self, item: str, usual: Column | int) -> Column:
        stated = self._mark(item)
        return np.where(stated >= 1, stated, usual).astype(np.int64)

    def _income_rows(self, months_ago: Column | int) -> Column:
        """The filing that long before, unless its months have since proved to be wrong."""
        rows = self.in_one_unit(self._find(self._keys - months_ago))
        return np.where(self._revised_after[rows] <= months_ago, NO_ROW, rows)

    def _find(self, keys: Column) -> Column:
        at = np.searchsorted(self._keys_in_order, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys_in_order[at] == keys, self._order[at], NO_ROW)

    @cached_property
    def _year_end_rows(self) -> Column:
        return self.in_one_unit(self._find(self._keys - self._months_into_year))

    @cached_property
    def _rows_that_fill_a_year(self) -> list[tuple[Column, Column, Column]]:
        """Step by step, the filing that ends where income so far begins, and the months reached.

        Where that reaches past twelve, the filing of a year before holds the part to take off.
        """
        months, year_ago = self.income_months, self._income_rows(12)
        steps = []
        reached = months
        while (is_short := reached < 12).any():
            rows = np.where(is_short, self._income_rows(reached), NO_ROW)
            reached = np.where(rows == NO_ROW, 12, reached + months[rows])
            steps.append(
                (rows, np.where(months[year_ago] == reached - 12, year_ago, NO_ROW), reached)
            )
        return steps

    @cached_property
    def _earlier_in_same_span(self) -> tuple[Column, Column]:
        """The filing before, where its income starts on the same day, and the months since."""
        rows, months = self.in_one_unit(self.previous_rows), self.income_months
        gap = self._keys - self._keys[rows]
        usable = (rows != NO_ROW) & (months[rows] + gap == months)
        usable &= ~(self._revised_after[rows] <= gap)
        return np.where(usable, rows, NO_ROW), np.where(usable, gap, months)


def take(values: Column, rows: Column) -> Column:
    """Pick values by position, with NaN for NO_ROW."""
    if np.ndim(values) == 0:
        return np.where(rows == NO_ROW, np.nan, values)
    picked = values[rows]
    picked[rows == NO_ROW] = np.nan
    return picked


def latest_rows(filings: pd.DataFrame) -> Column:
    """The position of each bank's last filing, where they are in order of period."""
    return np.flatnonzero(~filings["bank_id"].duplicated(keep="last"))


def rows_leading_up_to(filings: pd.DataFrame, rows: Column, months: int) -> Column:
    """The positions of some filings, and of their banks' others in that many months before each."""
    keys = bank_numbers(filings) * BANK_STRIDE + month_numbers(filings["period"])
    starts = np.searchsorted(keys, keys[rows] - months)
    begun, ended = (np.bincount(each, minlength=len(keys) + 1) for each in (starts, rows + 1))
    return np.flatnonzero(np.cumsum(begun - ended))
