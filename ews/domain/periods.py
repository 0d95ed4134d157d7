"""Arithmetic on periods. A period is a balance-sheet date: the last day of a month."""

from calendar import monthrange
from datetime import date
from typing import Final

MONTHS_PER_FILING: Final = {"monthly": 1, "quarterly": 3, "half-yearly": 6, "annual": 12}


def month_end(day: date, months_later: int = 0) -> date:
    """Return the last day of the month that lies some months after (or before) a day."""
    year, month_index = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month_index + 1, monthrange(year, month_index + 1)[1])


def months_between(earlier: date, later: date) -> int:
    return (later.year - earlier.year) * 12 + later.month - earlier.month


def period_of(day: date) -> date:
    """Return the period that a date stands for. The 1st of a month means the day before."""
    return month_end(day, -1 if day.day == 1 else 0)
