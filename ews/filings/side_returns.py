"""Telling a sector's full filings from the thin returns that come between them."""

import pandas as pd

# A period's typical filing is a side return with at most this share of the fullest one's figures.
THINNEST_SHARE = 0.25
# Older periods are not compared, so that a source may come to give fewer figures than it did.
MONTHS_COMPARED = 12
FILINGS_SAMPLED = 50


def without_side_returns(filings: pd.DataFrame) -> pd.DataFrame:
    """Drop the periods that hold only a few figures, such as a monthly return of one item.

    One bank's thin filing in a full period stays, and makes that bank unscorable.
    """
    sample = filings.groupby("period").head(FILINGS_SAMPLED)
    figures = sample.select_dtypes("float").count(axis="columns")
    typical = figures.groupby(sample["period"]).median()
    if typical.empty:
        return filings
    fullest_lately = typical.rolling(f"{31 * MONTHS_COMPARED}D").max()
    thin = typical.index[typical <= THINNEST_SHARE * fullest_lately]
    return filings[~filings["period"].isin(thin)].reset_index(drop=True) if len(thin) else filings
