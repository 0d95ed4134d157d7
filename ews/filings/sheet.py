"""A sheet: the cells of a file before anything is known of their meaning."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Final, NamedTuple, Self

import numpy as np
import pyarrow as pa

from ews.filings.cells import MORE_THAN_DIGITS, NUMBER, DecimalMark, Integers, matches, text_column
from ews.filings.limits import (
    MAX_COLUMNS,
    check_shape,
)
from ews.filings.places import SEPARATOR, Labels, Part

# A sheet is sparse if it spans more cells than this, and many times more than it fills.
SMALL_SHEET_CELLS: Final = 200_000
SPANNED_PER_FILLED: Final = 20
# Even in a sparse sheet, the rows and columns that may hold titles and captions keep their places.
CORNER: Final = 100
TOP_ROWS: Final = 50

# Row and column, from 0, and value.
Cell = tuple[int, int, object]
# Rows are turned into text this many at a time.
ROWS_A_PAGE: Final = 64


class Span(NamedTuple):
    """The first and last row and column of merged cells, from 0."""

    top: int
    left: int
    bottom: int
    right: int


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
    # Each row's number in the file, where empty rows were left out.
    row_numbers: Integers | None = None
    has_uncalculated: bool = False
    merged: Sequence[Span] = ()
    file_name: str = ""
    is_in_code_page: bool = False
    is_turned: bool = False
    _pages: dict[int, list[list[str]]] = field(default_factory=dict, init=False)
    _labels: dict[object, tuple[list[str], Labels]] = field(default_factory=dict, init=False)

    @classmethod
    def from_rows(
        cls, rows: Sequence[Iterable[object]], name: str = "", merged: Iterable[Sequence[int]] = ()
    ) -> Self:
        columns = [text_column(cells) for cells in zip_longest(*rows)]
        return cls(columns, name, merged=_spans(merged, range(len(rows)), range(len(columns))))

    @classmethod
    def from_cells(cls, cells: Sequence[Cell], name: str, merged: Iterable[Sequence[int]]) -> Self:
        """Take only the filled cells, so that a stray one far from the rest costs nothing."""
        by_column: dict[int, dict[int, object]] = defaultdict(dict)
        for row, column, value in cells:
            by_column[column][row] = value
        filled_rows = {row for row, _, _ in cells}
        height, width = max(filled_rows, default=-1) + 1, max(by_column, default=-1) + 1
        kept = CORNER if is_sparse(height, width, len(cells)) else max(height, width)
        rows, columns = _with_first(kept, filled_rows), _with_first(kept, by_column)
        check_shape(len(rows), len(columns))
        texts = [text_column(map(by_column[column].get, rows)) for column in columns]
        numbers = np.array(rows, np.int64) + 1
        return cls(texts, name, row_numbers=numbers, merged=_spans(merged, rows, columns))

    def __post_init__(self) -> None:
        check_shape(self.height, len(self.columns))

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, index: int) -> list[str]:
        """Return a row's cells. Row -1 is the captions of a format that names its columns."""
        if index < 0:
            return self.captions or []
        page, place = divmod(index, ROWS_A_PAGE)
        if page not in self._pages:
            cut = (each.slice(index - place, ROWS_A_PAGE) for each in self.columns)
            pieces = (each.cast(pa.string()).to_pylist() for each in cut)
            self._pages[page] = [[cell or "" for cell in row] for row in zip(*pieces, strict=True)]
        return self._pages[page][place]

    def places_near_top(
        self, parts: Sequence[Part], ignored: re.Pattern[str] | None
    ) -> list[tuple[int, int]]:
        """Return the row and column of each cell in the top rows that one of these parts fits."""
        with_numbers = _may_be_numbers(parts)
        if (ignored, with_numbers) not in self._labels:
            texts = [text for text in self._top_cells if with_numbers or not NUMBER.fullmatch(text)]
            lowest = (text.rpartition(SEPARATOR)[2] for text in texts)
            self._labels[ignored, with_numbers] = texts, Labels(lowest, ignored)
        texts, labels = self._labels[ignored, with_numbers]
        return sorted(at for n in labels.fitting_any(parts) for at in self._top_cells[texts[n]])

    def cells_fitting(
        self, column: int, parts: Sequence[Part], ignored: re.Pattern[str] | None
    ) -> pa.Array:
        """Return the different texts in a column that one of these parts fits."""
        with_numbers = _may_be_numbers(parts)
        if (key := (ignored, with_numbers, column)) not in self._labels:
            cells = self.columns[column].drop_null()
            cells = cells if with_numbers else cells.filter(matches(cells, MORE_THAN_DIGITS))
            texts = cells.unique().to_pylist()
            self._labels[key] = texts, Labels(texts, ignored)
        texts, labels = self._labels[key]
        return pa.array([texts[each] for each in labels.fitting_any(parts)], pa.string())

    @property
    def top_rows(self) -> range:
        """The rows that may hold the first header."""
        return range(-1, 0) if self.captions is not None else range(min(self.height, TOP_ROWS))

    @cached_property
    def _top_cells(self) -> dict[str, list[tuple[int, int]]]:
        places = defaultdict(list)
        for row in self.top_rows:
            for column, text in enumerate(self.row(row)):
                places[text].append((row, column))
        return places

    def row_numbers_between(self, start: int, stop: int) -> Integers:
        if self.row_numbers is None:
            return np.arange(start, stop) + 1
        return self.row_numbers[start:stop]

    @cached_property
    def turned(self) -> Self | None:
        """The sheet with rows and columns swapped. None if it is too long for that."""
        if self.height > MAX_COLUMNS or self.captions is not None:
            return None
        spans = [(each.left, each.top, each.right, each.bottom) for each in self.merged]
        sheet = self.from_rows([cells.to_pylist() for cells in self.columns], self.name, spans)
        return replace(sheet, usual_mark=self.usual_mark, file_name=self.file_name, is_turned=True)


def _may_be_numbers(parts: Iterable[Part]) -> bool:
    """Most cells are numbers and few captions are, so numbers are indexed only on demand."""
    return any(part.key[:1].isdecimal() for part in parts)


def _spans(
    merged: Iterable[Sequence[int]], rows: Sequence[int], columns: Sequence[int]
) -> list[Span]:
    """Fit merged cells to the rows and columns that a sheet keeps."""
    spans = (
        Span(
            bisect_left(rows, top),
            bisect_left(columns, left),
            bisect_right(rows, bottom) - 1,
            bisect_right(columns, right) - 1,
        )
        for top, left, bottom, right in merged
    )
    return [span for span in spans if span.top <= span.bottom and span.left <= span.right]


def is_sparse(rows: int, columns: int, filled: int) -> bool:
    return rows * columns > max(SMALL_SHEET_CELLS, SPANNED_PER_FILLED * filled)


def _with_first(count: int, filled: Collection[int]) -> list[int]:
    return sorted({*range(min(count, max(filled, default=0))), *filled})
