"""A table: columns of cells, one record a row, keyed by what a profile takes each for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from ews.filings.captions import caption_key
from ews.filings.cells import DecimalMark, Integers, Mask, read_text
from ews.filings.limits import check_shape
from ews.filings.places import Place, place_of
from ews.language.recorded import joined


def role_key(role: str) -> str:
    """Key the column of a role in a profile, such as `bank_id`. No caption's key begins so."""
    return f"_{role}"


def term_key(place: Place, captions: Iterable[str]) -> str:
    """Key the column of one term of a sum."""
    return f"{place.key}#{'|'.join(map(caption_key, captions))}"


BANK, NAME, PERIOD, BASIS, RETURN = map(
    role_key, ("bank_id", "bank_name", "period", "basis", "return_name")
)
UNIT, PART, MISALIGNED = map(role_key, ("unit", "part", "misaligned"))


@dataclass(frozen=True)
class Table:
    """A column's key is its role's, else its place's, else its caption's.

    `rows` is each record's row in the file.
    """

    columns: dict[str, pa.Array]
    captions: dict[str, str]
    rows: Integers
    usual_mark: DecimalMark | None = None
    titles: Sequence[str] = ()
    # Keys of the columns that are none in the file, such as a date from its title.
    supplied: frozenset[str] = frozenset()
    # What the header says under a column's caption, such as its unit.
    below_captions: Mapping[str, str] = field(default_factory=dict)
    # The recorded words for each text in the column PART.
    parts: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def cell_columns(self) -> list[pa.Array]:
        return [cells for key, cells in self.columns.items() if key not in self.supplied]

    @property
    def unclaimed(self) -> list[str]:
        """The keys of the columns that are neither a role nor a place of the profile."""
        return [key for key in self.columns if key[0] not in "_@"]

    def find(self, caption: str) -> str | None:
        """Return the key of the column that a profile names so, if the file has it."""
        return next(iter(self.keys_at(place_of(caption))), None)

    def keys_at(self, place: Place) -> list[str]:
        if place.is_sum:
            return [key for key in self.columns if key.startswith(term_key(place, ()))]
        return [place.key] if place.key in self.columns else []

    def text(self, key: str | None) -> pa.Array:
        """Return a column as tidy text, all null if there is no such column."""
        if key is None or key not in self.columns:
            return pa.nulls(len(self), pa.string())
        return read_text(self.columns[key])

    def from_part(self, name: str) -> Self:
        """Say which sheet or file its rows are from, before it is stacked with others."""
        inner = self.columns.get(PART, pa.nulls(len(self))).to_pylist()
        whole = {each: joined([name, self.parts.get(each)], ", ") for each in set(inner)}
        names = pa.array([whole[each] for each in inner], pa.string())
        return replace(
            self,
            columns=self.columns | {PART: names},
            captions=self.captions | {PART: ""},
            supplied=self.supplied | {PART},
            parts={each: each for each in whole.values()},
        )

    def select(self, chosen: Mask | Integers) -> Self:
        indices = np.arange(len(self))[chosen]
        columns = {key: cells.take(indices) for key, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[indices])


def stack(tables: Sequence[Table]) -> Table:
    """Put the tables of several sheets one below another."""
    if len(tables) == 1:
        return tables[0]
    captions = {key: table.captions[key] for table in tables for key in table.columns}
    check_shape(sum(map(len, tables)), len(captions))
    marks = {table.usual_mark for table in tables}
    return Table(
        {key: pa.concat_arrays([_as_text(table, key) for table in tables]) for key in captions},
        captions,
        np.concatenate([table.rows for table in tables]),
        marks.pop() if len(marks) == 1 else None,
        list(dict.fromkeys(title for table in tables for title in table.titles)),
        frozenset().union(*(table.supplied for table in tables)),
        {key: _all_said_below(tables, key) for table in tables for key in table.below_captions},
        {text: words for table in tables for text, words in table.parts.items()},
    )


def _as_text(table: Table, key: str) -> pa.Array:
    cells = table.columns.get(key)
    return cells if cells is not None and pa.types.is_string(cells.type) else table.text(key)


def _all_said_below(tables: Sequence[Table], key: str) -> str:
    return ", ".join(dict.fromkeys(table.below_captions.get(key, "") for table in tables))
