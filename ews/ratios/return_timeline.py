"""How the filings of another return line up in time, among its banks' main ones."""

from typing import Final

import numpy as np
import pandas as pd

from ews.ratios.timeline import BANK_STRIDE, NO_ROW, Column, Timeline

# Of weekly dates, one is always this near to any day.
DAYS_OFF: Final = 3


class ReturnTimeline(Timeline):
    """A month may hold many filings, so "months ago" is the nearest to that day of its month.

    Each filing looks back on its own return. One of the other return, which `is_own` marks,
    makes do with a main filing where it finds none. Give them sorted by bank and period.
    """

    def __init__(self, filings: pd.DataFrame, is_own: Column) -> None:
        super().__init__(filings)
        periods, self._is_own = filings["period"], is_own
        self._day_of_month = np.where(periods.dt.is_month_end, 31, periods.dt.day)
        self._bank_keys = pd.factorize(filings["bank_id"])[0] * BANK_STRIDE
        self._day_keys = self._bank_keys + periods.to_numpy("datetime64[D]").astype(np.int64)

    def _find(self, keys: Column) -> Column:
        months = (keys - self._bank_keys).astype("datetime64[M]")
        first, after = (
            each.astype("datetime64[D]").astype(np.int64)
            for each in (months, months + np.timedelta64(1, "M"))
        )
        days = self._bank_keys + np.minimum(first + self._day_of_month, after) - 1
        own = np.where(self._is_own, self._nearest(days, self._is_own), NO_ROW)
        return np.where(own == NO_ROW, self._nearest(days, ~self._is_own), own)

    def _nearest(self, days: Column, is_eligible: Column) -> Column:
        if not len(rows := np.flatnonzero(is_eligible)):
            return np.full(len(days), NO_ROW)
        dated = pd.Index(self._day_keys[rows])
        at = dated.get_indexer(days, method="nearest", tolerance=DAYS_OFF)
        return np.where(at < 0, NO_ROW, rows[at])
