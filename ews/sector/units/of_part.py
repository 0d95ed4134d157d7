"""Finding a part of one filing that is in another unit than the rest, as income in millions."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.items import PARTS_IN_DOUBT
from ews.filings.cells import Floats, Mask
from ews.sector.jumps import UNIT_STEP
from ews.sector.merge import INCOME

# A part is ordinary within this many times its usual share, and absurd beyond the second.
ORDINARY, ABSURD = 30, 250
# An item moves with its part, and a base stays where it was, within this many times.
IN_STEP: Final = 3
# An item under this share of its part's largest is too jumpy to tell anything.
LEAST_SHARE: Final = 0.1


class Part(NamedTuple):
    """Items from one table of a return, and the share of `base` that the largest usually is.

    leeway: how many times a move may be off a thousand-fold one, and still pass for it.
    mainstay: the item that no working bank has next to nothing of, nor vastly much.
    may_be_nil: it can be next to nothing by chance, so only a rise is doubted.
    """

    items: Sequence[str]
    base: str
    usual_share: float
    leeway: float
    mainstay: str | None = None
    may_be_nil: bool = False


_CAPITAL_ITEMS: Final = ["tier1_capital", "cet1_capital", "regulatory_capital"]
# A part's place here is its bit in the column PARTS_IN_DOUBT.
PARTS: Final = (
    # This leeway allows for a month's income that is taken for a year's.
    Part(INCOME, "total_assets", 0.04, 15, "interest_income"),
    Part(["pretax_income", "net_income"], "total_assets", 0.01, 4, may_be_nil=True),
    Part(["risk_weighted_assets"], "total_assets", 0.25, 4, "risk_weighted_assets"),
    Part(["leverage_assets"], "total_assets", 1, 4, "leverage_assets"),
    # These can really be lost or sold, so only a close match shows a fall to be a unit's.
    Part(_CAPITAL_ITEMS, "total_equity", 1, 1.3),
    Part(["gross_loans", "nonperforming_loans", "loan_loss_allowance"], "total_assets", 0.5, 1.3),
    Part(["total_deposits", "demand_deposits", "core_deposits"], "total_assets", 0.5, 1.3),
)


def with_parts_in_doubt(filings: pd.DataFrame) -> pd.DataFrame:
    """Give filings sorted by bank and period. If any has such a part, add PARTS_IN_DOUBT."""
    marks = np.zeros(len(filings))
    for bit, part in enumerate(PARTS):
        if part.base in filings and filings.columns.isin(part.items).any():
            marks[_rows_in_other_unit(part, filings)] += 1 << bit
    return filings.assign(**{PARTS_IN_DOUBT: marks}) if marks.any() else filings


def is_in_other_unit(item: str, filings: pd.DataFrame) -> Mask:
    """Mark the filings that give an item in a part that is in doubt."""
    bits = sum(1 << bit for bit, part in enumerate(PARTS) if item in part.items)
    if not bits or PARTS_IN_DOUBT not in filings or item not in filings:
        return np.zeros(len(filings), bool)
    marks = np.nan_to_num(filings[PARTS_IN_DOUBT].to_numpy(float)).astype(int)
    return ((marks & bits) > 0) & filings[item].notna().to_numpy()


def _rows_in_other_unit(part: Part, filings: pd.DataFrame) -> NDArray[np.intp]:
    """Hold each odd part against its bank's last ordinary one, or else against what is usual.

    A loss or negative capital has no level, so bad news alone is never doubted.
    """
    items = [key for key in part.items if key in filings]
    base = filings[part.base].where(filings[part.base] > 0).to_numpy(float)
    usual = base * part.usual_share
    if items[0] in INCOME:
        usual = usual * filings["period"].dt.month.to_numpy() / 12
    levels = np.array([filings[key].to_numpy(float) / usual for key in items])
    level = np.fmax.reduce(levels)
    is_ordinary = _is_within(level, ORDINARY)
    odd = np.flatnonzero(~is_ordinary & (level > 0))
    last = np.maximum.accumulate(np.where(is_ordinary, np.arange(len(level)), 0))[odd]
    banks = filings["bank_id"]
    has_last = is_ordinary[last] & (banks.iloc[last].to_numpy() == banks.iloc[odd].to_numpy())

    mainstay = levels[items.index(part.mainstay), odd] if part.mainstay in items else np.nan
    is_high = level[odd] > 1
    is_absurd = np.where(is_high, mainstay > ABSURD, (level[odd] < 1 / ABSURD) & (mainstay > 0))
    has_jumped = _is_within(base[odd] / base[last], min(part.leeway, IN_STEP))
    has_jumped &= _moved_a_thousandfold(levels[:, last], levels[:, odd], part.leeway)
    if part.mainstay or part.may_be_nil:
        has_jumped &= is_high | (mainstay > 0)
    return odd[np.where(has_last, has_jumped, is_absurd)]


def _moved_a_thousandfold(before: Floats, after: Floats, leeway: float) -> Mask:
    """Give a row for each item. Most of the larger ones must have moved as the largest did."""
    largest = np.fmax.reduce(before)
    with np.errstate(all="ignore"):
        move = np.fmax.reduce(after) / largest
        steps = np.round(np.log(move) / np.log(UNIT_STEP))
        counts = (np.abs(before) >= LEAST_SHARE * largest) & ~np.isnan(after)
        agrees = counts & _is_within(np.abs(after / before / move), IN_STEP)
        is_near = (steps != 0) & _is_within(move / UNIT_STEP**steps, leeway)
    return is_near & (2 * agrees.sum(axis=0) > counts.sum(axis=0))


def _is_within(ratio: Floats, times: float) -> Mask:
    return (ratio >= 1 / times) & (ratio <= times)
