"""The unit of each amount, as its column, its row, the profile or the file's title states it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ews.domain.items import AMOUNTS, ITEMS
from ews.filings.captions import (
    READY_RATIOS,
    only_unit,
    quoted,
    stated_unit,
    unit_named,
)
from ews.filings.cells import Mask, distinct_texts
from ews.filings.profiles.profile import Profile
from ews.filings.reading.figures import (
    NumberColumns,
    keys_behind,
)
from ews.filings.reading.triage import Triage
from ews.filings.table import UNIT, Table
from ews.language.recorded import recorded

# A row of units or a footnote is among the first few rows that are not filings.
REMARKS_READ = 100
# What a row with one figure may give for a unit, where that figure is no amount.
NO_UNIT = ("", "%", "percent", "per cent", "ratio", "number")


class _ColumnUnit(NamedTuple):
    unit: float
    # The column states it, which overrules a row's.
    is_own: bool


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
    words, which = distinct_texts(table.columns[UNIT])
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
        columns[name] = columns.get(name, set()) | keys_behind(table, profile, [name])
    return {name: keys for name, keys in columns.items() if keys and _is_amount(name)}


def _is_amount(name: str) -> bool:
    return name in AMOUNTS if name in ITEMS else name not in READY_RATIOS


def notes_on_units(units: Mapping[str, float], profile: Profile, amount_unit: int) -> list[str]:
    return [
        recorded(
            "Amounts that it states in units of {unit} were converted to {usual_unit}.",
            unit=round(unit),
            usual_unit=amount_unit,
        )
        for unit in sorted(set(units.values()) - {amount_unit, profile.unit})
    ]
