"""Reading the calendar from the filings: the current period, frequencies and thin periods."""

from datetime import date
from typing import Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.filing_kinds import CAPITAL_MEASURES
from ews.domain.periods import MONTHS_PER_FILING, Calendar, Pace
from ews.filings.cells import Mask
from ews.sector.bank_rows import among, are_last, bank_numbers
from ews.sector.solvency import negative_equity
from ews.settings import Settings

Months = NDArray[np.int64]

# Enough periods that banks filing far ahead of the rest cannot pass for the whole sector.
PERIODS_COUNTED: Final = 13
# A bank's frequency is the shortest of this many gaps, so that one missed filing is no habit.
GAPS_COMPARED: Final = 3
# The sector's frequency is that of most banks that filed one of this many latest periods.
PERIODS_POLLED: Final = 4
UNKNOWN: Final = 0
# So many banks that file faster than the sector show by themselves which period is due.
FEWEST_TO_SET_A_PACE: Final = 8

# A period's typical filing is thin if it has no measure of capital...
# ...and at most this share of the figures in the last period that had one, or in the
# fullest of the year before.
THINNEST_SHARE: Final = 0.34
YEAR: Final = "366D"
FILINGS_SAMPLED: Final = 50


def calendar_of(filings: pd.DataFrame, settings: Settings) -> Calendar:
    """Give the whole sector's filings, sorted by bank and period. There must be some."""
    is_last = are_last(filings)
    latest = filings.loc[is_last, ["bank_id", "period"]]
    own = frequencies(filings)[is_last]
    recent = filings["period"].drop_duplicates().nlargest(PERIODS_POLLED)
    polled = own[(own != UNKNOWN) & latest["period"].isin(recent).to_numpy()]
    if settings.frequency:
        months = MONTHS_PER_FILING[settings.frequency]
    elif len(polled):
        months = int(np.bincount(polled).argmax())
    else:
        months = 1 if (recent.dt.month % 3).any() else 3
    is_slower = own > months
    slower = dict(zip(latest["bank_id"][is_slower], own[is_slower].tolist(), strict=True))
    # Where the frequency is stated, any further filing is the bank's own choice.
    is_faster = (own < months) & (own != UNKNOWN) & (not settings.frequency)
    faster = _paces(filings, pd.Series(own[is_faster], latest["bank_id"][is_faster]))
    return Calendar(current_period(filings), months, settings.filing_due_days, slower, faster)


def _paces(filings: pd.DataFrame, months: pd.Series) -> dict[str, Pace]:
    """`months` is by bank. One short gap, as after a new year-end, is no habit."""
    if months.empty:
        return {}
    theirs = filings.loc[among(filings["bank_id"], months.index), ["bank_id", "period"]]
    banks = theirs["bank_id"]
    gaps = pd.Series(month_numbers(theirs["period"]), theirs.index).groupby(banks).diff()
    is_short = (gaps == banks.map(months)).groupby(banks).tail(GAPS_COMPARED)
    months = months[is_short.groupby(banks).sum()[months.index] > 1]
    paces: dict[str, Pace] = {}
    for step, alike in months.groupby(months):
        filed = theirs[among(banks, alike.index)]
        period = current_period(filed)
        is_enough = filed["period"].eq(pd.Timestamp(period)).sum() >= FEWEST_TO_SET_A_PACE
        paces |= dict.fromkeys(alike.index, Pace(int(step), period if is_enough else None))
    return paces


def current_period(filings: pd.DataFrame) -> date:
    """Return the latest period that most banks have filed. A few early filers do not move it."""
    banks = filings["period"].value_counts().sort_index().tail(PERIODS_COUNTED)
    current = banks.index[0]
    for period, count in banks.items():
        if count > banks[current] / 2:
            current = period
    return current.date()


def frequencies(filings: pd.DataFrame) -> Months:
    """Return the months between a bank's filings, as they stood at each, else UNKNOWN.

    A gap of over a year is an absence, and says nothing of how often a bank files.
    """
    months, banks = month_numbers(filings["period"]), bank_numbers(filings)
    gaps, shortest = np.diff(months), np.full(len(months), np.iinfo(np.int64).max)
    for back in range(1, min(GAPS_COMPARED + 1, len(months))):
        is_own = banks[back:] == banks[:-back]
        np.minimum(shortest[back:], gaps[: len(is_own)], out=shortest[back:], where=is_own)
    steps = sorted(MONTHS_PER_FILING.values(), reverse=True)
    of_gap = [next(step for step in steps if gap % step == 0) for gap in range(13)]
    return np.array([*of_gap, UNKNOWN]).take(shortest, mode="clip")


def are_yearly(filings: pd.DataFrame) -> Mask:
    """Mark the filings of banks that file once a year, in periods that mostly such banks file."""
    own = pd.Series(frequencies(filings), filings.index).replace(UNKNOWN, np.nan)
    # A bank's first filing is of the kind that its next one shows.
    own = own.groupby(filings["bank_id"]).bfill(limit=1)
    is_yearly = own.eq(12).where(own.notna()).astype(float)
    in_yearly_period = is_yearly.groupby(filings["period"]).transform("mean") > 0.5
    return (in_yearly_period & is_yearly.ne(0)).to_numpy()


def split_thin_periods(filings: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the filings to score, and the rest. However thin, one that shows insolvency counts."""
    is_thin = filings["period"].isin(thin_periods(filings)) | _are_thin_for_their_bank(filings)
    if not is_thin.any():
        return filings, filings.iloc[:0]
    is_thin &= negative_equity(filings) != 1
    return filings[~is_thin].reset_index(drop=True), filings[is_thin]


def _are_thin_for_their_bank(filings: pd.DataFrame) -> pd.Series:
    """Mark those with no balance sheet and few figures, beside their bank's last that had one."""
    has_sheet = filings.filter(["total_assets", *CAPITAL_MEASURES]).notna().any(axis="columns")
    theirs = filings[among(filings["bank_id"], filings["bank_id"][~has_sheet])]
    figures = theirs.select_dtypes("float").count(axis="columns")
    usual = figures.where(has_sheet).groupby(theirs["bank_id"]).ffill()
    return (figures <= THINNEST_SHARE * usual).reindex(filings.index, fill_value=False)


def month_numbers(periods: pd.Series) -> Months:
    """Number the periods by month, counting from a January."""
    positions, distinct = pd.factorize(periods, use_na_sentinel=False)
    return distinct.to_numpy("datetime64[M]").astype(np.int64)[positions]


def thin_periods(filings: pd.DataFrame) -> pd.DatetimeIndex:
    """Return the periods that hold only a few figures, such as a monthly return of one item."""
    sample = filings.groupby("period").head(FILINGS_SAMPLED)
    if sample.empty:
        return pd.DatetimeIndex([])
    figures = sample.select_dtypes("float").count(axis="columns").groupby(sample["period"]).median()
    has_capital = (
        sample.filter(CAPITAL_MEASURES).notna().any(axis="columns").groupby(sample["period"]).any()
    )
    usual = np.fmax(figures.where(has_capital).ffill(), figures.rolling(YEAR).max())
    is_thin = figures <= THINNEST_SHARE * usual
    return figures.index[is_thin & ~has_capital]
