"""CSV and its kin."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ews.errors import EwsError
from ews.filings.limits import check_rows, check_shape
from ews.filings.sheet import Sheet
from ews.language.recorded import recorded

DELIMITERS = "\t;,|^~¦"
SAMPLE_CHARACTERS = 20_000


def read_delimited(text: str) -> Sheet:
    lines = max(text.count("\n"), text.count("\r")) + (not text.endswith(("\n", "\r")))
    check_rows(lines)
    delimiter = _find_delimiter(text[:SAMPLE_CHARACTERS])
    sheet = _read_regular(text, delimiter, lines) or _read_irregular(text, delimiter)
    return replace(sheet, usual_mark="." if delimiter == "," else None)


def _find_delimiter(sample: str) -> str:
    """Choose the character that gives the most cells on lines with equally many."""
    lines = re.sub(r'"[^"\n]*"', "", sample).splitlines()[:60]

    def regularity(delimiter: str) -> tuple[int, int]:
        lines_by_count = np.bincount([line.count(delimiter) for line in lines], minlength=2)
        count = int(lines_by_count[1:].argmax()) + 1
        # Decimal commas can be as regular as a delimiter, but are not in the header.
        return int(lines_by_count[count]) * min(count, 2), count

    return max(DELIMITERS, key=regularity)


def _read_regular(text: str, delimiter: str, lines: int) -> Sheet | None:
    """Read a file of one record a line, all equally wide, ten times faster. None for any other."""
    if f'{delimiter} "' in text:
        return None
    width = text[:SAMPLE_CHARACTERS].partition("\n")[0].count(delimiter) + 1
    check_shape(lines, width)
    names = [str(number) for number in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            arrow_csv.ParseOptions(delimiter=delimiter),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != lines:
        return None
    return Sheet([column.chunk(0) for column in table.combine_chunks().columns])


def _read_irregular(text: str, delimiter: str) -> Sheet:
    records = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    try:
        rows.extend(records)
    except csv.Error:
        raise _open_quote(len(rows) + 1) from None
    widths = np.array([len(row) for row in rows])
    check_shape(len(rows), int(widths.max()))
    if records.line_num > len(rows):
        _check_quotes_close(rows, delimiter, int(np.median(widths)))
    return replace(Sheet.from_rows(rows), widths=widths)


def _check_quotes_close(rows: list[list[str]], delimiter: str, width: int) -> None:
    """A stray quotation mark swallows the lines after it, which would then go unmissed."""
    for number, row in enumerate(rows, start=1):
        for cell in row:
            if len(cell.splitlines()) > 1 and cell.count(delimiter) >= max(width - 1, 2):
                raise _open_quote(number)


def _open_quote(row: int) -> EwsError:
    return EwsError(
        recorded(
            "Row {row} has a quotation mark that is not closed, or a cell far too long.",
            row=str(row),
        )
    )
