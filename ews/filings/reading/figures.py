"""From a table's columns to named figures, with notes on what may not be as it was meant."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ews.domain.items import AMOUNTS, ITEMS, SHOCK_INPUTS
from ews.filings.captions import (
    FIGURE_BY_CAPTION_KEY,
    KNOWN_FIGURES,
    READY_RATIOS,
    only_unit,
    quoted,
    snake_case,
    stated_unit,
    unit_named,
    without_unit,
)
from ews.filings.cells import Days, DecimalMark, Floats, Mask
from ews.filings.numbers import Numbers, read_numbers
from ews.filings.places import Labels, place_of
from ews.filings.profiles.profile import RESERVED, Profile
from ews.filings.reading.percent import PERCENT_ABOVE
from ews.filings.reading.triage import Triage
from ews.filings.table import UNIT, Table
from ews.language.recorded import joined, recorded, recorded_n

# A row of units or a footnote is among the first few rows that are not filings.
REMARKS_READ = 100
# What a row with one figure may give for a unit, where that figure is no amount.
NO_UNIT = ("", "%", "percent", "per cent", "ratio", "number")


class _ColumnUnit(NamedTuple):
    unit: float
    # The column states it, which overrules a row's.
    is_own: bool


@dataclass
class NumberColumns:
    """The numbers that a profile needs from a table, by caption key."""

    values: dict[str, Floats] = field(default_factory=dict)
    unreadable: dict[str, Mask] = field(default_factory=dict)
    # The cells that are declared to be in percent, or not to be.
    has_unit: dict[str, Mask] = field(default_factory=dict)
    # Columns that go by their own name, and that name.
    named: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_number_columns(table: Table, profile: Profile, mark: DecimalMark | None) -> NumberColumns:
    declared = [key for place in profile.figure_places for key in table.keys_at(place)]
    named = _named_columns(table) if profile.columns_by_name else {}
    amounts = _keys_behind(table, profile, profile.items)
    checked = {key for pair in profile.sum_formulas for each in pair for key in each.keys_in(table)}
    amounts |= checked - _keys_behind(table, profile, profile.ratios)
    amounts |= {key for key, name in named.items() if name in ITEMS}
    keys = [*declared, *named]
    zero_is_missing = _keys_named(table, keys, profile.zero_is_missing)
    found = NumberColumns()
    for key, numbers in read_numbers(_without(profile.missing, table, keys), keys, mark).items():
        if key in named and (named[key] not in KNOWN_FIGURES or named[key] in SHOCK_INPUTS):
            _keep_other_column(found, table, key, named[key], numbers)
            continue
        values, unreadable = numbers.values, numbers.unreadable
        captioned = key in named and _is_captioned_percent(table.captions[key], named[key], values)
        if key not in amounts and (profile.ratios_in_percent or captioned):
            values = np.where(numbers.has_percent_sign, values, values / 100)
        if key not in amounts:
            is_declared = captioned or profile.ratios_in_percent is not None
            found.has_unit[key] = numbers.has_percent_sign | is_declared
        if key in amounts and numbers.has_percent_sign.any():
            unreadable = unreadable | numbers.has_percent_sign
            values = np.where(unreadable, np.nan, values)
        if key in zero_is_missing:
            values = np.where(values == 0, np.nan, values)
        found.values[key], found.unreadable[key] = values, unreadable
        if key in named:
            found.named[key] = named[key]
    return found


def compute_figures(table: Table, profile: Profile, found: NumberColumns) -> dict[str, Floats]:
    """Return each figure that has a column, in the file's own units."""
    figures = {name: found.values[key] for key, name in found.named.items()}
    for name, choices in profile.formulas.items():
        for choice in choices:
            if (values := choice.evaluate(table, found.values)) is not None:
                earlier = figures.get(name)
                figures[name] = (
                    values if earlier is None else np.where(np.isnan(earlier), values, earlier)
                )
    return figures


def ratios_with_unit(table: Table, profile: Profile, found: NumberColumns) -> dict[str, Mask]:
    """Mark, for each ready ratio, the rows in which its unit is declared."""
    keys = {name: {key} for key, name in found.named.items()}
    keys |= {name: _keys_behind(table, profile, [name]) for name in profile.ratios}
    return {
        name: np.any([found.has_unit[key] for key in behind & found.has_unit.keys()], axis=0)
        for name, behind in keys.items()
    }


def units_of_amounts(
    table: Table, profile: Profile, found: NumberColumns, is_remark: Mask, usual_unit: int
) -> dict[str, float]:
    """Return each amount's unit: its column's, else the profile's, the file's or the usual one."""
    units = _units_of_columns(table, profile, found, is_remark, usual_unit)
    return {
        name: only_unit(units[key].unit for key in keys)
        for name, keys in _columns_of_amounts(table, profile, found).items()
    }


def in_units_of_columns(
    table: Table,
    profile: Profile,
    found: NumberColumns,
    is_remark: Mask,
    usual_unit: int,
    triage: Triage,
) -> NumberColumns:
    """Apply the `unit` that each row gives, and set aside the rows where that is no unit."""
    if UNIT not in table.columns:
        return found
    cells = table.text(UNIT).fill_null("").dictionary_encode()
    words, which = cells.dictionary.to_pylist(), cells.indices.to_numpy()
    of_rows = np.array([unit_named(word) for word in words], float)[which]
    is_unknown = (
        np.isnan(of_rows) & np.array([word.lower() not in NO_UNIT for word in words])[which]
    )
    values, has_amounts = dict(found.values), np.zeros(len(table), bool)
    for key, (unit, is_own) in _units_of_columns(
        table, profile, found, is_remark, usual_unit
    ).items():
        if not is_own:
            values[key] = np.where(np.isnan(of_rows), values[key], values[key] * of_rows / unit)
            has_amounts |= ~np.isnan(values[key])

    def why(index: int) -> str:
        return recorded(
            "{text} is no unit. Write a number such as 1 or 1000, or a word such as thousands or"
            " millions. If the column is something else, rename it.",
            text=quoted(words[which[index]]),
        )

    triage.set_aside(is_unknown & has_amounts, "bad_unit", why, table.captions[UNIT])
    return replace(found, values=values)


def _units_of_columns(
    table: Table, profile: Profile, found: NumberColumns, is_remark: Mask, usual_unit: int
) -> dict[str, _ColumnUnit]:
    remarks = table.select(np.flatnonzero(is_remark)[:REMARKS_READ])
    said = {key: remarks.text(key).drop_null().to_pylist() for key in remarks.columns}
    for key, text in table.below_captions.items():
        said[key].append(text)
    # A row's own unit says nothing of the file's.
    others = said.keys() - found.values - table.supplied - {UNIT}
    of_file = [*table.titles, *(text for key in others for text in said[key])]

    def unit_of(key: str) -> _ColumnUnit:
        own = stated_unit([table.captions[key], *said[key]])
        return _ColumnUnit(own or profile.unit or stated_unit(of_file) or usual_unit, bool(own))

    columns = _columns_of_amounts(table, profile, found).values()
    return {key: unit_of(key) for keys in columns for key in keys}


def _columns_of_amounts(
    table: Table, profile: Profile, found: NumberColumns
) -> dict[str, set[str]]:
    columns = {name: {key} for key, name in found.named.items() if "%" not in table.captions[key]}
    for name in profile.items:
        columns[name] = columns.get(name, set()) | _keys_behind(table, profile, [name])
    return {name: keys for name, keys in columns.items() if keys and _is_amount(name)}


def _is_amount(name: str) -> bool:
    return name in AMOUNTS if name in ITEMS else name not in READY_RATIOS


def basis_figures(profile: Profile, periods: Days) -> dict[str, Floats]:
    """Return what a profile says of its income, as the columns that a file could have had."""
    basis = {
        "income_months": profile.income_months,
        "fiscal_year_end_month": profile.fiscal_year_end_month,
    }
    figures = {name: np.full(len(periods), float(value)) for name, value in basis.items() if value}
    if profile.income_basis:
        covered = profile.income_basis.months_by_month(profile.fiscal_year_end_month or 12)
        months = periods.astype("datetime64[M]").astype(np.int64) % 12
        figures["income_months"] = np.array(covered, float)[months]
    return figures


def _is_captioned_percent(caption: str, name: str, values: Floats) -> bool:
    """Believe `R2 (%)`, unless it holds fractions, as cells formatted as percentages do."""
    if "%" not in caption or name not in PERCENT_ABOVE:
        return False
    return bool(2 * (np.abs(values) > PERCENT_ABOVE[name]).sum() >= (np.abs(values) > 0).sum())


def _without(words: Sequence[str], table: Table, keys: Iterable[str]) -> Table:
    """Empty the cells that hold one of a profile's own words for a missing figure."""
    columns = dict(table.columns)
    for key in keys if words else ():
        is_word = pc.is_in(pc.utf8_lower(table.text(key)), pa.array(map(str.lower, words)))
        columns[key] = pc.if_else(is_word, None, columns[key])
    return replace(table, columns=columns)


def _keys_named(table: Table, keys: Sequence[str], captions: Iterable[str]) -> set[str]:
    """A profile may spell one column's caption in several ways, as with and without a `*`."""
    places = list(map(place_of, captions))
    labels = Labels(table.captions[key] for key in keys)
    alike = labels.fitting_any(place.parts[0] for place in places if len(place.parts) == 1)
    return {*(place.key for place in places), *(keys[position] for position in alike)}


def _keys_behind(table: Table, profile: Profile, names: Iterable[str]) -> set[str]:
    choices = (choice for name in names for choice in profile.formulas[name])
    return {key for choice in choices for key in choice.keys_in(table)}


def _named_columns(table: Table) -> dict[str, str]:
    names = {
        key: FIGURE_BY_CAPTION_KEY.get(key, snake_case(without_unit(table.captions[key])))
        for key in table.unclaimed
    }
    return {
        key: name
        for key, name in names.items()
        if name not in RESERVED and not name.startswith("unnamed_")
    }


def _keep_other_column(
    found: NumberColumns, table: Table, key: str, name: str, numbers: Numbers
) -> None:
    """Keep a column that is mostly numbers. A word in it is no reason to lose the filing."""
    readable, unread = int((~np.isnan(numbers.values)).sum()), int(numbers.unreadable.sum())
    if readable > unread:
        found.values[key], found.named[key] = numbers.values, name
    if readable > unread > 0:
        caption = quoted(table.captions[key])
        found.notes.append(
            recorded_n(
                "{count} cell of {column} is not a number and counts as missing.",
                "{count} cells of {column} are not numbers and count as missing.",
                unread,
                column=caption,
            )
        )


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


def notes_on_units(units: Mapping[str, float], profile: Profile, amount_unit: int) -> list[str]:
    return [
        recorded(
            "Amounts that it states in units of {unit} were converted to {usual_unit}.",
            unit=round(unit),
            usual_unit=amount_unit,
        )
        for unit in sorted(set(units.values()) - {amount_unit, profile.unit})
    ]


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
