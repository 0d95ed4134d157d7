"""The `wording` column, which lets a row's English sentences be read in any language.

It lists where in the row each recorded sentence stands, with its message and values.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import convert, to_builtins

from ews.language.recorded import Recorded, Wording

Place = tuple[str | int, ...]


def with_wording(row: Mapping[str, object]) -> dict[str, object]:
    """Add the column to a row, whose sentences may stand anywhere inside its JSON."""
    return {**row, "wording": to_builtins(list(_sentences_in(row, ()))) or None}


def restore_wording(row: dict[str, Any]) -> None:
    """Take the column out of a row that was read, and give each sentence its part."""
    for (*path, last), wording in row.pop("wording") or ():
        if (path[0] if path else last) in row:
            holder = row
            for step in path:
                holder = holder[step]
            holder[last] = Recorded(holder[last], convert(wording, Wording))


def _sentences_in(value: object, place: Place) -> Iterator[tuple[Place, Wording]]:
    if isinstance(value, Recorded):
        yield place, value.wording
    elif isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(inner, Recorded | dict | list | tuple):
                yield from _sentences_in(inner, (*place, key))
