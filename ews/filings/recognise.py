"""Choosing the profile that fits a file, by the captions in it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ews.errors import EwsError
from ews.filings import layouts
from ews.filings.captions import (
    FIGURE_BY_CAPTION_KEY,
    caption_key,
    matching_keys,
    quoted,
    snake_case,
)
from ews.filings.profiles.lookup import is_built_in
from ews.filings.profiles.profile import Profile
from ews.filings.sheet import Sheet
from ews.filings.table import SHEET, Table, stack


@dataclass(frozen=True)
class Recognised:
    profile: Profile
    table: Table
    notes: list[str]


@dataclass(frozen=True)
class _Fit:
    profile: Profile
    sheet: Sheet
    start: int
    header: list[str]
    captions_known: int


def recognise(sheets: Sequence[Sheet], profiles: Sequence[Profile]) -> Recognised | None:
    """Read every sheet that fits the profile which knows most of the file's captions."""
    fits = [fit for sheet in sheets for fit in _fits(sheet, profiles)]
    if not fits:
        return None
    profile = _best(fits)
    chosen = [fit for fit in fits if fit.profile is profile]
    if profile.sheets:
        chosen = [_fit_for_sheet(name, chosen, profile) for name in profile.sheets]
    tables = [_table(fit) for fit in chosen]
    if profile.join_sheets_by_row_order:
        return Recognised(profile, layouts.side_by_side(tables, profile), [])
    if len(tables) > 1:
        tables = [
            table.with_column(SHEET, "", pa.repeat(fit.sheet.name, len(table)))
            for table, fit in zip(tables, chosen, strict=True)
        ]
    read = {fit.sheet.name for fit in chosen}
    notes = [
        f"The sheet {quoted(sheet.name)} was not read. If it matters, save it as a file of its own."
        for sheet in sheets
        if sheet.height and sheet.name not in read and not profile.sheets
    ]
    return Recognised(profile, stack(tables), notes)


def _fits(sheet: Sheet, profiles: Sequence[Profile]) -> list[_Fit]:
    named = [each for each in profiles if not each.sheets or _has(each.sheets, _keys([sheet.name]))]
    upright = _first_fits(sheet, [each for each in named if each.layout != "banks_in_columns"])
    sideways = [each for each in named if each.layout == "banks_in_columns"]
    if upright or not sideways or (turned := layouts.turned(sheet)) is None:
        return upright
    return _first_fits(turned, sideways)


def _first_fits(sheet: Sheet, profiles: Sequence[Profile]) -> list[_Fit]:
    for start, header in layouts.possible_headers(sheet):
        keys = _keys(header)
        counts = ((profile, _captions_known(profile, header, keys)) for profile in profiles)
        if fits := [_Fit(each, sheet, start, header, count) for each, count in counts if count]:
            return fits
    return []


def _captions_known(profile: Profile, header: Sequence[str], keys: Collection[str]) -> int:
    """Count the captions of a header that a profile knows, or return 0 if it cannot read it."""
    columns = profile.columns
    bank = [*columns.bank_id, *profile.bank_id_inside]
    needed = [bank, columns.period, columns.item, columns.value, columns.date, columns.event]
    needed += [[caption] for caption in profile.recognised_by]
    if not all(_has(captions, keys) for captions in needed if captions):
        return 0
    known = sum(_has(captions, keys) for _, captions in columns)
    by_name = sum(key in FIGURE_BY_CAPTION_KEY for key in keys)
    if profile.kind == "register":
        return known if known > 1 and 2 * known >= len(keys) and not by_name else 0
    if profile.kind == "events" or profile.layout == "long":
        return known
    figures = sum(_has([caption], keys) for caption in profile.figure_captions)
    if profile.columns_by_name and (by_name or _looks_deliberate(header)):
        return known + figures + by_name
    return known + figures if figures else 0


def _looks_deliberate(header: Sequence[str]) -> bool:
    """Tell a file of a supervisor's own figures, such as fx_loans, from one in a foreign layout."""
    written = {caption.strip() for caption in header}
    return "bank_id" in written or all(each == snake_case(each) for each in written)


def _best(fits: Sequence[_Fit]) -> Profile:
    """Prefer the workspace's own if most of it fits, then the one that knows most captions."""
    keys = _keys([caption for fit in fits for caption in fit.header])

    def merit(fit: _Fit) -> tuple[bool, int, int, bool]:
        profile = fit.profile
        is_own = not is_built_in(profile) and _mostly_fits(profile, keys)
        return is_own, fit.captions_known, len(profile.recognised_by), profile.kind == "filings"

    best = max(fits, key=merit)
    tied = {fit.profile.name for fit in fits if merit(fit) == merit(best)}
    if len(tied) > 1 and not is_built_in(best.profile):
        raise EwsError(
            f"It fits the profiles {' and '.join(sorted(tied))} equally. "
            "Choose with --profile, or tell them apart with recognised_by."
        )
    return best.profile


def _mostly_fits(profile: Profile, keys: Collection[str]) -> bool:
    if profile.layout == "long" or profile.columns_optional or profile.recognised_by:
        return True
    found = [_has([caption], keys) for caption in profile.figure_captions]
    return not found or 2 * sum(found) > len(found)


def _fit_for_sheet(name: str, fits: Sequence[_Fit], profile: Profile) -> _Fit:
    for fit in fits:
        if _has([name], _keys([fit.sheet.name])):
            return fit
    raise EwsError(f"The profile {profile.name} needs a sheet {name!r} with captions it knows.")


def _table(fit: _Fit) -> Table:
    profile = fit.profile
    table = layouts.table_below(fit.sheet, fit.start, fit.header)
    if profile.layout == "banks_in_columns":
        table = layouts.with_banks_from_heading(table, fit.sheet, fit.start, profile)
    if profile.kind == "filings" and not profile.columns.period:
        table = layouts.with_period_from_title(table, fit.sheet.name, profile)
    return layouts.widened(table, profile) if profile.layout == "long" else table


def _keys(captions: Sequence[str]) -> set[str]:
    return set(map(caption_key, captions)) - {""}


def _has(captions: Sequence[str], keys: Collection[str]) -> bool:
    return any(matching_keys(caption, keys) for caption in captions)
