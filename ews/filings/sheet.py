"""A sheet: the cells of a file before anything is known of their meaning, and how many can be."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Final, Self

import pyarrow as pa

from ews.errors import EwsError
from ews.filings.cells import DecimalMark, Integers, text_column

# Thirty years of every US bank are 220 MB and 943,615 rows.
MAX_FILE_BYTES: Final = 1_000_000_000
MAX_UNPACKED_BYTES: Final = 1_000_000_000
MAX_XML_BYTES: Final = 20_000_000
MAX_ROWS: Final = 5_000_000
MAX_COLUMNS: Final = 5_000
MAX_CELLS: Final = 150_000_000
MAX_SET_ASIDE_ROWS: Final = 50_000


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


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise EwsError(f"It has {count:,} {what}, and the limit is {limit:,}. Split it up.")


def check_file_size(path: Path) -> None:
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")


def check_shape(rows: int, columns: int) -> None:
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_CELLS, "cells")
