"""Reading the calendar from the filings: the current period, frequencies and side returns."""

from datetime import date
from typing import Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.periods import MONTHS_PER_FILING, Calendar
from ews.settings import Settings

Months = NDArray[np.int64]

# Enough periods that banks filing far ahead of the rest cannot pass for the whole sector.
PERIODS_COUNTED: Final = 13
# A bank's frequency is the shortest of this many gaps, so that one missed filing is no habit.
GAPS_COMPARED: Final = 3
# The sector's frequency is that of most banks that filed one of this many latest periods.
PERIODS_POLLED: Final = 4
UNKNOWN: Final = 0

# A period's typical filing is a side return if it has no measure of capital...
CAPITAL: Final = ["total_equity", "tier1_capital", "regulatory_capital", "R1", "R2", "R3"]
# ...and at most this share of the figures in the fullest period of the year before.
THINNEST_SHARE: Final = 0.34
YEAR: Final = "366D"
FILINGS_SAMPLED: Final = 50


def calendar_of(filings: pd.DataFrame, settings: Settings) -> Calendar:
    """Give the whole sector's filings, sorted by bank and period. There must be some."""
    is_last = ~filings["bank_id"].duplicated(keep="last").to_numpy()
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
    return Calendar(current_period(filings), months, settings.filing_due_days, slower)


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
    months, banks = months_of(filings["period"]), pd.factorize(filings["bank_id"])[0]
    gaps, shortest = np.diff(months), np.full(len(months), np.iinfo(np.int64).max)
    for back in range(1, min(GAPS_COMPARED + 1, len(months))):
        is_own = banks[back:] == banks[:-back]
        np.minimum(shortest[back:], gaps[: len(is_own)], out=shortest[back:], where=is_own)
    steps = sorted(MONTHS_PER_FILING.values(), reverse=True)
    return np.select([shortest > 12, *(shortest % step == 0 for step in steps)], [UNKNOWN, *steps])


def months_of(periods: pd.Series) -> Months:
    """Number the periods by month, counting from a January."""
    return periods.to_numpy("datetime64[M]").astype(np.int64)


def side_periods(filings: pd.DataFrame) -> pd.DatetimeIndex:
    """Return the periods that hold only a few figures, such as a monthly return of one item."""
    sample = filings.groupby("period").head(FILINGS_SAMPLED)
    if sample.empty:
        return pd.DatetimeIndex([])
    figures = sample.select_dtypes("float").count(axis="columns").groupby(sample["period"]).median()
    has_capital = sample.filter(CAPITAL).notna().any(axis="columns").groupby(sample["period"]).any()
    is_thin = figures <= THINNEST_SHARE * figures.rolling(YEAR).max()
    return figures.index[is_thin & ~has_capital]
