"""The evidence on a basis: how income moves from each filing to the bank's next."""

from dataclasses import dataclass, fields
from typing import Any, Final, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.filings.cells import Floats, Mask
from ews.sector.calendar import Months, month_numbers

# These only grow until income starts again. Profit can do anything, and so proves less.
RUNNING_TOTALS: Final = ["interest_income", "interest_expense", "salaries", "noninterest_expense"]
PROFITS: Final = ["net_income", "pretax_income"]
# Income may come this many times faster or slower than before, beyond what size explains...
USUAL_CHANGE: Final = 1.8
# ...and a running total has stalled if it goes on at under this share of its pace.
STALLED_BELOW: Final = 0.2
# The typical bank is far steadier than any one, so its running totals have narrower bounds.
TYPICAL_CHANGE: Final = 1.5
TYPICAL_STALLED_BELOW: Final = 0.5
# A fall to above this share may be a correction.
FALLEN_BELOW: Final = 0.9
# No one step counts for more against a basis than an eight-fold change does.
WORST_CHANGE: Final = 8
# A step across which assets change this many times over shows nothing.
UPHEAVAL: Final = 3
SIZE_MONTHS: Final = 15
FEWEST_BANKS: Final = 3
# The share of banks that may differ from the sector on either side.
DISSENTERS: Final = 0.4


@dataclass(frozen=True)
class Steps:
    """Each goes from a filing in the month `start` to the next, in the month `end`.

    `growth` is the later income over the earlier. `least` and `most` bound it over a bank's items,
    or over most of a sector's banks. `shrunk` and `grown` bound the change in assets over the year.
    Methods take the months that the earlier and the later filing are supposed to cover.
    """

    bank: NDArray[np.intp]
    start: Months
    end: Months
    least: Floats
    growth: Floats
    most: Floats
    shrunk: Floats
    grown: Floats
    is_profit: Mask
    is_typical: Mask

    def __len__(self) -> int:
        return len(self.end)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(getattr(self, each.name)[chosen] for each in fields(self)))

    def slumps(self, before: Any, after: Any) -> Mask:
        """Mark where income is far less than it should be, as it is after a restart."""
        slowest = np.where(self._adds_on(before, after), STALLED_BELOW, 1 / USUAL_CHANGE)
        is_slow = self._pace(self.most, before, after) < slowest * self.shrunk
        return is_slow | self._stalls_for_all(before, after)

    def falls(self, before: Any, after: Any) -> Mask:
        """Mark where running totals went down or all stalled, which no lack of business does."""
        fell = self._adds_on(before, after) & (self.most < FALLEN_BELOW) & ~self.is_profit
        return fell | self._stalls_for_all(before, after)

    def breaks(self, before: Any, after: Any) -> Mask:
        """Mark the steps that are not as they should be."""
        fastest = np.where(self.is_typical & ~self.is_profit, TYPICAL_CHANGE, USUAL_CHANGE)
        is_fast = self._pace(self.least, before, after) > fastest * self.grown
        return is_fast | self.slumps(before, after)

    def misfit(self, before: Any, after: Any) -> Floats:
        """Return the logarithm of the change of pace that size does not explain, without sign."""
        pace = self._pace(self.growth, before, after)
        unexplained = pace / pace.clip(self.shrunk, self.grown)
        return np.abs(np.log(unexplained.clip(1 / WORST_CHANGE, WORST_CHANGE)))

    def _stalls_for_all(self, before: Any, after: Any) -> Mask:
        is_slow = self._pace(self.most, before, after) < TYPICAL_STALLED_BELOW * self.shrunk
        return is_slow & self._adds_on(before, after) & self.is_typical & ~self.is_profit

    def _adds_on(self, before: Any, after: Any) -> Mask:
        return np.abs(before + (self.end - self.start) - after) < 0.5

    def _pace(self, growth: Floats, before: Any, after: Any) -> Floats:
        """A month's income in this step, as a multiple of a month's in the earlier filing."""
        added = (growth - 1) / (self.end - self.start)
        return before * np.where(self._adds_on(before, after), added, growth / after)


def steps_of_banks(filings: pd.DataFrame, banks: NDArray[np.intp]) -> Steps:
    """Give filings that have income, sorted by bank and period, and their banks' numbers."""
    months = month_numbers(filings["period"])
    totals, profits = (_growth(filings, items) for items in (RUNNING_TOTALS, PROFITS))
    has_totals = filings.filter(RUNNING_TOTALS).gt(0).any(axis="columns").to_numpy()
    is_profit = ~(has_totals[1:] & has_totals[:-1])
    growth = np.sort(np.where(is_profit, profits, totals), axis=0)
    known, at = np.isfinite(growth).sum(axis=0), np.arange(growth.shape[1])
    middle = (growth[(known - 1) // 2, at] + growth[known // 2, at]) / 2

    assets = filings.reindex(columns=["total_assets"]).to_numpy(float).ravel()
    shrunk, grown = _size_bounds(assets, banks, months)
    is_upheaval = (assets[1:] > UPHEAVAL * assets[:-1]) | (UPHEAVAL * assets[1:] < assets[:-1])
    is_step = (np.diff(banks) == 0) & (np.diff(months) < 12) & (known > 0) & ~is_upheaval
    bounds = growth[0], middle, growth[known - 1, at], shrunk[1:], grown[1:]
    is_typical = np.zeros_like(is_profit)
    return Steps(banks[1:], months[:-1], months[1:], *bounds, is_profit, is_typical)[is_step]


def steps_of_sector(of_banks: Steps) -> Steps:
    """Return the typical bank's steps, between the periods that most banks file."""
    steps = pd.DataFrame(vars(of_banks))
    by_profit = steps.groupby(["end", "start"])["is_profit"].transform("mean") > 0.5
    groups = steps[by_profit | ~steps["is_profit"]].groupby(["end", "start"])
    typical = groups[["growth", "shrunk", "grown"]].median()
    typical = typical.assign(
        bank=0,
        is_typical=True,
        least=groups["growth"].quantile(DISSENTERS, "lower"),
        most=groups["growth"].quantile(1 - DISSENTERS, "higher"),
        is_profit=groups["is_profit"].any(),
        banks=groups.size(),
    ).reset_index()
    ends, banks = typical["end"].to_numpy(), typical["banks"].to_numpy()
    ago = ends[:, None] - ends
    fullest = np.where((ago >= 0) & (ago < 12), banks, 0).max(axis=1, initial=0)
    typical = typical[(banks >= FEWEST_BANKS) & (2 * banks > fullest)]
    return Steps(*(typical[each.name].to_numpy() for each in fields(Steps)))


def _growth(filings: pd.DataFrame, items: list[str]) -> Floats:
    """Return a row for each item, with each filing's figure over that of the filing above."""
    figures = filings.reindex(columns=items).to_numpy(float).T
    growth = np.full((len(RUNNING_TOTALS), max(len(filings) - 1, 0)), np.nan)
    earlier, later = figures[:, :-1], figures[:, 1:]
    np.divide(later, earlier, out=growth[: len(items)], where=(earlier > 0) & (later != 0))
    return growth


def _size_bounds(assets: Floats, banks: NDArray[np.intp], months: Months) -> tuple[Floats, Floats]:
    """Return each filing's assets over the largest, and over the smallest, of the past year."""
    largest, smallest = assets.copy(), assets.copy()
    for back in range(1, min(SIZE_MONTHS + 1, len(assets))):
        is_near = (banks[back:] == banks[:-back]) & (months[back:] - months[:-back] <= SIZE_MONTHS)
        if not is_near.any():
            break
        np.fmax(largest[back:], assets[:-back], out=largest[back:], where=is_near)
        np.fmin(smallest[back:], assets[:-back], out=smallest[back:], where=is_near)
    is_known = smallest > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        shrunk, grown = (np.where(is_known, assets / each, 1) for each in (largest, smallest))
    return np.fmin(shrunk, 1), np.fmax(grown, 1)
