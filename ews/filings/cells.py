"""Columns of cells: their types, and their text made tidy and otherwise left as it is."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Days = NDArray[np.datetime64]

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]

UNTIDY = r"[^ -~]|  |^ | $|^$"
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ufeff]")
NUMBER = re.compile(r"[-+−(]?\W?\d[\d\s.,'’]*(e[-+]?\d+)?\W{0,3}")
MORE_THAN_DIGITS = r"[^-\d\s.,e]"
# Stands for a formula that has no result.
UNCALCULATED = "#UNCALCULATED"


def text_column(cells: Iterable[object]) -> pa.Array:
    return pa.array([_cell_text(cell) for cell in cells], pa.string())


def _cell_text(cell: object) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell or None
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, float) and "." in repr(cell) and "e" not in repr(cell):
        # The exponent shows that the point in a true number is no thousands separator.
        return f"{cell!r}e0"
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def matches(cells: pa.Array, pattern: str) -> Mask:
    found = pc.match_substring_regex(cells, pattern)
    return (found.fill_null(False) if found.null_count else found).to_numpy(zero_copy_only=False)


def is_empty(cells: pa.Array) -> Mask:
    return cells.is_null().to_numpy(zero_copy_only=False)


def flags(rows: Mask) -> pa.Array:
    """Keep a mask as a column of cells, which is filled where it is true."""
    return pc.if_else(rows, "yes", None)


def read_text(cells: pa.Array) -> pa.Array:
    """Return single-spaced text without control characters, and null for none."""
    if pa.types.is_floating(cells.type):
        cells = text_column(pc.if_else(pc.is_nan(cells), None, cells).to_pylist())
    if not pa.types.is_string(cells.type):
        return cells.cast(pa.string())
    untidy = matches(cells, UNTIDY)
    if not untidy.any():
        return cells
    return pc.replace_with_mask(
        cells, untidy, text_column(map(tidy, cells.filter(untidy).tolist()))
    )


def distinct_texts(cells: pa.Array) -> tuple[list[str], Integers]:
    """Return a column's different cells as tidy text, and which of them each row has."""
    distinct = cells.dictionary_encode(null_encoding="encode")
    return read_text(distinct.dictionary).fill_null("").to_pylist(), distinct.indices.to_numpy()


def value_numbers(cells: pa.Array) -> Integers:
    """Give equal cells one number, counting in order of appearance."""
    return cells.dictionary_encode(null_encoding="encode").indices.to_numpy().astype(np.int64)


def map_distinct(cells: pa.Array, change: Callable[[str], str | None]) -> pa.Array:
    """Apply a function to a column of text, once for each different value."""
    distinct = cells.dictionary_encode()
    return text_column(map(change, distinct.dictionary.to_pylist())).take(distinct.indices)


def as_typed(ids: pa.Array) -> pa.Array:
    """Undo ="007" and '007, which keep zeros in Excel, and 46.0, which a gap in a column causes."""
    if pc.any(pc.or_(pc.starts_with(ids, "="), pc.starts_with(ids, "'"))).as_py():
        ids = pc.replace_substring_regex(ids, r"""^(?:="(\d+)"|'(\d+))$""", r"\1\2")
    # Beside 46.1, the id 46.0 is meant as it is.
    if pc.any(pc.ends_with(ids, ".0")).as_py() and not matches(ids, r"^\d+\.\d*[1-9]").any():
        return pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
    return ids


def tidy(text: str) -> str:
    return " ".join(INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def one_spelling(names: pd.Series) -> pd.Series:
    """Keep `South`, `SOUTH` and `South.` from being three groups. The first spelling stands."""
    folded = names.fillna("").str.normalize("NFKC").str.casefold().str.removesuffix(".")
    return names.groupby(folded).transform("first")


def as_strings(cells: pa.Array) -> pd.api.extensions.ExtensionArray:
    """Hand text to pandas without copying it."""
    return pd.array(cells, dtype="str")
