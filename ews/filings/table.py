"""A table: columns of cells found by their captions, one record a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from ews.errors import EwsError
from ews.filings.captions import matching_keys, quoted
from ews.filings.cells import DecimalMark, Integers, Mask, read_text

# Keys of columns that the layout supplies. No caption's key has an underscore.
BANK, PERIOD, SHEET, MISALIGNED = "_bank", "_period", "_sheet", "_misaligned"


@dataclass(frozen=True)
class Table:
    """`columns` and `captions` are both by caption key. `rows` is each record's row in the file."""

    columns: dict[str, pa.Array]
    captions: dict[str, str]
    rows: Integers
    usual_mark: DecimalMark | None = None
    titles: Sequence[str] = ()
    # Keys of captions that stand over more than one column.
    repeated: frozenset[str] = field(default_factory=frozenset)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def cell_columns(self) -> list[pa.Array]:
        """The columns that are in the file, and not supplied by its layout."""
        return [cells for key, cells in self.columns.items() if not key.startswith("_")]

    def find(self, captions: Iterable[str]) -> str | None:
        """Return the key of the first of these captions that the table has."""
        for caption in captions:
            keys = matching_keys(caption, self.columns)
            if len(keys) > 1 or self.repeated.intersection(keys):
                raise EwsError(
                    f"More than one column is named {quoted(caption)}. Remove or rename one."
                )
            if keys:
                return keys[0]
        return None

    def text(self, key: str | None) -> pa.Array:
        """Return a column as tidy text, all null if there is no such column."""
        if key is None or key not in self.columns:
            return pa.nulls(len(self), pa.string())
        return read_text(self.columns[key])

    def with_column(self, key: str, caption: str, cells: pa.Array) -> Self:
        return replace(
            self, columns=self.columns | {key: cells}, captions=self.captions | {key: caption}
        )

    def select(self, chosen: Mask | Integers) -> Self:
        indices = np.arange(len(self))[chosen]
        columns = {key: cells.take(indices) for key, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[indices])


def stack(tables: Sequence[Table]) -> Table:
    """Put the tables of several sheets one below another."""
    if len(tables) == 1:
        return tables[0]
    captions = {key: caption for table in tables for key, caption in table.captions.items()}
    return Table(
        {key: pa.concat_arrays([table.text(key) for table in tables]) for key in captions},
        captions,
        np.concatenate([table.rows for table in tables]),
        titles=[title for table in tables for title in table.titles],
        repeated=frozenset().union(*(table.repeated for table in tables)),
    )
