"""Telling a sector's full filings from the thin returns that come between them."""

import pandas as pd

from ews.domain.periods import MONTHS_PER_FILING

# A period's typical filing is a side return if it has no measure of capital...
CAPITAL = ["total_equity", "tier1_capital", "regulatory_capital", "R1", "R2", "R3"]
# ...and at most this share of the figures in the fullest period of the year before.
THINNEST_SHARE = 0.34
YEAR = "366D"
FILINGS_SAMPLED = 50
PERIODS_COMPARED = 4


def side_periods(filings: pd.DataFrame) -> pd.Index:
    """Return the periods that hold only a few figures, such as a monthly return of one item."""
    sample = filings.groupby("period").head(FILINGS_SAMPLED)
    if sample.empty:
        return pd.DatetimeIndex([])
    figures = sample.select_dtypes("float").count(axis="columns").groupby(sample["period"]).median()
    has_capital = sample.filter(CAPITAL).notna().any(axis="columns").groupby(sample["period"]).any()
    is_thin = figures <= THINNEST_SHARE * figures.rolling(YEAR).max()
    return figures.index[is_thin & ~has_capital]


def months_between_periods(filings: pd.DataFrame) -> int:
    """Return the frequency that the latest periods show."""
    periods = filings["period"].drop_duplicates().nlargest(PERIODS_COMPARED)
    gaps = (periods.dt.year * 12 + periods.dt.month).diff().abs()
    shortest = gaps.min() if len(periods) > 1 else MONTHS_PER_FILING["quarterly"]
    return max(step for step in MONTHS_PER_FILING.values() if step <= shortest)
