"""Catching ready ratios that are written in percent where fractions belong."""

from collections.abc import Mapping
from functools import partial
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.indicator import ShownAs
from ews.filings.captions import READY_RATIOS
from ews.filings.cells import Days, Floats, Mask
from ews.filings.reading.triage import Triage
from ews.language.recorded import digits, recorded

Figures = Mapping[str, Floats]

# A typical bank is far below these as a fraction, and above them in percent.
PERCENT_ABOVE: Final = {
    **{key: 2 for key, ratio in READY_RATIOS.items() if ratio.shown_as is ShownAs.PERCENT},
    "R1": 1, "R5": 200, "R6": 0.9, "R7": 3, "R8": 0.15, "R9": 0.2,
    "R11": 0.5, "R12": 0.5, "R13": 0.5, "R14": 1, "lcr": 20, "nsfr": 10,
}  # fmt: skip
FEWEST_FOR_A_PATTERN: Final = 3
AT_MOST_ONE: Final = ("R1", "R6")
# A new bank's can be huge, but only with an equity ratio to match.
CAPITAL_RATIOS: Final = ("R2", "R3", "R4", "cet1_ratio", "leverage_ratio", "tangible_equity_ratio")
MOST_TIMES_EQUITY_RATIO: Final = 20
MOSTLY_EQUITY: Final = 0.5
# No distress makes these huge, as it does those that divide by capital or by income.
STEADY_RATIOS: Final = (
    "R8", "R9", "R11", "R12", "R14", "return_on_average_assets", "allowance_to_loans",
    "past_due_to_loans", "liquid_assets_ratio", "liquidity_ratio", "brokered_share",
    "uninsured_share",
)  # fmt: skip
# From here on, a value is nearer to a hundred times the typical bank's than to that itself.
TIMES_TYPICAL: Final = 10


def check_fractions(
    figures: Figures, periods: Days, has_unit: Mapping[str, Mask], triage: Triage
) -> None:
    """Catch percent in a period's column, in one bank's ratios, or in an impossible one.

    `has_unit` marks the cells whose unit the source declares. One bank's extremes stand there.
    """
    keys = [key for key in PERCENT_ABOVE if key in figures]
    if not keys:
        return
    period = np.unique(periods, return_inverse=True)[1]
    filed = {key: np.abs(figures[key]) > 0 for key in keys}
    high = {key: np.abs(figures[key]) > PERCENT_ABOVE[key] for key in keys}
    whole_row = 3 * sum(high.values()) > 2 * sum(filed.values())
    for key in keys:
        banks = np.bincount(period, filed[key])
        whole_column = (2 * np.bincount(period, high[key]) > banks) & (
            banks >= FEWEST_FOR_A_PATTERN
        )
        suspect = (whole_row & high[key]) | _stands_out(figures, key, periods)
        suspect &= ~has_unit.get(key, np.False_)
        suspect |= whole_column[period] & filed[key]
        if key in AT_MOST_ONE:
            suspect |= figures[key] > 1
        triage.set_aside(suspect, "percent_ratio", partial(_in_percent, figures, key), key)


def _stands_out(figures: Figures, key: str, periods: Days) -> Mask:
    """Judge a capital ratio by the bank's own equity where that is filed, and others by peers."""
    values = figures[key]
    if key not in (*CAPITAL_RATIOS, *STEADY_RATIOS):
        return np.zeros(len(values), bool)
    peers = pd.Series(np.abs(values)).groupby(periods)
    # A loss can be many times the usual profit, but hardly more than all of the assets.
    is_high = (values > PERCENT_ABOVE[key]) | (values < -max(PERCENT_ABOVE[key], 1))
    is_far = np.abs(values) > TIMES_TYPICAL * peers.transform("median").to_numpy()
    if key in STEADY_RATIOS:
        return is_high & is_far
    equity = _equity_ratio(figures, len(values))
    is_belied = np.abs(values) > np.fmax(MOST_TIMES_EQUITY_RATIO * np.abs(equity), 1)
    return np.where(np.isnan(equity), is_high & is_far, is_belied & (equity < MOSTLY_EQUITY))


def _equity_ratio(figures: Figures, rows: int) -> Floats:
    ready, equity, assets = (
        figures.get(key, np.full(rows, np.nan)) for key in ("R1", "total_equity", "total_assets")
    )
    return np.where(np.isnan(ready), equity / np.where(assets > 0, assets, np.nan), ready)


def _in_percent(figures: Figures, key: str, index: int) -> str:
    return recorded(
        "{ratio} is {value}, which looks like percent. Write 12.5% as 0.125 or with its sign, or"
        " set ratios_in_percent in a profile.",
        ratio=key,
        value=digits(f"{figures[key][index]:g}"),
    )
