"""Notes on the columns that are no item, and on the items that found no column."""

from collections.abc import Mapping
from difflib import get_close_matches

from ews.domain.items import ITEMS
from ews.filings.captions import (
    KNOWN_FIGURES,
    quoted,
)
from ews.filings.cells import Floats
from ews.filings.profiles.profile import Profile
from ews.filings.table import Table
from ews.language.recorded import joined, recorded


def notes_on_columns(table: Table, profile: Profile, figures: Mapping[str, Floats]) -> list[str]:
    notes: list[str] = []
    if others := [name for name in figures if name not in (*KNOWN_FIGURES, *profile.formulas)]:
        kept = joined(map(_with_nearest_item, others), ", ")
        notes.append(
            recorded("Columns that are no item were kept as they are: {columns}.", columns=kept)
        )
    lost = [
        recorded("{item} (no line {caption})", item=name, caption=quoted(place.text, 100))
        if profile.row_keys
        else recorded("{item} (no column {caption})", item=name, caption=quoted(place.text, 100))
        for name, choices in profile.formulas.items()
        for place in [each for each in choices[0].places if not table.keys_at(each)][:1]
        if name not in figures
    ]
    if lost and not profile.columns_optional:
        notes.append(
            recorded(
                "The profile {profile} could not fill: {items}.",
                profile=profile.name,
                items=joined(lost, ", "),
            )
        )
    return notes


def _with_nearest_item(name: str) -> str:
    nearest = [key for key in ITEMS if name.startswith(key) or key.endswith(f"_{name}")]
    nearest = nearest or get_close_matches(name, ITEMS, 1, cutoff=0.85)
    if len(nearest) > 1:
        return recorded(
            "{column} (did you mean {item} or {other}?)",
            column=name,
            item=nearest[0],
            other=nearest[1],
        )
    return (
        recorded("{column} (did you mean {item}?)", column=name, item=nearest[0])
        if nearest
        else name
    )
