"""What to tell someone about a file of filings that loaded, in case it is not what they meant."""

from collections.abc import Mapping
from difflib import get_close_matches

from ews.domain.items import ITEMS
from ews.filings.captions import quoted
from ews.filings.figure_names import KNOWN_FIGURES
from ews.filings.profiles.profile import Profile
from ews.filings.sheet import Floats
from ews.filings.table import Table


def notes_on_columns(table: Table, profile: Profile, figures: Mapping[str, Floats]) -> list[str]:
    notes = []
    if others := [name for name in figures if name not in (*KNOWN_FIGURES, *profile.formulas)]:
        kept = ", ".join(map(_with_nearest_item, others))
        notes.append(f"Columns that are no item were kept as they are: {kept}.")
    absent = [caption for caption in profile.figure_captions if not table.find([caption])]
    lost = [
        f"{name} (no column {quoted(caption, 100)})"
        for name, choices in profile.formulas.items()
        for caption in [each for each in choices[0].captions if each in absent][:1]
        if name not in figures
    ]
    if lost and not profile.columns_optional:
        notes.append(f"The profile {profile.name} could not fill: {', '.join(lost)}.")
    return notes


def notes_on_units(units: Mapping[str, float], profile: Profile, amount_unit: int) -> list[str]:
    return [
        f"Amounts that it states in units of {unit:,.0f} were converted to {amount_unit:,}."
        for unit in sorted(set(units.values()) - {amount_unit, profile.unit})
    ]


def _with_nearest_item(name: str) -> str:
    nearest = [key for key in ITEMS if name.startswith(key) or key.endswith(f"_{name}")]
    nearest = nearest or get_close_matches(name, ITEMS, 1, cutoff=0.85)
    return f"{name} (did you mean {' or '.join(nearest[:2])}?)" if nearest else name
