"""A block: one header on a sheet and the rows below it, as a profile sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from ews.errors import EwsError
from ews.filings.addresses import column_at, column_letters
from ews.filings.captions import quoted
from ews.filings.cells import Integers, Mask, is_empty, matches
from ews.filings.layout.header import Header
from ews.filings.layout.lines import Lines
from ews.filings.places import Labels, Part, Place, place_of
from ews.filings.profiles.profile import Profile
from ews.filings.sheet import Sheet
from ews.language.recorded import joined, recorded, remarked


@dataclass(frozen=True)
class Block:
    """Its titles begin at row `top`, its header's main row is `main`, and it ends before `stop`."""

    sheet: Sheet
    profile: Profile
    header: Header
    top: int
    main: int
    stop: int
    # The codes to put right, if the file has lost its leading zeros.
    full_codes: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return max(self.stop - self.header.end, 0)

    @property
    def row_numbers(self) -> Integers:
        return self.sheet.row_numbers_between(self.header.end, self.header.end + len(self))

    @cached_property
    def titles(self) -> list[str]:
        return [cell for row in range(self.top, self.main) for cell in self.sheet.row(row) if cell]

    def cells(self, column: int) -> pa.Array:
        return self.sheet.columns[column].slice(self.header.end, len(self))

    def labels(self, column: int) -> pa.Array:
        """Return a column of ids, dates or codes, in which a merged cell serves all its rows."""
        spans = [
            span
            for span in self.sheet.merged
            if span.left == column and self.header.end <= span.top < min(span.bottom, self.stop)
        ]
        if not spans:
            return self.cells(column)
        source = np.arange(self.sheet.height)
        for span in spans:
            source[span.top : span.bottom + 1] = span.top
        is_blank = np.all([is_empty(self.cells(each)) for each in self.header.headings], axis=0)
        rows = pa.array(source[self.header.end : self.stop], mask=is_blank)
        return self.sheet.columns[column].take(rows)

    def misaligned(self) -> Mask | None:
        """Find rows that end before the header does, or go on past it: cells may have slid."""
        header = range(self.main, self.header.end)
        if (widths := self.sheet.widths) is None or not header:
            return None
        last = max(n for row in header for n, cell in enumerate(self.sheet.row(row), 1) if cell)
        found = widths[self.header.end : self.stop] < last
        for column in range(widths[header].max(), len(self.sheet.columns)):
            found |= matches(self.cells(column), r"\S")
        return found

    def has_column(self, choices: Sequence[str]) -> bool:
        return any(self.columns_at(place_of(text)) for text in choices)

    def column(self, choices: Sequence[str]) -> int | None:
        """Return the column of the first of these captions that the header has."""
        for place in map(place_of, choices):
            if columns := self.columns_at(place):
                return self.only(place, columns)
        return None

    @cached_property
    def is_optional(self) -> bool:
        """Such a sheet gives only the figures that name it."""
        return self.profile.is_optional(self.sheet.name)

    def columns_at(self, place: Place, row_keys: int = 0) -> list[int]:
        """Return the columns that a place fits, where its first parts are `row_keys`."""
        if not place.is_on(self.sheet.name):
            return []
        if not place.sheet and self.is_optional and place in self.profile.figure_places:
            return []
        if not row_keys and place.text in self.profile.lettered_columns.values():
            return [column for column in self.header.headings if column == column_at(place.text)]
        find = self.header.columns_named if place.is_sum else self.header.columns_under
        if parts := place.parts[row_keys:]:
            return find(parts, from_top=place.is_from_top)
        values = (self.columns_at(place_of(text)) for text in self.profile.columns.value)
        return next(filter(None, values), [])

    def only(self, place: Place, columns: Sequence[int]) -> int:
        """Refuse a caption that fits several columns, unless they hold the same."""
        first, *others = columns
        for other in others:
            if not self.cells(first).equals(self.cells(other)):
                one, another = map(self.describe, (first, other))
                both = {"caption": quoted(place.text), "one": one, "other": another}
                fault = (
                    recorded("More than one row is named {caption}: {one} and {other}.", **both)
                    if self.sheet.is_turned
                    else recorded(
                        "More than one column is named {caption}: {one} and {other}.", **both
                    )
                )
                fix = recorded(
                    'Rename one, or tell them apart in a profile, as in "Loans | Total".'
                )
                raise EwsError(joined([fault, fix]))
        return first

    def describe(self, column: int) -> str:
        at = (
            recorded("row {row}", row=str(column + 1))
            if self.sheet.is_turned
            else recorded("column {column}", column=column_letters(column))
        )
        caption = quoted(self.header.headings[column], 100)
        if not self.sheet.name:
            return remarked(caption, at)
        return recorded(
            "{caption} ({row_or_column} of {sheet})",
            caption=caption,
            row_or_column=at,
            sheet=quoted(self.sheet.name),
        )

    @cached_property
    def key_columns(self) -> list[int]:
        """The columns whose cells say which figure a row holds, if each row holds one."""
        found = (self.column(choices) for choices in self.profile.row_keys)
        return [column for column in found if column is not None]

    @cached_property
    def lines(self) -> Lines:
        keys = [self.labels(each) for each in self.key_columns]
        return Lines(keys, self.header.ignored, self.full_codes)

    def lines_at(self, place: Place) -> list[int]:
        lines = self.lines.fitting(place.parts[: len(self.profile.row_keys)])
        return [e for e in lines if len(self.rows_at(place, e))] if place.heading else lines

    def rows_at(self, place: Place, line: int) -> Integers:
        """Return a line's rows or, if the place has a heading, the first below each such."""
        rows = self.lines.rows(line)
        if place.heading is None:
            return rows
        # A section that lacks the line must not borrow it from the next.
        keys = len(self.profile.row_keys)
        alike = (e for e in self.profile.figure_places if e.parts[:keys] == place.parts[:keys])
        headings = {each.heading for each in alike if each.heading}
        starts = sorted((at, e == place.heading) for e in headings for at in self._starts_of(e))
        is_own = {np.searchsorted(rows, at, side="right"): own for at, own in starts}
        return rows[[n for n, own in is_own.items() if own and n < len(rows)]]

    def _starts_of(self, heading: Part) -> list[int]:
        """A title, like no heading at all, stands before the first row."""
        is_title = not heading.key or bool(Labels(self.titles).fitting(heading))
        return [-1] * is_title + self.lines.rows_named(heading).tolist()

    def has(self, place: Place) -> bool:
        keys = len(self.profile.row_keys)
        if len(self.key_columns) < keys:
            return False
        if keys and not self.lines_at(place):
            return False
        return bool(self.columns_at(place, keys))

    @cached_property
    def figures_found(self) -> set[str]:
        """The keys of the profile's places that it has."""
        return {place.key for place in self.profile.figure_places if self.has(place)}
