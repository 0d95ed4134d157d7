"""Reading a profile's [cells]: beside a label, at an address, or in a sheet's or file's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from pathlib import PurePath
from typing import Final, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ews.filings.addresses import cell_at
from ews.filings.captions import caption_key
from ews.filings.cells import MORE_THAN_DIGITS, matches, tidy
from ews.filings.delivery import ReadOptions
from ews.filings.layout.block import Block
from ews.filings.layout.titles import days_in
from ews.filings.places import Labels, Part, Place, place_of
from ews.filings.profiles.profile import Profile
from ews.filings.sheet import Sheet

FILE_NAME: Final = "file name"
SHEET_NAME: Final = "sheet name"


class Labelled(NamedTuple):
    row: int
    value: str | None


@dataclass(frozen=True)
class LabelledCells:
    sheets: Sequence[Sheet]
    blocks: Sequence[Block]
    profile: Profile
    options: ReadOptions

    @cached_property
    def by_role(self) -> dict[str, dict[str, list[Labelled]]]:
        """For each role under [cells], what each sheet gives, from the top."""
        return {
            role: {sheet.name: self._find(sheet, role, choices) for sheet in self.sheets}
            for role, choices in self.profile.cells
            if choices
        }

    def _find(self, sheet: Sheet, role: str, choices: Sequence[str]) -> list[Labelled]:
        for text in choices:
            if found := list(self._cells_at(sheet, text)):
                return [Labelled(row, self._as_meant(role, cells, row < 0)) for row, cells in found]
        return []

    def _cells_at(self, sheet: Sheet, text: str) -> Iterator[tuple[int, list[str]]]:
        """Yield each row that has the value, which is -1 for a name, and the cells from there."""
        names = {FILE_NAME: PurePath(sheet.file_name).stem, SHEET_NAME: sheet.name}
        place = place_of(text.removeprefix("="))
        if text.lower() in names:
            yield -1, [names[text.lower()]]
        elif not place.is_on(sheet.name):
            return
        elif text.startswith("="):
            row, column = cell_at(text[1:].rpartition("!")[2])
            has_table = any(block.sheet.name == sheet.name for block in self.blocks)
            if (place.sheet or has_table) and row < sheet.height:
                yield row, sheet.row(row)[column : column + 1]
        else:
            yield from self._beside_label(sheet, place)

    def _beside_label(self, sheet: Sheet, place: Place) -> Iterator[tuple[int, list[str]]]:
        """The value follows the label's colon, or is the next filled cell to its right."""
        upright = (b for b in self.blocks if b.sheet.name == sheet.name and not b.sheet.is_turned)
        headers = {row for each in upright for row in range(each.main, each.header.end)}
        found = [
            at for at in self._words[sheet.name].places(place.parts[-1]) if at[0] not in headers
        ]
        for row, column in found:
            # Further down, the same word in another column is some line's caption.
            if column == found[0][1]:
                label, *others = sheet.row(row)[column:]
                filled = filter(str.strip, [label.partition(":")[2], *others])
                yield row, list(takewhile(lambda cell: not self._is_label(cell), filled))

    def _is_label(self, text: str) -> bool:
        known = (label for _, choices in self.profile.cells for label in choices)
        key = caption_key(text.partition(":")[0])
        return text.strip().endswith(":") or any(place_of(x).parts[-1].fits(key) for x in known)

    @cached_property
    def _words(self) -> dict[str, "_Words"]:
        return {sheet.name: _Words(sheet) for sheet in self.sheets}

    def _as_meant(self, role: str, cells: Sequence[str], is_name: bool) -> str | None:
        """Keep the part that the profile's pattern picks, and give a date one spelling."""
        # A comma in a name, if it is not quoted, puts the rest in the next cell.
        texts = (tidy(", ".join(cells[:count])) for count in range(1, len(cells) + 1))
        value = next(filter(None, (self.profile.picked(role, text) for text in texts)), None)
        if role != "period" or not value:
            return value or None
        found = partial(days_in, [value], self.profile, self.options)
        days = found(whole=True) or found(is_name=is_name)
        return str(days.pop()) if len(days) == 1 else value


class _Words:
    """The different texts of a sheet, each up to any colon, indexed as labels."""

    def __init__(self, sheet: Sheet) -> None:
        self._height = sheet.height
        columns = sheet.columns if sheet.captions is None else []
        self._cells = pa.chunked_array(columns, pa.string())
        distinct = self._cells.unique()
        self._texts = distinct.filter(matches(distinct, MORE_THAN_DIGITS))
        self._labels = Labels(text.partition(":")[0] for text in self._texts.to_pylist())

    def places(self, label: Part) -> list[tuple[int, int]]:
        """Return the row and column of each cell that has a label, from the top."""
        if not (found := self._labels.fitting(label)):
            return []
        positions = pc.indices_nonzero(pc.is_in(self._cells, self._texts.take(found)))
        return sorted(divmod(each, self._height)[::-1] for each in positions.to_pylist())
