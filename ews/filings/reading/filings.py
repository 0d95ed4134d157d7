"""A table of filings, mapped and validated."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from ews.domain.periods import month_end, period_of
from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.filings.cells import (
    Days,
    Floats,
    Integers,
    Mask,
    as_strings,
    is_empty,
    matches,
    value_numbers,
)
from ews.filings.delivery import Delivery, ReadOptions
from ews.filings.profiles.profile import Profile
from ews.filings.reading.banks import Banks, id_from_name, read_banks
from ews.filings.reading.column_notes import notes_on_columns
from ews.filings.reading.figures import (
    NumberColumns,
    basis_figures,
    compute_figures,
    ratios_with_unit,
    read_number_columns,
)
from ews.filings.reading.kinds import Kinds, read_kinds
from ews.filings.reading.percent import check_fractions
from ews.filings.reading.periods import read_periods
from ews.filings.reading.sums import check_sums, notes_on_sums
from ews.filings.reading.totals import totals_among
from ews.filings.reading.triage import REPEATED_ROWS, TOTALS, Triage
from ews.filings.reading.units import in_units_of_columns, notes_on_units, units_of_amounts
from ews.filings.reading.validation import validate
from ews.filings.table import BANK, PART, PERIOD, Table
from ews.language.recorded import recorded


def read_filings(table: Table, profile: Profile, options: ReadOptions) -> Delivery:
    numbers = read_number_columns(table, profile, profile.decimal_mark or options.decimal_mark)

    triage = Triage(table)
    has_content = _has_content(table, profile, numbers)
    banks = read_banks(table, profile, triage, has_content)
    named = read_kinds(table, profile, triage)
    periods, kinds, is_first_in_doubt = read_periods(
        table, profile, options, banks.ids, named,
        partial(compute_figures, table, profile, numbers), triage,
    )  # fmt: skip
    for key, unreadable in numbers.unreadable.items():
        why = partial(_not_a_number, table, key)
        triage.set_aside(unreadable, "bad_number", why, table.captions[key])
    numbers = in_units_of_columns(
        table, profile, numbers, ~has_content, options.amount_unit, triage
    )
    if numbers.values:
        numbers = replace(
            numbers, values=_merge_duplicates(banks.ids, periods, kinds, numbers.values, triage)
        )

    columns = compute_figures(table, profile, numbers)
    groups = _days_as_numbers(periods) * len(kinds.distinct) + kinds.codes
    triage.leave_out(totals_among(banks, groups, columns, triage.kept), TOTALS)
    _check_given(banks, periods, triage.kept, options)
    figures = {name: values for name, values in columns.items() if not np.isnan(values).all()}
    units = units_of_amounts(table, profile, numbers, ~has_content, options.amount_unit)
    for name, unit in units.items():
        if name in figures and unit != options.amount_unit:
            figures[name] = figures[name] * unit / options.amount_unit
    triage.set_aside(
        ~_any_known(figures, len(table)), "no_figures", recorded("The filing has no figures.")
    )
    notes = numbers.notes + notes_on_columns(table, profile, figures)
    notes += notes_on_sums(profile, table)
    notes += notes_on_units(units, profile, options.amount_unit)
    if kinds is not named:
        notes.append(
            recorded(
                "Its dates are no month's ends, so it is read as the {name} return, on which limits"
                " are checked but no bank is scored. A column `return` can name it.",
                name=options.unnamed_return,
            )
        )
    figures = basis_figures(profile, periods) | figures
    validate(figures, triage, units.get("total_assets", options.amount_unit) / options.amount_unit)
    check_sums(profile, numbers.values, triage)
    check_fractions(figures, periods, ratios_with_unit(table, profile, numbers), triage)
    if profile.caveat:
        triage.add_caveat(triage.kept, profile.caveat)
    return Delivery(
        "filings",
        profile.source,
        _frame(banks, periods, kinds, figures, triage),
        triage.rejections(banks.ids, banks.names, periods, figures, kinds.__getitem__),
        dict(triage.left_out),
        profile.id_scheme,
        _other_ids(table, profile, banks),
        notes,
        columns=list(columns),
        is_first_in_doubt=is_first_in_doubt,
    )


def units_in_table(table: Table, profile: Profile, options: ReadOptions) -> dict[str, float]:
    """Return the unit in which each amount of a table would be read."""
    numbers = read_number_columns(table, profile, profile.decimal_mark or options.decimal_mark)
    is_remark = ~_has_content(table, profile, numbers)
    return units_of_amounts(table, profile, numbers, is_remark, options.amount_unit)


def _has_content(table: Table, profile: Profile, numbers: NumberColumns) -> Mask:
    has_figures = _any_known(numbers.values, len(table))
    return has_figures if has_figures.all() else has_figures | _meant_as_filing(table, profile)


def _meant_as_filing(table: Table, profile: Profile) -> Mask:
    """Tell a filing without figures from a heading: it has a date, or else a bank."""
    if PERIOD not in table.supplied:
        return matches(table.text(PERIOD), r"\d")
    if BANK in table.supplied and profile.layout != "banks_in_columns":
        # Under a form's own bank and date, any other row is a remark.
        return np.full(len(table), bool(profile.row_keys))
    return ~is_empty(table.text(BANK))


def _check_given(banks: Banks, periods: Days, kept: Mask, options: ReadOptions) -> None:
    """What the command line gives is for a file that does not say, and overrules none that does."""
    if bank := options.bank:
        for other in set(banks.ids.filter(kept).to_pylist()) - {bank, id_from_name(bank)}:
            raise EwsError(
                recorded(
                    "It is of the bank {filed}, not {given}. Leave out --bank, or the bank on the"
                    " upload form.",
                    filed=quoted(other),
                    given=bank,
                )
            )
    if day := options.period:
        meant = {day, period_of(day), month_end(day)} if day.day == 1 else {day}
        for other in set(periods[kept].tolist()) - meant:
            raise EwsError(
                recorded(
                    "It is dated {filed}, not {given}. Leave out --period, or the period on the"
                    " upload form.",
                    filed=other,
                    given=day,
                )
            )


def _any_known(columns: dict[str, Floats], rows: int) -> Mask:
    known = np.zeros(rows, bool)
    for values in columns.values():
        known |= ~np.isnan(values)
    return known


def _not_a_number(table: Table, key: str, index: int) -> str:
    cell = quoted(table.columns[key][index])
    return recorded(
        "{column} is {text}, which is not a number. Correct it or leave it empty.",
        column=table.captions[key],
        text=cell,
    )


def _frame(
    banks: Banks, periods: Days, kinds: Kinds, figures: dict[str, Floats], triage: Triage
) -> pd.DataFrame:
    kept = np.flatnonzero(triage.kept)
    columns = {
        "row": triage.table.rows[kept],
        "bank_id": as_strings(banks.ids.take(kept)),
        "period": periods[kept].astype("datetime64[s]"),
        "bank_name": as_strings(banks.names.take(kept)),
        "caveat": as_strings(triage.caveats().take(kept)),
        **kinds.columns(kept),
    }
    # One block of figures makes each later step one copy, and not one for every column.
    block = np.array([each[kept] for each in figures.values()]).reshape(len(figures), len(kept))
    amounts = pd.DataFrame(block.T, columns=list(figures), copy=False)
    return pd.concat([pd.DataFrame(columns), amounts], axis="columns")


def _other_ids(table: Table, profile: Profile, banks: Banks) -> dict[str, str]:
    if not (profile.id_scheme and profile.maps_to_bank_id):
        return {}
    targets = table.text(table.find(profile.maps_to_bank_id))
    pairs = zip(banks.ids.to_pylist(), targets.to_pylist(), strict=True)
    return {f"{profile.id_scheme}:{own}": to for own, to in pairs if own and to not in (None, "0")}


def _merge_duplicates(
    ids: pa.Array, days: Days, kinds: Kinds, columns: dict[str, Floats], triage: Triage
) -> dict[str, Floats]:
    """Make one row of those that agree or complete each other; set aside those that conflict."""
    filing = (value_numbers(ids) << 32) + _days_as_numbers(days)
    keys = filing * len(kinds.distinct) + kinds.codes
    repeated = triage.kept.copy()
    repeated[triage.kept] = pd.Index(keys[triage.kept]).duplicated(keep=False)
    if not repeated.any():
        return columns
    frame = pd.DataFrame({key: values[repeated] for key, values in columns.items()})
    groups = frame.groupby(keys[repeated])
    highest = groups.transform("max")
    differing = highest > groups.transform("min")
    for key in columns:
        conflict = _spread(repeated, differing[key])
        caption = triage.table.captions[key]
        why = recorded(
            "Another row has the same bank and period but a different {column}. Keep one.",
            column=caption,
        )
        triage.set_aside(conflict, "duplicate", why, caption)
    agreeing = triage.kept[repeated]
    merged = {key: values.copy() for key, values in columns.items()}
    for key, values in merged.items():
        values[repeated & triage.kept] = highest[key].to_numpy()[agreeing]
    # The first row on another sheet is a part of the filing, and no repeat.
    parts = as_strings(triage.table.text(PART).fill_null("").filter(repeated))
    again = frame.groupby([keys[repeated], parts]).cumcount() > 0
    triage.leave_out(_spread(repeated, again), REPEATED_ROWS)
    triage.leave_out(_spread(repeated, groups.cumcount() > 0), None)
    return merged


def _days_as_numbers(days: Days) -> Integers:
    return np.where(np.isnat(days), 0, days.astype(np.int64))


def _spread(chosen: Mask, flags: Iterable[bool]) -> Mask:
    spread = np.zeros(len(chosen), bool)
    spread[chosen] = np.asarray(flags)
    return spread
