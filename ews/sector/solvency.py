"""Who is insolvent: a bank whose equity is negative, whichever figures show it."""

from collections.abc import Callable, Mapping
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.formula import parse_formula
from ews.domain.items import (
    IDENTITIES,
    NO_CAPITAL,
    ROUNDING_SHARE_OF_ASSETS,
    UNBALANCED_SHARE_OF_ASSETS,
)
from ews.filings.cells import Floats, Mask

# Its column beside the indicators. No formula can name it, so it clashes with none.
NEGATIVE_EQUITY: Final = "equity:negative"


def equity_shown(filed: Callable[[str], Floats]) -> Floats:
    """Return equity as filed, or as the balance sheet leaves it where that is clearly less.

    Assets of nothing are a slip, and liabilities that equal assets include equity.
    """
    equity, assets = filed("total_equity"), filed("total_assets")
    left = assets - filed("total_liabilities")
    is_less = (equity - left >= UNBALANCED_SHARE_OF_ASSETS * assets) | ((left < 0) & (equity >= 0))
    is_belied = is_less & (assets > 0) & (np.abs(left) > ROUNDING_SHARE_OF_ASSETS * assets)
    derived = parse_formula(IDENTITIES["total_equity"]).evaluate(filed)
    return np.where(np.isnan(equity) | is_belied, derived, equity)


def with_branches_marked(filings: pd.DataFrame, branches: pd.Index) -> pd.DataFrame:
    if branches.empty or not (is_branch := filings["bank_id"].isin(branches)).any():
        return filings
    return filings.assign(**{NO_CAPITAL: is_branch.astype(float)})


def has_no_capital(figures: pd.DataFrame) -> Mask:
    """Mark the rows of branches."""
    if NO_CAPITAL not in figures:
        return np.zeros(len(figures), bool)
    return figures[NO_CAPITAL].to_numpy(float) == 1


def negative_equity(figures: pd.DataFrame) -> Floats:
    """Return 1 for each row of items or ratios that shows it, 0 if not, NaN if none can tell.

    A branch is never insolvent by itself.
    """

    def column(name: str) -> Floats:
        return figures[name].to_numpy(float) if name in figures else np.full(len(figures), np.nan)

    return _negative_equity(column)


def shows_negative_equity(figures: Mapping[str, float]) -> bool:
    """Tell the same of one filing."""
    return bool(_negative_equity(lambda name: np.array([figures.get(name, np.nan)], float))[0] == 1)


def _negative_equity(filed: Callable[[str], Floats]) -> Floats:
    """Equity and R1 state it outright.

    R4 and R5 have its sign too, but count only where the amount is missing: an amendment of it may
    have left them out of date.
    """
    amount, gearing = equity_shown(filed), filed("R5")
    # R5 divides by equity, so its worst case is infinite.
    implied = np.fmin(filed("R4"), np.where(np.isinf(gearing), -1, gearing))
    signed = np.fmin(np.where(np.isnan(amount), implied, amount), filed("R1"))
    return np.where(np.isnan(signed) | (filed(NO_CAPITAL) == 1), np.nan, signed < 0)


def when_last_filed(negative: Floats, banks: pd.Series) -> Floats:
    """A filing that leaves equity out cannot hide that it was negative the time before."""
    if not np.isnan(negative).any():
        return negative
    return pd.Series(negative, banks.index).groupby(banks).ffill().to_numpy()


def is_insolvent(values: pd.DataFrame) -> Mask:
    """Read the answer from indicators that have it beside them."""
    return values[NEGATIVE_EQUITY].to_numpy() == 1
