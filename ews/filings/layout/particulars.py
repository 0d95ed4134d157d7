"""A filing's bank, date, basis and return, where they stand outside its table.

They are in labelled cells, a title, the name of the sheet or file, or on the command line.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePath

from ews.domain.filing_kinds import MAIN_RETURN
from ews.domain.periods import period_of
from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.filings.dates import is_period
from ews.filings.delivery import ROLES_NEEDED, ReadOptions
from ews.filings.layout.block import Block
from ews.filings.layout.labelled import LabelledCells
from ews.filings.layout.titles import days_in, titles_of
from ews.filings.profiles.profile import Profile
from ews.filings.sheet import Sheet
from ews.language.recorded import joined, recorded


class Particulars:
    """What the sheets of one file say of the filings in its `blocks`."""

    def __init__(
        self,
        sheets: Sequence[Sheet],
        blocks: Sequence[Block],
        profile: Profile,
        options: ReadOptions,
    ) -> None:
        self.sheets, self.blocks, self.profile, self.options = sheets, blocks, profile, options
        self.notes: list[str] = []
        self._labelled = LabelledCells(sheets, blocks, profile, options).by_role

    @property
    def labels_lacking(self) -> list[str]:
        """The roles that a filing must have, whose labels are nowhere in the file."""
        columns = dict(self.profile.columns)
        return [
            role
            for role in ROLES_NEEDED
            if role in self._labelled
            and not (any(self._labelled[role].values()) or self.options.given(role))
            and not all(block.has_column(columns[role]) for block in self.blocks)
        ]

    @property
    def cover_sheets(self) -> list[Sheet]:
        """The sheets with no table, but with a labelled cell."""
        with_tables = {block.sheet.name for block in self.blocks}
        labelled = {
            name
            for by_sheet in self._labelled.values()
            for name, found in by_sheet.items()
            if any(each.row >= 0 for each in found)
        }
        return [sheet for sheet in self.sheets if sheet.name in labelled - with_tables]

    def of(self, block: Block, role: str) -> str | None:
        """Return the value of a role for a block that has no column for it."""
        if role in self._labelled:
            return self._in_cell(block, role) or self.options.given(role)
        if role == "period" and self.profile.kind == "filings" and not self.profile.columns.period:
            return self._period(block)
        return self.options.given(role)

    def check_agreement(self) -> None:
        """Refuse a form in which one part was left with the last period's date, or another bank."""
        for role in ROLES_NEEDED:
            parts: defaultdict[tuple[str | None, ...], list[Block]] = defaultdict(list)
            for block in self.blocks if role in self._labelled else ():
                roles = (role, "basis", "return_name")
                parts[tuple(self.of(block, each) for each in roles)].append(block)
            for (value, *kind), blocks in parts.items():
                others = {said[0]: rest for said, rest in parts.items() if [*said[1:]] == kind}
                del others[value]
                if others and _figures(blocks).isdisjoint(_figures(*others.values())):
                    other, (elsewhere, *_) = others.popitem()
                    raise _disagreeing(role, _where(value, blocks[0]), _where(other, elsewhere))

    def _in_cell(self, block: Block, role: str) -> str | None:
        """Take the nearest above the block, else the first below, else what other sheets say."""
        by_sheet = self._labelled[role]
        own = by_sheet[block.sheet.name]
        above = [each for each in own if each.row < block.main and not block.sheet.is_turned]
        if own and (value := (above[-1] if above else own[0]).value):
            return value
        if len(own) > 1:
            return None
        return _agreed(found[0].value for found in by_sheet.values() if found)

    def _period(self, block: Block) -> str:
        titled = self._titled(block)
        if titled is None and self._one_of_all is None and not self.options.period:
            name = PurePath(block.sheet.file_name).stem
            if titled := self._one_period([name], is_name=True):
                self.notes.append(recorded("It gives no date, so the date in its name was taken."))
        if period := titled or self._one_of_all or self.options.given("period"):
            return period
        raise EwsError(
            recorded(
                "The profile {profile} names no period column, and no month's end is in the title"
                " or in the name of the sheet or file. Give it on the upload form, or with"
                " --period.",
                profile=self.profile.name,
            )
        )

    def _titled(self, block: Block) -> str | None:
        """A table with no date in its own title shares that of the table above it."""
        above = [b for b in self.blocks if b.sheet is block.sheet and b.main <= block.main]
        dated = (self._one_period(titles_of(each)) for each in reversed(above))
        return next(filter(None, dated), None) or self._one_period([block.sheet.name])

    @cached_property
    def _one_of_all(self) -> str | None:
        return _agreed(map(self._titled, self.blocks))

    def _one_period(self, texts: Sequence[str], is_name: bool = False) -> str | None:
        days = days_in(texts, self.profile, self.options, is_name=is_name)
        if self.profile.return_name == MAIN_RETURN and not self.profile.cells.return_name:
            days = {day for day in days if day.day == 1 or is_period(day)}
        # A 1st stays as it is written, unless the day before stands beside it.
        periods = sorted(str(day) for day in days if day.day > 1 or period_of(day) not in days)
        if (given := self.options.given("period")) in periods:
            return given
        if len(periods) > 1:
            found = ", ".join(periods)
            fault = (
                recorded("The file's name gives more than one period: {periods}.", periods=found)
                if is_name
                else recorded("The title gives more than one period: {periods}.", periods=found)
            )
            raise EwsError(
                joined([fault, recorded("Choose on the upload form, or with --period.")])
            )
        return periods[0] if periods else None


def _agreed(values: Iterable[str | None]) -> str | None:
    distinct = set(filter(None, values))
    return distinct.pop() if len(distinct) == 1 else None


def _figures(*groups: Sequence[Block]) -> set[str]:
    return {key for blocks in groups for block in blocks for key in block.figures_found}


def _disagreeing(role: str, one: str, other: str) -> EwsError:
    return EwsError(
        recorded(
            "Its parts disagree on the bank: {one}, and {other}. Correct one.", one=one, other=other
        )
        if role == "bank_id"
        else recorded(
            "Its parts disagree on the date: {one}, and {other}. Correct one.", one=one, other=other
        )
    )


def _where(value: str | None, block: Block) -> str:
    text, row = quoted(value or ""), str(block.main + 1)
    if not block.sheet.name:
        return recorded("{text} above row {row}", text=text, row=row)
    return recorded(
        "{text} above row {row} of the sheet {sheet}",
        text=text,
        row=row,
        sheet=quoted(block.sheet.name),
    )
