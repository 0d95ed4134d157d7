"""A filing's figures as an analyst checks them against the file: whole, and in their own unit."""

from ews.domain.items import ITEMS
from ews.language import current_language, tr
from ews.output import words

MOST_DECIMALS = 6


def label(key: str) -> str:
    """A ready ratio or a supervisor's own figure goes by its key."""
    return tr(ITEMS[key].label) if key in ITEMS else key


def figure(value: float | str | None) -> str:
    if isinstance(value, str):
        return value
    exact = (n for n in range(MOST_DECIMALS) if value is None or round(value, n) == value)
    return words.number(value, next(exact, 2 if abs(value or 0) >= 1000 else MOST_DECIMALS))


def unit(amount_unit: int) -> str:
    size = words.number(amount_unit)
    if currency := current_language().currency:
        return tr("Amounts are in units of {size} {currency}.", size=size, currency=currency)
    return tr("Amounts are in units of {size}.", size=size)
