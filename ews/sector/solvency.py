"""Who is insolvent: a bank whose equity is negative, whichever figures show it."""

from typing import Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.formula import parse_formula
from ews.domain.items import IDENTITIES

# Its column beside the indicators. No formula can name it, so it clashes with none.
NEGATIVE_EQUITY: Final = "equity:negative"
# Each of these has the sign of equity. The last divides by it, so infinity is its worst case.
SOLVENCY_RATIOS: Final = ("R1", "R4", "R5")


def negative_equity(figures: pd.DataFrame) -> NDArray[np.float64]:
    """Return 1 for each row of items or ratios that shows it, 0 if not, NaN if none can tell."""

    def column(name: str) -> NDArray[np.float64]:
        return figures[name].to_numpy(float) if name in figures else np.full(len(figures), np.nan)

    equity = column("total_equity")
    derived = parse_formula(IDENTITIES["total_equity"]).evaluate(column)
    signed = [np.where(np.isnan(equity), derived, equity), *map(column, SOLVENCY_RATIOS)]
    lowest = np.fmin.reduce(signed)
    return np.where(np.isnan(lowest), np.nan, (lowest < 0) | np.isinf(signed[-1]))


def when_last_filed(negative: NDArray[np.float64], banks: pd.Series) -> NDArray[np.float64]:
    """A filing that leaves equity out cannot hide that it was negative the time before."""
    if not np.isnan(negative).any():
        return negative
    return pd.Series(negative, banks.index).groupby(banks).ffill().to_numpy()


def is_insolvent(values: pd.DataFrame) -> NDArray[np.bool_]:
    """Read the answer from indicators that have it beside them."""
    return values[NEGATIVE_EQUITY].to_numpy() == 1
