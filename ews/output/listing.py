"""Rows under named columns, and the files that they can be exported as."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from enum import Enum
from itertools import islice
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

from ews.errors import EwsError
from ews.language.recorded import Recorded, english

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray
    from xlsxwriter.worksheet import Worksheet

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
FLAT_ALREADY = {str, float, int, type(None)}
BLANK_LINE = '""'
DATE_COLUMNS = ("period", "as_of", "since", "deadline")
EXCEL_MAX_ROWS = 1_048_575
# The first so many decide how wide each column of a workbook is.
ROWS_MEASURED = 500
ROWS_AT_A_TIME = 5_000
# Whole numbers up to here are written without a decimal point.
LARGEST_WHOLE = 1e15
# Python writes anything smaller with an exponent.
SMALLEST_DECIMAL = 1e-4


@dataclass(frozen=True)
class Listing:
    """Cells are plain Python values, with None for what is missing."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of_records(cls, columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> Self:
        return cls(columns, [[record[column] for column in columns] for record in records])

    @classmethod
    def of(cls, columns: Sequence[str], rows: Iterable[object]) -> Self:
        """Take each row's attributes of those names."""
        cells = ([getattr(row, column) for column in columns] for row in rows)
        return cls(columns, [[c.value if isinstance(c, Enum) else c for c in row] for row in cells])

    @classmethod
    def of_frame(cls, frame: "pd.DataFrame") -> Self:
        frame = frame.replace([math.inf, -math.inf], math.nan)
        frame = frame.assign(**{key: frame[key].dt.date for key in frame.select_dtypes("datetime")})
        return cls(list(frame.columns), frame.to_numpy(object, na_value=None).tolist())

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=list(self.columns))
        days = [key for key in frame if key in DATE_COLUMNS or key.endswith(("_on", "_until"))]
        return frame.astype(dict.fromkeys(days, "datetime64[us]"))

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def to_csv(self) -> bytes:
        lines = _csv_lines(map(_csv_cell, row) for row in (self.columns, *self.rows))
        return "\n".join([*lines, ""]).encode()

    def to_json(self) -> bytes:
        return to_json(self.records())

    def to_xlsx(self, sheet_name: str = "ews") -> bytes:
        return to_workbook({sheet_name: self})


def frame_to_csv(frame: "pd.DataFrame") -> Iterator[bytes]:
    """Yield what its listing's `to_csv` would give, and never hold it all as Python values."""
    yield Listing(list(frame.columns), []).to_csv()
    for rows in _slices(frame):
        lines = map(",".join, zip(*(_csv_cells(column) for _, column in rows.items()), strict=True))
        # A line of one blank cell would be taken for no line.
        yield "".join([f"{line or BLANK_LINE}\n" for line in lines]).encode()


def frame_to_json(frame: "pd.DataFrame") -> Iterator[bytes]:
    """Yield what its listing's `to_json` would give, in pieces likewise."""
    yield b"["
    for number, rows in enumerate(_slices(frame)):
        yield (b", " if number else b"") + Listing.of_frame(rows).to_json().strip()[1:-1]
    yield b"]\n"


def to_json(content: object) -> bytes:
    text = json.dumps(content, default=lambda day: day.isoformat(), ensure_ascii=False)
    return f"{text}\n".encode()


def to_workbook(
    sheets: Mapping[str, Listing], number_formats: Mapping[str, str] | None = None
) -> bytes:
    """Write real numbers and dates, and text that stays text. Formats are keyed by column."""
    import xlsxwriter

    options = {
        "in_memory": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd",
    }
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as workbook:
        # A fixed moment, so that the same figures give the same bytes.
        workbook.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        bold = workbook.add_format({"bold": True, "bottom": 1})
        for name, listing in sheets.items():
            if len(listing.rows) > EXCEL_MAX_ROWS:
                raise EwsError(f"Excel holds {EXCEL_MAX_ROWS:,} rows at most. Use --format csv.")
            sheet = workbook.add_worksheet(name)
            for number, column in enumerate(listing.columns):
                sheet.write_string(0, number, column, bold)
                if number_format := (number_formats or {}).get(column):
                    style = workbook.add_format({"num_format": number_format})
                    sheet.set_column(number, number, None, style)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(listing.rows), len(listing.columns) - 1)
            rows = enumerate(listing.rows, start=1)
            _write_rows(sheet, islice(rows, ROWS_MEASURED))
            sheet.autofit(450)
            _write_rows(sheet, rows)
    return content.getvalue()


def _write_rows(sheet: "Worksheet", rows: Iterable[tuple[int, Sequence[object]]]) -> None:
    for row, cells in rows:
        for column, cell in enumerate(cells):
            if type(cell) is float or type(cell) is int:
                sheet.write_number(row, column, cell)
            # Left to itself the writer would take some text for a formula or a link.
            elif isinstance(cell := _flat(cell), str):
                sheet.write_string(row, column, cell)
            elif cell is not None:
                sheet.write(row, column, cell)


def _slices(frame: "pd.DataFrame") -> Iterator["pd.DataFrame"]:
    for start in range(0, len(frame), ROWS_AT_A_TIME):
        yield frame.iloc[start : start + ROWS_AT_A_TIME]


def _csv_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    lines: list[str] = []
    # Unless its lines end in one, the writer may leave a carriage return in a cell unquoted.
    csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n").writerows(rows)
    return [line[:-2] for line in lines]


def _csv_cells(column: "pd.Series") -> list[str]:
    """Write each value as it stands in a line, sparing millions of calls where the type allows."""
    if column.dtype == "float64":
        return _csv_numbers(column.to_numpy())
    # Names, dates and notes repeat. A column of objects may hold lists, which cannot be counted.
    places = None
    if column.dtype != object:
        places, distinct = column.factorize(use_na_sentinel=False)
        column = distinct.to_series()
    values = Listing.of_frame(column.to_frame("value")).rows
    texts = ["" if value is None else str(_csv_cell(value)) for (value,) in values]
    different = list(set(texts) - {""})
    quoted = {"": "", **dict(zip(different, _csv_lines(zip(different)), strict=True))}
    written = [quoted[text] for text in texts]
    return written if places is None else [written[place] for place in places.tolist()]


def _csv_numbers(numbers: "NDArray[np.float64]") -> list[str]:
    import msgspec
    import numpy as np

    is_small = abs(numbers) < LARGEST_WHOLE
    is_whole = is_small & (np.trunc(numbers) == numbers)
    is_decimal = is_small & ~is_whole & (abs(numbers) >= SMALLEST_DECIMAL)
    is_other = np.isfinite(numbers) & ~is_whole & ~is_decimal
    cells = np.full(len(numbers), "", object)
    cells[is_whole] = list(map(str, numbers[is_whole].astype("int64").tolist()))
    cells[is_other] = list(map(str, numbers[is_other].tolist()))
    if is_decimal.any():
        # msgspec finds the same shortest digits as `repr`, several times as fast.
        decimals = msgspec.json.encode(numbers[is_decimal].tolist()).decode()[1:-1]
        cells[is_decimal] = np.array(decimals.split(","), object)
    return cells.tolist()


def _flat(cell: object) -> object:
    if type(cell) in FLAT_ALREADY:
        return cell
    if isinstance(cell, Recorded):
        return english(cell)
    if isinstance(cell, list):
        return " ".join(map(str, cell))
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, dict) else cell


def _csv_cell(cell: object) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < LARGEST_WHOLE else cell
    if isinstance(cell, date):
        return cell.isoformat()
    cell = _flat(cell)
    # A spreadsheet would run such text as a formula; the apostrophe keeps it text.
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
