"""A file as a frame of numbers and text, read by the same parts that read filings."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ews.errors import EwsError
from ews.filings.captions import caption_key, quoted
from ews.filings.cells import as_strings, is_empty
from ews.filings.dates import period_parser, read_dates
from ews.filings.delivery import ReadOptions
from ews.filings.formats.containers import unpacked
from ews.filings.formats.detect import read_sheets
from ews.filings.layout.header import count_words
from ews.filings.layout.wide import plain_table
from ews.filings.limits import check_limit, count_columns, count_rows
from ews.filings.numbers import MISSING, Numbers, read_numbers
from ews.filings.sheet import Sheet
from ews.filings.table import MISALIGNED, Table
from ews.language.recorded import recorded

MAX_ROWS = 200_000
MAX_COLUMNS = 300
MAX_NUMBER = 1e30
# A column of numbers may have this share of words, among its cells or its different values.
STRAY_SHARE = 0.1


def read_table(
    path: Path,
    options: ReadOptions,
    notes: list[str],
    *,
    expected: Collection[str],
    time_column: str | None = None,
    text_columns: Collection[str] = (),
) -> pd.DataFrame:
    """Return the table that has the `expected` captions, indexed by row in the file.

    What is left out or read as missing is added to `notes`.
    """
    with unpacked(path) as members:
        sheets = [sheet for member in members for sheet in read_sheets(member, options.encoding)]
    table = _find_table(sheets, expected)
    check_limit(len(table), MAX_ROWS, count_rows)
    check_limit(len(table.columns), MAX_COLUMNS, count_columns)
    table = _records_only(table, notes)
    keys = [key for key in table.columns if key != MISALIGNED]
    time_key = caption_key(time_column or "")
    text_keys = set(map(caption_key, text_columns))
    columns = {key: _text(table, key) for key in keys}
    if time_key in keys and (days := _days(table, time_key, options)) is not None:
        columns[time_key] = days
        text_keys.add(time_key)
    numeric = [key for key in keys if key not in text_keys]
    for key, numbers in read_numbers(table, numeric, options.decimal_mark).items():
        if _holds_numbers(table, key, numbers, notes):
            columns[key] = numbers.values
    return pd.DataFrame({table.captions[key]: columns[key] for key in keys}, index=table.rows)


def _find_table(sheets: Sequence[Sheet], expected: Collection[str]) -> Table:
    wanted = set(map(caption_key, expected))

    def merit(header: Sequence[str]) -> tuple[int, int]:
        return len(wanted.intersection(map(caption_key, header))), count_words(header)

    headers = [(sheet, row, sheet.row(row)) for sheet in sheets for row in sheet.top_rows]
    found = max(headers, key=lambda each: merit(each[2]), default=None)
    if found is None or not any(merit(found[2])):
        raise EwsError("It holds no table: no row of captions was found.")
    return plain_table(*found[:2])


def _records_only(table: Table, notes: list[str]) -> Table:
    """Leave out blank rows, footnotes and repeats of the header. Refuse cells that have slid."""
    cells = {key: table.text(key) for key in table.columns if key != MISALIGNED}
    filled = np.sum([~is_empty(column) for column in cells.values()], axis=0)
    captions = [pc.equal(cells[key], table.captions[key]).fill_null(False) for key in cells]
    is_header = np.all([each.to_numpy(zero_copy_only=False) for each in captions], axis=0)
    is_remark = (filled == 1) & (len(cells) > 2)
    if is_remark.any():
        notes.append(
            recorded(
                "Rows with one cell were left out: {number}, the first being row {row}.",
                number=is_remark.sum(),
                row=str(table.rows[is_remark.argmax()]),
            )
        )
    table = table.select((filled > 0) & ~is_remark & ~is_header)
    if (slid := ~is_empty(table.text(MISALIGNED))).any():
        raise EwsError(
            f"Row {table.rows[slid.argmax()]} has more or fewer cells than the header. Mend it."
        )
    if not len(table):
        raise EwsError("It has captions but no rows. Export it again.")
    return table


def _text(table: Table, key: str) -> pd.api.extensions.ExtensionArray:
    text = table.text(key)
    lower = pc.utf8_lower(text)
    # Among words, "none" is a category rather than a gap.
    is_gap = pc.and_(pc.match_substring_regex(lower, MISSING), pc.not_equal(lower, "none"))
    return as_strings(pc.if_else(is_gap, pa.scalar(None, pa.string()), text))


def _days(table: Table, key: str, options: ReadOptions) -> np.ndarray | None:
    days = read_dates(table, key, options.date_order, period_parser())
    return days if np.array_equal(np.isnat(days), pd.isna(_text(table, key))) else None


def _holds_numbers(table: Table, key: str, numbers: Numbers, notes: list[str]) -> bool:
    strays = table.text(key).filter(numbers.unreadable).to_pylist()
    words = [stray for stray in strays if any(map(str.isalnum, stray or ""))]
    values = numbers.values[np.isfinite(numbers.values)]
    if len(words) > STRAY_SHARE * len(values) and len(set(words)) > STRAY_SHARE * len(set(values)):
        return False
    if (too_large := np.abs(numbers.values) > MAX_NUMBER).any():
        raise EwsError(
            f"Row {table.rows[too_large.argmax()]}, column {quoted(table.captions[key])} is beyond "
            f"{MAX_NUMBER:g}. If that stands for a missing value, leave the cell empty."
        )
    if strays:
        notes.append(
            recorded(
                "In {column}, cells that are not numbers count as missing: {number}, such as"
                " {text} in row {row}.",
                column=quoted(table.captions[key]),
                number=len(strays),
                text=quoted(strays[0]),
                row=str(table.rows[numbers.unreadable.argmax()]),
            )
        )
    return True
