"""How people ask for banks: by id or part of a name, one or several."""

from collections.abc import Iterable

BanksAsked = str | Iterable[str] | None


def texts_of(asked: BanksAsked) -> list[str]:
    """Python's callers may give an id as a number."""
    if isinstance(asked, str) or not isinstance(asked, Iterable):
        return [] if asked in (None, "") else [str(asked)]
    return [text for each in asked for text in texts_of(each)]
