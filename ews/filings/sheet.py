"""A sheet: the cells of a file, before anything is known of their meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ews.filings.limits import check_shape
from ews.filings.options import DecimalMark

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Days = NDArray[np.datetime64]


@dataclass(frozen=True)
class Sheet:
    """Columns of cells, in which an empty cell is null."""

    columns: list[pa.Array]
    name: str = ""
    # Set where the format names its columns; otherwise the header is among the rows.
    captions: list[str] | None = None
    # The decimal mark that is usual in this format, if one is.
    usual_mark: DecimalMark | None = None
    # How many cells each row has, where a row can have too few.
    widths: Integers | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_rows(cls, rows: Sequence[Iterable[object]], name: str = "") -> Self:
        return cls([text_column(cells) for cells in zip_longest(*rows)], name)

    def __post_init__(self) -> None:
        check_shape(self.height, len(self.columns))

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() or "" for column in self.columns]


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
