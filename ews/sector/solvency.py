"""Who is insolvent: a bank whose equity is negative, whichever figures show it."""

from typing import Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.formula import parse_formula
from ews.domain.items import IDENTITIES

# Its column beside the indicators. No formula can name it, so it clashes with none.
NEGATIVE_EQUITY: Final = "equity:negative"


def negative_equity(figures: pd.DataFrame) -> NDArray[np.float64]:
    """Return 1 for each row of items or ratios that shows it, 0 if not, NaN if none can tell.

    Equity and R1 state it outright. R4 and R5 have its sign too, but count only where the amount
    is missing: an amendment of it may have left them out of date.
    """

    def column(name: str) -> NDArray[np.float64]:
        return figures[name].to_numpy(float) if name in figures else np.full(len(figures), np.nan)

    equity, gearing = column("total_equity"), column("R5")
    derived = parse_formula(IDENTITIES["total_equity"]).evaluate(column)
    amount = np.where(np.isnan(equity), derived, equity)
    # R5 divides by equity, so its worst case is infinite.
    implied = np.fmin(column("R4"), np.where(np.isinf(gearing), -1, gearing))
    signed = np.fmin(np.where(np.isnan(amount), implied, amount), column("R1"))
    return np.where(np.isnan(signed), np.nan, signed < 0)


def when_last_filed(negative: NDArray[np.float64], banks: pd.Series) -> NDArray[np.float64]:
    """A filing that leaves equity out cannot hide that it was negative the time before."""
    if not np.isnan(negative).any():
        return negative
    return pd.Series(negative, banks.index).groupby(banks).ffill().to_numpy()


def is_insolvent(values: pd.DataFrame) -> NDArray[np.bool_]:
    """Read the answer from indicators that have it beside them."""
    return values[NEGATIVE_EQUITY].to_numpy() == 1
