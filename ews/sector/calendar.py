"""The filing calendar: which period the sector has reached, and who is behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta

from ews.domain.periods import month_end, months_between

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
    # The months between filings of the banks that file less often than the sector.
    slower: Mapping[str, int] = field(default_factory=dict)

    def periods_behind(self, bank_id: str, filed: date) -> int:
        return max(0, months_between(filed, self.period) // self._months_of(bank_id))

    def missing_period(self, bank_id: str, filed: date) -> date | None:
        """Return the first period that most banks have filed and this one has not."""
        is_behind = self.periods_behind(bank_id, filed)
        return month_end(filed, self._months_of(bank_id)) if is_behind else None

    def due_on(self, period: date) -> date:
        return period + timedelta(self.due_days)

    def _months_of(self, bank_id: str) -> int:
        return self.slower.get(bank_id, self.months_per_filing)

    def staleness(self, as_of: date, lag_days: int) -> str | None:
        """Return one warning if the whole sector's next filings are long in coming."""
        missing = month_end(self.period, self.months_per_filing)
        expected = missing + timedelta(max(lag_days, self.due_days))
        if as_of <= expected + STALE_GRACE:
            return None
        return (
            f"The data is stale: most banks' latest filing is of {self.period}, and that of"
            f" {missing} was expected by {expected}."
        )
