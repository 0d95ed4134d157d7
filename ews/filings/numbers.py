"""Numbers as people write them: 1,234.5 and 1.234,5, (1,234), 12.5%, n/a."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.filings.cells import DecimalMark, Floats, Mask, matches
from ews.filings.table import Table
from ews.language.recorded import recorded

CELLS_AT_ONCE = 100_000
MISSING = r"^(|[-.]+|#?n[/.]?[ad]\.?|<na>|nan|null|none|\\n|conf|н/д|not available)$"
NEGATIVE = r"^(-[^-+()]+|[^-+()]+-|\([^-+()]+\)%?|-[\d.,]+e[-+]\d+)$"
EXPONENT = r"(e[-+]?\d+)?"
WITH_POINT = (
    rf"^((\d+\.?\d*|\.\d+){EXPONENT}"
    r"|([1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?)$"
)
WITH_COMMA = rf"^((\d+(,\d+)?|,\d+){EXPONENT}|[1-9]\d{{0,2}}([. ']\d{{3}})+(,\d+)?)$"


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN where a cell is empty or unreadable. 12.5% is 0.125."""

    values: Floats
    unreadable: Mask
    has_percent_sign: Mask


@dataclass(frozen=True)
class _Readings:
    """What each cell would be under either decimal mark."""

    with_point: Floats
    with_comma: Floats
    filled: Mask
    has_percent_sign: Mask
    marks_shown: frozenset[str]


def read_numbers(table: Table, keys: list[str], mark: DecimalMark | None) -> dict[str, Numbers]:
    """Read columns as numbers. The decimal mark is `mark`, else the one that the file shows."""
    plain = {key: _read_plain(table.columns[key], mark or table.usual_mark) for key in keys}
    written = _read_written(table, [key for key in keys if plain[key] is None])
    if mark is None and any("," in each.marks_shown for each in written.values()):
        texts = [key for key in keys if pa.types.is_string(table.columns[key].type)]
        written |= _read_written(table, [key for key in texts if key not in written])
    settled = {key: _settle(table, key, written, mark) for key in written}
    return {key: numbers for key in keys if (numbers := settled.get(key) or plain[key])}


def _read_plain(cells: pa.Array, mark: DecimalMark | None) -> Numbers | None:
    """Read a column that a program wrote, in one step. None for any other."""
    if pa.types.is_string(cells.type) and mark != ".":
        return None
    try:
        values = _floats(cells)
    except pa.ArrowInvalid:
        return None
    infinite = np.isinf(values)
    if infinite.any():
        values = np.where(infinite, np.nan, values)
    return Numbers(values, infinite, np.zeros(len(values), bool))


def _floats(cells: pa.Array) -> Floats:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _read_written(table: Table, keys: list[str]) -> dict[str, _Readings]:
    """Read short columns many at a time: for a form, starting on a column is all of the cost."""
    at_once = max(CELLS_AT_ONCE // max(len(table), 1), 1)
    found: dict[str, _Readings] = {}
    for start in range(0, len(keys), at_once):
        batch = keys[start : start + at_once]
        found.update(
            zip(batch, _read_both_ways([table.columns[key] for key in batch]), strict=True)
        )
    return found


def _read_both_ways(columns: list[pa.Array]) -> Iterator[_Readings]:
    cells = pa.concat_arrays(columns)
    text = pc.utf8_lower(pc.utf8_normalize(cells, "NFKC"))
    for pattern, plainer in (("[−–—]", "-"), ("’", "'"), (r"^[\s']+|\p{Sc}\s*|[\s\p{Cf}]+$", "")):
        text = pc.replace_substring_regex(text, pattern, plainer)
    filled = ~matches(pc.fill_null(text, ""), MISSING)
    negative, percent = matches(text, NEGATIVE), matches(text, r"%\)?$")
    digits = pc.if_else(negative, pc.utf8_trim(text, "-()% "), pc.utf8_trim(text, "+% "))
    with_point = _digits_as_floats(digits, WITH_POINT, "[, ']", ".")
    with_comma = _digits_as_floats(digits, WITH_COMMA, "[. ']", ",")
    # A workbook's true numbers come with an exponent, and say nothing of how its text is typed.
    typed = ~matches(digits, "e")
    shown = {
        ".": typed & np.isnan(with_comma) & ~np.isnan(with_point),
        ",": typed & np.isnan(with_point) & ~np.isnan(with_comma),
    }
    divisor = np.where(negative, -1, 1) * np.where(percent, 100, 1)
    with_point, with_comma = with_point / divisor, with_comma / divisor
    for rows in np.arange(len(cells)).reshape(len(columns), -1 if len(cells) else 0):
        marks = frozenset(mark for mark, where in shown.items() if where[rows].any())
        yield _Readings(with_point[rows], with_comma[rows], filled[rows], percent[rows], marks)


def _digits_as_floats(digits: pa.Array, pattern: str, separators: str, mark: str) -> Floats:
    valid = pc.if_else(pc.match_substring_regex(digits, pattern), digits, None)
    bare = pc.replace_substring_regex(valid, separators, "")
    values = _floats(pc.replace_substring(bare, mark, "."))
    return np.where(np.isinf(values), np.nan, values)


def _settle(
    table: Table, key: str, written: Mapping[str, _Readings], mark: DecimalMark | None
) -> Numbers:
    """Choose for cells such as 1,234 by the column, else the whole file, else the format."""
    column = written[key]
    in_file = frozenset().union(*(each.marks_shown for each in written.values()))
    marks = {mark} if mark else column.marks_shown or in_file or {table.usual_mark}
    two_ways = np.abs(column.with_point - column.with_comma) > 0
    if two_ways.any() and marks not in ({"."}, {","}):
        index = int(two_ways.argmax())
        raise EwsError(
            recorded(
                "Row {row}, column {column}: {text} is ambiguous, as the file does not show whether"
                ' its separator marks decimals or thousands. Set decimal_mark to "." or "," under'
                " [ingest] in ews.toml.",
                row=str(table.rows[index]),
                column=quoted(table.captions[key]),
                text=quoted(table.columns[key][index]),
            )
        )
    first, second = column.with_point, column.with_comma
    if marks == {","}:
        first, second = second, first
    values = np.where(np.isnan(first), second, first)
    return Numbers(values, column.filled & np.isnan(values), column.has_percent_sign)
