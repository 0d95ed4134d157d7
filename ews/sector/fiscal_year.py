"""Finding when the fiscal year ends, for filings that do not say."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from statistics import median
from typing import Final, NamedTuple

from ews.domain.periods import months_between

# Their regulators' files are for the calendar year, whichever periods someone loads.
CALENDAR_JURISDICTIONS: Final = ("US", "UA")
# Income for the year to date starts again at half of the full year's, or less.
STARTS_AGAIN_BELOW: Final = 0.6
FEWEST_BANKS: Final = 3
# The same quarter of two years may have been loaded for comparison.
FEWEST_YEARS: Final = 3


class Sampled(NamedTuple):
    """A filing, with an income or cost that only grows in a year, unless it states its basis."""

    bank_id: str
    period: date
    running_total: float | None


def year_end_month(sample: Sequence[Sampled]) -> int:
    """Return the one month after which most banks' running totals start again, else 12."""
    months = [
        month for month, growth in _growth_after(sample).items() if growth < STARTS_AGAIN_BELOW
    ]
    return months[0] if len(months) == 1 else 12


def never_starts_again(sample: Sequence[Sampled]) -> bool:
    """Tell income that goes round a whole year without falling, as the year to date's would."""
    growth = _growth_after(sample)
    quarter_ends = [growth.get(month, 0) for month in (3, 6, 9, 12)]
    return min([*quarter_ends, *growth.values()]) >= STARTS_AGAIN_BELOW


def _growth_after(sample: Sequence[Sampled]) -> dict[int, float]:
    """Return the usual growth from each month to the next filing. Give them by bank and period."""
    growth = defaultdict(list)
    for old, new in pairwise(sample):
        is_next = old.bank_id == new.bank_id and months_between(old.period, new.period) < 12
        if is_next and old.running_total and new.running_total:
            # Across a new year, December explains a fall, whichever filings are missing.
            month = 12 if new.period.year > old.period.year else old.period.month
            growth[month].append(new.running_total / old.running_total)
    return {month: median(each) for month, each in growth.items() if len(each) >= FEWEST_BANKS}
