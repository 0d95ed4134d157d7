"""How people ask for banks, by id or part of a name, and how records are sorted by bank."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Protocol, TypeVar

BanksAsked = str | Iterable[str] | None


class OfBank(Protocol):
    @property
    def bank_id(self) -> str: ...


Row = TypeVar("Row", bound=OfBank)


def texts_of(asked: BanksAsked) -> list[str]:
    """Python's callers may give an id as a number."""
    if isinstance(asked, str) or not isinstance(asked, Iterable):
        return [] if asked in (None, "") else [str(asked)]
    return [text for each in asked for text in texts_of(each)]


def by_bank(rows: Iterable[Row]) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.bank_id].append(row)
    return grouped
