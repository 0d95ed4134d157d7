"""The filing calendar: which period the sector has reached, and who is behind it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from ews.periods import month_end, months_between

# A feed counts as stale only this long after its next filings should have come.
STALE_GRACE = timedelta(days=30)


def current_period(banks_per_period: Mapping[date, int]) -> date:
    """Return the latest period that most banks have filed. A few early filers do not move it."""
    current, *later = sorted(banks_per_period)
    for period in later:
        if banks_per_period[period] > banks_per_period[current] / 2:
            current = period
    return current


@dataclass(frozen=True)
class Calendar:
    period: date
    months_per_filing: int
    due_days: int

    def periods_behind(self, filed: date) -> int:
        return max(0, months_between(filed, self.period) // self.months_per_filing)

    def next_after(self, filed: date) -> date:
        return month_end(filed, self.months_per_filing)

    def due_on(self, period: date) -> date:
        return period + timedelta(self.due_days)

    def is_overdue(self, filed: date, as_of: date) -> bool:
        """A filing is overdue once it is due and most banks have filed that period."""
        return self.periods_behind(filed) > 0 and as_of > self.due_on(self.next_after(filed))

    def staleness(self, as_of: date, lag_days: int) -> str | None:
        """Return one warning if the whole sector's next filings are long in coming."""
        missing = self.next_after(self.period)
        expected = missing + timedelta(max(lag_days, self.due_days))
        if as_of <= expected + STALE_GRACE:
            return None
        return (
            f"The data is stale: most banks' latest filing is of {self.period}, and that of"
            f" {missing} was expected by {expected}."
        )
