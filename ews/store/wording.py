"""The `wording` column, which lets a row's English sentences be read in any language.

It lists where in the row each recorded sentence stands, with its message and values.
"""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, convert, to_builtins
from msgspec.structs import astuple

from ews.language.recorded import Recorded, Wording

Place = tuple[str | int, ...]


class _Placed(Struct, array_like=True, gc=False):
    """A struct is decoded ten times faster than a bare union, whose plan is made anew each time."""

    place: Place
    wording: Wording


def with_wording(row: dict[str, Any]) -> dict[str, object]:
    """Add the column to a row, whose sentences may stand anywhere inside its JSON."""
    return {**row, "wording": to_builtins(list(_sentences_in(row, ()))) or None}


def restore_wording(row: dict[str, Any]) -> None:
    """Take the column out of a row that was read, and give each sentence its part."""
    for stored in row.pop("wording") or ():
        (*path, last), wording = astuple(convert(stored, _Placed))
        if (path[0] if path else last) in row:
            holder = row
            for step in path:
                holder = holder[step]
            holder[last] = Recorded(holder[last], wording)


def _sentences_in(holder: Any, place: Place) -> Iterator[_Placed]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, Recorded):
            yield _Placed((*place, key), value.wording)
        elif isinstance(value, (dict, list, tuple)):
            yield from _sentences_in(value, (*place, key))
