"""Which kind of filing each row is: its basis and its return."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from ews.domain.filing_kinds import (
    CAPITAL_MEASURES,
    MAIN_RETURN,
    SOLO_MAIN,
    Basis,
    FilingKind,
    return_name,
)
from ews.domain.items import ITEMS, ItemKind
from ews.filings.captions import quoted
from ews.filings.cells import Days, Integers, Mask, distinct_texts
from ews.filings.profiles.profile import Profile
from ews.filings.reading.triage import Triage
from ews.filings.table import BASIS, RETURN, Table
from ews.language.recorded import joined, recorded

BASIS_BY_WORD: Final = {
    word: basis.value
    for basis, words in {
        Basis.SOLO: "solo individual standalone stand-alone unconsolidated non-consolidated",
        Basis.CONSOLIDATED: "consolidated group consolidado consolidada консолидированная",
    }.items()
    for word in words.split()
}
AROUND_BASIS: Final = re.compile(r"^(on )?(an? )?|\b(basis|level|return|accounts)$")
# A fraction is a figure, such as a return on equity, and names nothing.
NAME_OF_RETURN: Final = re.compile(r"(?!\d*[.,]\d+(e0)?$)\w[\w ./-]{0,39}")
FEWEST_WEEKS: Final = 3
CORRECT_OR_RENAME: Final = recorded("Correct it, or rename the column if it is something else.")


@dataclass(frozen=True)
class Kinds:
    """`codes` has each row's position in `distinct`."""

    distinct: list[FilingKind]
    codes: Integers

    def __getitem__(self, index: int) -> FilingKind:
        return self.distinct[self.codes[index]]

    def of_returns(self, names: Collection[str]) -> Mask:
        return np.array([each.return_name in names for each in self.distinct], bool)[self.codes]

    def with_return(self, name: str) -> Self:
        return type(self)([each._replace(return_name=name) for each in self.distinct], self.codes)

    def columns(self, rows: Integers) -> dict[str, list[str]]:
        """Return the columns for a delivery's rows. There are none if all are solo and main."""
        if set(self.distinct) <= {SOLO_MAIN}:
            return {}
        kinds = [self[row] for row in rows.tolist()]
        return {name: [getattr(each, name) for each in kinds] for name in FilingKind._fields}


def read_kinds(table: Table, profile: Profile, triage: Triage) -> Kinds:
    def read(
        key: str, usual: str, meaning: Callable[[str], str | None], why: Callable[[str], str]
    ) -> tuple[list[str], Integers]:
        if key not in table.columns:
            return [usual], np.zeros(len(table), np.int64)
        words, which = distinct_texts(table.columns[key])
        meant = [meaning(return_name(word)) if word else usual for word in words]
        triage.set_aside(
            np.array([each is None for each in meant], bool)[which],
            "bad_kind",
            lambda index: joined([why(quoted(words[which[index]])), CORRECT_OR_RENAME]),
            table.captions[key],
        )
        names, codes = np.unique([each or usual for each in meant], return_inverse=True)
        return names.tolist(), codes[which]

    usual_return = return_name(profile.return_name)
    bases, basis = read(BASIS, profile.basis, _as_basis, _no_basis)
    names, name = read(RETURN, usual_return, _as_name, _no_name)
    found, codes = np.unique(basis * len(names) + name, return_inverse=True)
    pairs = (divmod(each, len(names)) for each in found.tolist())
    return Kinds([FilingKind(str(bases[one]), names[other]) for one, other in pairs], codes)


def _no_basis(text: str) -> str:
    return recorded("{text} is not solo or consolidated.", text=text)


def _no_name(text: str) -> str:
    return recorded("{text} is not the name of a return.", text=text)


def _as_basis(text: str) -> str | None:
    return BASIS_BY_WORD.get(AROUND_BASIS.sub("", text).strip())


def _as_name(word: str) -> str | None:
    return re.sub(r"(?<=\d)e0$", "", word) if NAME_OF_RETURN.fullmatch(word) else None


def is_unnamed_return(kinds: Kinds, days: Days, figures: Callable[[], Collection[str]]) -> bool:
    """Tell a file that names no return, but is dated by the day, from one with mistaken dates.

    It has neither capital nor income, or else it runs from week to week.
    """
    days = days[~np.isnat(days)]
    months = days.astype("datetime64[M]")
    next_days = days + np.timedelta64(1, "D")
    is_inside = (days != months) & (next_days.astype("datetime64[M]") == months)
    if 2 * is_inside.sum() <= len(days) or not kinds.of_returns([MAIN_RETURN]).all():
        return False
    gaps = np.diff(np.unique(days[is_inside])).astype(np.int64)
    if len(gaps) + 1 >= FEWEST_WEEKS and gaps.min() == 7 and not (gaps % 7).any():
        return True
    return not any(
        name in CAPITAL_MEASURES or (name in ITEMS and ITEMS[name].kind is ItemKind.INCOME)
        for name in figures()
    )
