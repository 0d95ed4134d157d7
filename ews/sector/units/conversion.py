"""Putting every filing into the unit in which the sector files now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import log10
from typing import Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.items import ESTIMATED_UNIT, ITEMS, SURE_AMOUNTS, ItemKind
from ews.domain.trouble import UnitChanged, UnitContradicted
from ews.filings.cells import Floats
from ews.sector.bank_rows import are_last, bank_numbers
from ews.sector.calendar import Months, month_numbers
from ews.sector.factors import UNIT_FREE
from ews.sector.merge import figure_columns
from ews.sector.units import of_bank
from ews.sector.units.of_sector import (
    LEAST_RISE,
    Moves,
    SectorUnits,
    Step,
    as_declared,
    sector_units,
)
from ews.settings import Settings
from ews.settings.units import UnitChangeSettings

# For each filing, the two parts of a `Step`.
Steps = Floats

# The first of these that most filings have measures a bank's size.
SIZES: Final = (
    "total_assets",
    "total_liabilities",
    "total_deposits",
    "gross_loans",
    "total_equity",
)
BALANCES: Final = [
    key for key, item in ITEMS.items() if item.kind is ItemKind.BALANCE and key in SURE_AMOUNTS
]
# Steps that differ by less than this are the same but for rounding.
DECIMALS: Final = 9
# A size that is thirty-fold from that of every other bank is suspect.
UNLIKE_ANY_BANK: Final = log10(30)
# Where nothing else tells, a figure that is usually above this is an amount.
GREATEST_RATIO: Final = 100


def in_one_unit(
    filings: pd.DataFrame, settings: Settings
) -> tuple[pd.DataFrame, list[UnitChanged | UnitContradicted]]:
    """Convert filings, sorted by bank and period, and return the changes that need a person.

    Where a factor could only be estimated, the column ESTIMATED_UNIT tells the filings on one
    side of it from those on the other. It is 0 in those that no estimate has touched.
    """
    counts = {key: filings[key].count() for key in SIZES if key in filings}
    size = next((key for key, count in counts.items() if 2 * count > max(counts.values())), None)
    if size is None:
        return filings, []
    history = _UnitHistory(filings, size, settings.unit_changes)
    if not (history.sector.steps.any() or history.own_steps.any()):
        return filings, []
    shifts = history.shifts()
    powers, amounts = shifts.sum(axis=1), {*SURE_AMOUNTS, *settings.income.items}
    factors = 10**powers
    converted = {
        key: filings[key] * factors
        for key in figure_columns(filings)
        if key in amounts or (key not in UNIT_FREE and history.moves_with(key, powers))
    }
    if shifts[:, 1].any():
        converted[ESTIMATED_UNIT] = shifts[:, 1]
    return filings.assign(**converted), [*history.contradicted(), *history.undeclared()]


@dataclass(frozen=True)
class _UnitHistory:
    """Arrays about moves have an entry for each filing with a size that follows another."""

    filings: pd.DataFrame
    size_item: str
    declared: Sequence[UnitChangeSettings]

    @cached_property
    def sector(self) -> SectorUnits:
        return sector_units(self._moves, self._months, self._declared_for(None))

    @cached_property
    def own_steps(self) -> Steps:
        """For each filing, how its bank's unit moved beyond the sector's."""
        (earlier, later), (move, since, to) = self._pairs, self._moves
        units, powers = self._sector_units, self._sector_units.sum(axis=1)
        gaps, step = self._months[to] - self._months[since], powers[to] - powers[since]
        beyond = move - self.sector.monthly_growth[to] * gaps
        own_moves = np.full(len(self.filings), np.nan)
        own_moves[later] = beyond - step
        # A bank may be early or late for the sector's change.
        stays = (np.abs(step) >= LEAST_RISE) & (np.abs(beyond) < np.abs(beyond - step))
        own = np.zeros((len(self.filings), len(Step())))
        own[later[stays]] = units[since[stays]] - units[to[stays]]
        beyond -= np.where(stays, 0, step)
        of_sector = [Step(*each) for each in self.sector.steps if abs(sum(each)) >= LEAST_RISE]
        for pair in np.flatnonzero(np.abs(beyond) >= LEAST_RISE):
            if found := of_bank.nearest_step(beyond[pair], of_sector):
                sheets = self._sheets(earlier[pair], later[pair], move[pair] - beyond[pair])
                own[later[pair]] += found if of_bank.is_change_of_unit(found, sheets) else 0
        for row, given in self._declared_rows.items():
            own[row] = as_declared(given, given if np.isnan(own_moves[row]) else own_moves[row])
        return own

    def shifts(self) -> Steps:
        """Return the step that takes each filing to the sector's latest unit."""
        offsets = np.zeros_like(self.own_steps)
        for bank in np.unique(self._banks[self.own_steps.any(axis=1)]):
            rows = np.arange(*np.searchsorted(self._banks, [bank, bank + 1]))
            own = self.own_steps[rows].cumsum(axis=0).round(DECIMALS)
            offsets[rows] = own - own[self._in_the_sector_s_unit(rows, own)]
        units = self._sector_units
        shifts: Steps = (units[-1] - units[self._periods] - offsets).round(DECIMALS)
        return shifts

    def moves_with(self, key: str, shifts: Floats) -> bool:
        """Tell whether a figure of the supervisor's own is an amount, by whether it moved too."""
        logs = _logs(self.filings[key].abs().to_numpy(float))
        earlier, later = self._pairs_in(logs)
        step = shifts[earlier] - shifts[later]
        if not step.any():
            return bool(self.filings[key].abs().median() > GREATEST_RATIO)
        return bool(np.median((logs[later] - logs[earlier])[step != 0] / step[step != 0]) > 0.5)

    def undeclared(self) -> Iterator[UnitChanged]:
        banks: defaultdict[tuple[int, Step], list[str]] = defaultdict(list)
        for row in np.flatnonzero(self.own_steps.any(axis=1)):
            if row not in self._declared_rows:
                change = self._periods[row], Step(*self.own_steps[row])
                banks[change].append(self.filings["bank_id"].iat[row])
        for period in np.flatnonzero(self.sector.steps.any(axis=1)).tolist():
            if period not in self._declared_for(None):
                yield self._as_trouble(period, Step(*self.sector.steps[period]), [])
        for (period, step), bank_ids in sorted(banks.items()):
            yield self._as_trouble(period, step, bank_ids)

    def contradicted(self) -> Iterator[UnitContradicted]:
        for period, given in self._declared_for(None).items():
            if Step(*self.sector.steps[period]).estimated:
                yield UnitContradicted(self._days[period], 10**-given)
        for row, given in sorted(self._declared_rows.items()):
            if Step(*self.own_steps[row]).estimated:
                bank_id = self.filings["bank_id"].iat[row]
                yield UnitContradicted(self._days[self._periods[row]], 10**-given, (bank_id,))

    def _as_trouble(self, period: int, step: Step, bank_ids: list[str]) -> UnitChanged:
        old_per_new = float(10 ** -sum(step))
        return UnitChanged(self._days[period], old_per_new, not step.estimated, tuple(bank_ids))

    def _in_the_sector_s_unit(self, rows: NDArray[np.intp], offsets: Steps) -> int:
        """Return 0 for a bank's first filing, or the position of its first in another unit.

        The first is trusted if the second bears it out and its size is one that a bank might have.
        Otherwise the size that is more like other banks' decides.
        """
        changed = int(offsets.any(axis=1).argmax())
        is_other = ~np.isnan(self._sizes)
        is_other[rows] = False
        old, new = (
            self._sizes[is_other & (self._periods == self._periods[row])] - self._sizes[row]
            for row in rows[[0, changed]]
        )
        if not (len(old) and len(new)) or (changed > 1 and np.abs(old).min() < UNLIKE_ANY_BANK):
            return 0
        return changed if abs(np.median(new)) < abs(np.median(old)) else 0

    def _sheets(self, earlier: int, later: int, common_move: float) -> of_bank.BalanceSheets:
        last = self._last_rows
        since, to = self._periods[[earlier, later]]
        leavers = last[(self._periods[last] >= since) & (self._periods[last] < to)]
        rows = [later, earlier, *leavers]
        after, before, *others = np.array([each[rows] for each in self._balances.values()]).T
        of_leavers = np.nan_to_num(np.reshape(others, (len(leavers), len(after))))
        is_shell = of_bank.is_shell(dict(zip(self._balances, after, strict=True)))
        scale = 10**common_move
        return of_bank.BalanceSheets(before * scale, after, of_leavers * scale, is_shell)

    def _declared_for(self, bank_id: str | None) -> dict[int, float]:
        steps: defaultdict[int, float] = defaultdict(float)
        for each in self.declared:
            period = sum(day < each.since for day in self._days)
            if each.bank == bank_id and 0 < period < len(self._days):
                steps[period] -= log10(each.old_per_new)
        return steps

    @cached_property
    def _declared_rows(self) -> dict[int, float]:
        """The step of each filing that is its bank's first since a change that a person gave."""
        found = {}
        for bank_id in {each.bank for each in self.declared if each.bank}:
            rows = np.flatnonzero(self.filings["bank_id"] == bank_id)
            for period, step in self._declared_for(bank_id).items():
                if 0 < (at := np.searchsorted(self._periods[rows], period)) < len(rows):
                    found[rows[at]] = step
        return found

    @cached_property
    def _sector_units(self) -> Steps:
        return self.sector.steps.cumsum(axis=0)

    @cached_property
    def _balances(self) -> dict[str, Floats]:
        keys = (key for key in (self.size_item, *BALANCES) if key in self.filings)
        return {key: self.filings[key].to_numpy(float) for key in keys}

    @cached_property
    def _sizes(self) -> Floats:
        return _logs(self._balances[self.size_item])

    @cached_property
    def _banks(self) -> NDArray[np.intp]:
        return bank_numbers(self.filings)

    @cached_property
    def _last_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(are_last(self.filings))

    @cached_property
    def _pairs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self._pairs_in(self._sizes)

    def _pairs_in(self, values: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the rows of each two values of a bank that follow one another."""
        rows = np.flatnonzero(~np.isnan(values))
        follows = np.diff(self._banks[rows]) == 0
        return rows[:-1][follows], rows[1:][follows]

    @cached_property
    def _moves(self) -> Moves:
        earlier, later = self._pairs
        sizes, periods = self._sizes, self._periods
        return Moves(sizes[later] - sizes[earlier], periods[earlier], periods[later])

    @cached_property
    def _calendar(self) -> tuple[NDArray[np.intp], pd.DatetimeIndex]:
        positions, periods = pd.factorize(self.filings["period"], sort=True)
        return positions, periods

    @property
    def _periods(self) -> NDArray[np.intp]:
        return self._calendar[0]

    @cached_property
    def _days(self) -> list[date]:
        return list(self._calendar[1].date)

    @cached_property
    def _months(self) -> Months:
        return month_numbers(self._calendar[1].to_series())


def _logs(values: Floats) -> Floats:
    return np.log10(np.where(values > 0, values, np.nan))
