"""From a table's columns to named figures, as its profile says."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from ews.filings.captions import quoted, snake_case
from ews.filings.figure_names import FIGURE_BY_CAPTION_KEY, KNOWN_FIGURES, READY_RATIOS
from ews.filings.items import ITEMS, Kind
from ews.filings.numbers import Numbers, read_numbers
from ews.filings.options import DecimalMark
from ews.filings.profile import RESERVED, Profile
from ews.filings.sheet import Floats, Mask
from ews.filings.table import Table

UNIT_WORDS = {
    **dict.fromkeys(["thousand", "thousands"], 1e3),
    **dict.fromkeys(["million", "millions", "mn", "mln"], 1e6),
    **dict.fromkeys(["billion", "billions", "bn"], 1e9),
}


@dataclass
class Cells:
    """The numbers that a profile needs from a table, by caption key."""

    values: dict[str, Floats] = field(default_factory=dict)
    unreadable: dict[str, Mask] = field(default_factory=dict)
    # Columns that go by their own name, and that name.
    named: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_cells(table: Table, profile: Profile, mark: DecimalMark | None) -> Cells:
    declared = _keys(table, profile.figure_captions)
    ratios = _keys_behind(table, profile, profile.ratios) - _keys_behind(
        table, profile, profile.items
    )
    named = _named_columns(table, profile, declared) if profile.columns_by_name else {}
    ratios |= {key for key, name in named.items() if name in READY_RATIOS}
    amounts = _keys_behind(table, profile, [key for key in profile.items if key in ITEMS])
    amounts |= {key for key, name in named.items() if name in ITEMS}
    zero_is_missing = _keys(table, profile.zero_is_missing)
    cells = Cells()
    for key, numbers in read_numbers(table, [*declared, *named], mark).items():
        if key in named and named[key] not in KNOWN_FIGURES:
            _keep_other_column(cells, table, key, named[key], numbers)
            continue
        values, unreadable = numbers.values, numbers.unreadable
        if key in ratios and profile.ratios_in_percent:
            values = np.where(numbers.has_percent_sign, values, values / 100)
        if key in amounts and numbers.has_percent_sign.any():
            unreadable = unreadable | numbers.has_percent_sign
            values = np.where(unreadable, np.nan, values)
        if key in zero_is_missing:
            values = np.where(values == 0, np.nan, values)
        cells.values[key], cells.unreadable[key] = values, unreadable
        if key in named:
            cells.named[key] = named[key]
    return cells


def compute_figures(
    table: Table, profile: Profile, cells: Cells, amount_unit: int
) -> dict[str, Floats]:
    """Return each figure that some row has, with amounts in the workspace's unit."""
    figures = {name: cells.values[key] for key, name in cells.named.items()}
    keys = {caption: table.find([caption]) for caption in profile.figure_captions}
    columns = {caption: cells.values[key] for caption, key in keys.items() if key}
    for name, choices in profile.formulas.items():
        for choice in choices:
            if (values := choice.evaluate(columns)) is not None:
                earlier = figures.get(name)
                figures[name] = (
                    values if earlier is None else np.where(np.isnan(earlier), values, earlier)
                )
    figures = {name: values for name, values in figures.items() if not np.isnan(values).all()}
    if profile.unit not in (None, amount_unit):
        for name in figures.keys() - profile.ratios.keys() - set(READY_RATIOS):
            if name not in ITEMS or ITEMS[name].kind is not Kind.BASIS:
                figures[name] = figures[name] * profile.unit / amount_unit
    return figures


def basis_figures(profile: Profile, rows: int) -> dict[str, Floats]:
    basis = {
        "income_months": profile.income_months,
        "fiscal_year_end_month": profile.fiscal_year_end_month,
    }
    return {name: np.full(rows, float(value)) for name, value in basis.items() if value}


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


def notes_on_unit(table: Table, profile: Profile, amount_unit: int) -> list[str]:
    """Warn where the title, or a row of units, speaks of a unit that was not applied."""
    first_row = (str(cells[0]) for cells in table.cell_columns)
    said = set(re.findall(r"\b[a-z]+", " ".join([*table.titles, *first_row]).lower()))
    unit = profile.unit or amount_unit
    return [
        f"The file speaks of {word}, but its amounts were read in units of {unit:,.0f}. "
        "If that is wrong, set `unit` in a profile."
        for word in sorted(said & UNIT_WORDS.keys())
        if UNIT_WORDS[word] != unit
    ]


def _with_nearest_item(name: str) -> str:
    nearest = [key for key in ITEMS if name.startswith(key) or key.endswith(f"_{name}")]
    nearest = nearest or get_close_matches(name, ITEMS, 1, cutoff=0.85)
    return f"{name} (did you mean {' or '.join(nearest[:2])}?)" if nearest else name


def _keys(table: Table, captions: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (table.find([caption]) for caption in captions))))


def _keys_behind(table: Table, profile: Profile, names: Iterable[str]) -> set[str]:
    choices = (choice for name in names for choice in profile.formulas[name])
    return set(_keys(table, [caption for choice in choices for caption in choice.captions]))


def _named_columns(table: Table, profile: Profile, declared: list[str]) -> dict[str, str]:
    taken = {*declared, *(table.find(captions) for _, captions in profile.columns)}
    names = {
        key: FIGURE_BY_CAPTION_KEY.get(key, snake_case(caption))
        for key, caption in table.captions.items()
        if key not in taken and table.find([caption])
    }
    return {
        key: name
        for key, name in names.items()
        if name not in RESERVED and not name.startswith("unnamed_")
    }


def _keep_other_column(cells: Cells, table: Table, key: str, name: str, numbers: Numbers) -> None:
    """Keep a column that is mostly numbers. A word in it is no reason to lose the filing."""
    read, unread = int((~np.isnan(numbers.values)).sum()), int(numbers.unreadable.sum())
    if read > unread:
        cells.values[key], cells.named[key] = numbers.values, name
    if read > unread > 0:
        caption = quoted(table.captions[key])
        cells.notes.append(f"{unread:,} cells of {caption} are not numbers and count as missing.")
