"""Printing a frame that may have a million rows, without ever holding it as Python values."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ews.cli.options import Format
from ews.cli.output import Shown, chosen_format, say, show
from ews.output.listing import FORMULA_STARTS, Listing
from ews.system.files import writing_whole

if TYPE_CHECKING:
    import pandas as pd

ROWS_AT_A_TIME = 20_000


def show_frame(
    frame: "pd.DataFrame",
    format: Format | None,
    out: Path | None,
    *,
    shown: Shown,
    when_empty: str,
) -> None:
    format = chosen_format(format, out)
    if format is Format.TABLE:
        shown = {column: spec for column, spec in shown.items() if column in frame}
        frame = frame[list(shown)]
    if len(frame) <= ROWS_AT_A_TIME or format not in (Format.CSV, Format.JSON):
        show(Listing.of_frame(frame), format, out, shown=shown, when_empty=when_empty)
        return
    pieces = _csv_pieces(frame) if format is Format.CSV else _json_pieces(frame)
    if out is None:
        sys.stdout.buffer.writelines(pieces)
        return
    with out.open("wb") if out.exists() and not out.is_file() else writing_whole(out) as stream:
        stream.writelines(pieces)
    say(f"Wrote {out}")


def _slices(frame: "pd.DataFrame") -> Iterator["pd.DataFrame"]:
    for start in range(0, len(frame), ROWS_AT_A_TIME):
        yield frame.iloc[start : start + ROWS_AT_A_TIME]


def _csv_pieces(frame: "pd.DataFrame") -> Iterator[bytes]:
    import pyarrow as pa
    from pyarrow import csv

    yield Listing(list(frame.columns), []).to_csv()
    for rows in _slices(frame):
        rows = rows.replace([float("inf"), float("-inf")], float("nan"))
        for key, text in rows.select_dtypes("str").items():
            rows[key] = text.mask(text.str.startswith(FORMULA_STARTS), "'" + text)
        for key, days in rows.select_dtypes("datetime").items():
            rows[key] = days.astype("date32[pyarrow]")
        piece = pa.BufferOutputStream()
        table = pa.Table.from_pandas(rows, preserve_index=False)
        csv.write_csv(table, piece, csv.WriteOptions(include_header=False))
        yield piece.getvalue()


def _json_pieces(frame: "pd.DataFrame") -> Iterator[bytes]:
    for number, rows in enumerate(_slices(frame)):
        yield b", " if number else b"["
        yield Listing.of_frame(rows).to_json().strip()[1:-1]
    yield b"]\n"
