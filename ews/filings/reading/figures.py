"""From a table's columns to named figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ews.domain.items import ITEMS, SHOCK_INPUTS
from ews.filings.captions import (
    FIGURE_BY_CAPTION_KEY,
    KNOWN_FIGURES,
    quoted,
    snake_case,
    without_unit,
)
from ews.filings.cells import Days, DecimalMark, Floats, Mask
from ews.filings.numbers import Numbers, read_numbers
from ews.filings.places import Labels, place_of
from ews.filings.profiles.profile import RESERVED, Profile
from ews.filings.reading.percent import PERCENT_ABOVE
from ews.filings.table import Table
from ews.language.recorded import recorded_n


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
    amounts = keys_behind(table, profile, profile.items)
    checked = {key for pair in profile.sum_formulas for each in pair for key in each.keys_in(table)}
    amounts |= checked - keys_behind(table, profile, profile.ratios)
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
    keys |= {name: keys_behind(table, profile, [name]) for name in profile.ratios}
    return {
        name: np.any([found.has_unit[key] for key in behind & found.has_unit.keys()], axis=0)
        for name, behind in keys.items()
    }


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


def keys_behind(table: Table, profile: Profile, names: Iterable[str]) -> set[str]:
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
