"""Each bank's figures as it last gave them, and what its ratios become when the items change."""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np
import pandas as pd

from ews.domain.filing_kinds import CONSOLIDATED_MAIN, Basis, FilingKind
from ews.domain.formula import Formula, parse_formula
from ews.domain.items import AMOUNTS, SHOCK_INPUTS
from ews.ratios.compute import Ledger
from ews.ratios.gaps import MONTHS_CARRIED
from ews.ratios.timeline import NO_ROW, Column, latest_rows, take
from ews.rules.evidence import Evidence
from ews.sector.calendar import month_numbers

# By item, how much is added to each bank's figure.
Changes = Mapping[str, Column]
ColumnNamed = Callable[[str], Column]

# A ready R2 gives risk-weighted assets from capital, and a ready R3 then gives tier 1.
STEPS_INFERRED: Final = 2
# A column that never passes either of these, the second a share of assets, holds no money.
LARGEST_IN_PERCENT, NEGLIGIBLE_SHARE = 1000, 1e-4


class Quotient(NamedTuple):
    """A ratio's two sides. The numerator agrees with the ratio as it is judged, ready or not."""

    numerator: Column
    denominator: Column

    @property
    def value(self) -> Column:
        return self.numerator / np.where(self.denominator == 0, np.nan, self.denominator)


@dataclass(frozen=True)
class Book:
    """One kind of filing, or with no `kind` the scored ones. Its answers are arrays over `banks`.

    Another return lies among the main filings, which give the items that it lacks.
    """

    kind: FilingKind | None
    ledger: Ledger
    is_own: Column
    banks: pd.Index
    _rows: dict[tuple[str, bool], Column] = field(default_factory=dict)
    _ratios: dict[str, Column] = field(default_factory=dict)
    _sides_filed: dict[str, list[Column]] = field(default_factory=dict)
    _items: dict[tuple[str, int], Column] = field(default_factory=dict)

    @property
    def is_main(self) -> bool:
        return self.kind is None or self.kind.is_main

    @cached_property
    def latest(self) -> Column:
        return self.last_rows(self.is_own)

    def last_rows(self, is_marked: Column) -> Column:
        """Return each bank's last row among the marked, else NO_ROW."""
        ends = self._ends
        marked = np.append(NO_ROW, np.flatnonzero(is_marked))
        last = marked[np.searchsorted(marked, ends, "right") - 1]
        last[last <= np.append(NO_ROW, ends[:-1])] = NO_ROW
        rows, places = np.full(len(self.banks), NO_ROW), self.places[ends]
        rows[places[places != NO_ROW]] = last[places != NO_ROW]
        return rows

    @cached_property
    def _ends(self) -> Column:
        return latest_rows(self.ledger.filings)

    @cached_property
    def places(self) -> Column:
        """For each row, where its bank is in `banks`."""
        ends = self._ends
        found = self.banks.get_indexer(self.ledger.filings["bank_id"].iloc[ends])
        return np.repeat(found, np.diff(ends, prepend=-1))

    def rows_giving(self, name: str, *, own: bool = True) -> Column:
        if (name, own) not in self._rows:
            is_given = ~np.isnan(self.ledger.column(name))
            self._rows[name, own] = self.last_rows(is_given & (self.is_own | (not own)))
        return self._rows[name, own]

    def ratio(self, key: str) -> Column:
        if key not in self._ratios:
            self._ratios[key] = take(self.ledger.column(key), self.rows_giving(key))
        return self._ratios[key]

    def item(self, name: str, steps: int = STEPS_INFERRED) -> Column:
        """Return a figure, else what a ready ratio implies of it. Income is a year's."""
        if (name, steps) not in self._items:
            known = take(self.ledger.column(name), self.rows_giving(name, own=False))
            for implied in self._implied(name, steps - 1) if steps else ():
                known = np.where(np.isnan(known), implied, known)
            self._items[name, steps] = known
        return self._items[name, steps]

    def months_old(self, name: str) -> Column:
        """How long before its latest filing each bank last gave an item. 0 if it never did."""
        rows = self.rows_giving(name, own=False)
        return np.nan_to_num(take(self._months, self.latest) - take(self._months, rows))

    def quotient(self, key: str, changes: Changes) -> Quotient:
        """Return an indicator after some changes. It is missing if they cannot be followed."""
        sides = _sides(parse_formula(self.ledger.indicators[key].formula))
        # A worst case is no quotient.
        ratio = np.where(np.isinf(self.ratio(key)), np.nan, self.ratio(key))
        if key not in self._sides_filed:
            self._sides_filed[key] = [_on_one_filing(e, self._figures(key, {})) for e in sides]
        top, bottom = self._sides_filed[key]
        figures = self._figures(key, changes)
        new_top, new_bottom = (
            (_on_one_filing(e, figures) for e in sides) if changes else (top, bottom)
        )
        return Quotient(ratio * bottom + (new_top - top), new_bottom + 0 * ratio)

    def moved(self, key: str, changes: Changes) -> Column:
        """Return an indicator's value after some changes, and as it was where they pass it by."""
        is_touched = self.is_touched(key, changes)
        if not is_touched.any():
            return self.ratio(key)
        return np.where(is_touched, self.quotient(key, changes).value, self.ratio(key))

    def is_touched(self, key: str, changes: Changes) -> Column:
        is_touched = np.zeros(len(self.banks), bool)
        for name in set(parse_formula(self.ledger.indicators[key].formula).names) - {key}:
            if name in self.ledger.indicators:
                is_touched |= self.is_touched(name, changes)
            elif name in changes:
                is_touched |= changes[name] != 0
        return is_touched

    def _figures(self, key: str, changes: Changes) -> ColumnNamed:
        def figure(name: str) -> Column:
            if name not in self.ledger.indicators:
                return self.item(name) + changes.get(name, 0)
            return self.ratio(key) if name == key else self.moved(name, changes)

        return figure

    def _implied(self, name: str, steps: int) -> Iterator[Column]:
        def figure(other: str) -> Column:
            return self.item(other, steps)

        for key, (top, bottom) in self._ready.items():
            if str(top) == name:
                yield self.ratio(key) * _on_one_filing(bottom, figure)
            elif str(bottom) == name:
                yield Quotient(_on_one_filing(top, figure), self.ratio(key)).value

    @cached_property
    def _ready(self) -> dict[str, tuple[Formula, Formula]]:
        filed = (each for key, each in self.ledger.indicators.items() if self.ledger.has(key))
        return {each.key: _sides(parse_formula(each.formula)) for each in filed}

    @cached_property
    def _months(self) -> Column:
        return month_numbers(self.ledger.filings["period"]).astype(float)


@dataclass(frozen=True)
class Books:
    """Every kind of filing of some banks and groups. The first is the one that is scored."""

    evidence: Evidence
    _exposures: dict[tuple[str, str | None], Column] = field(default_factory=dict)

    @cached_property
    def banks(self) -> pd.Index:
        standing, others = self.evidence.standing, self.evidence.other_filings
        filers = others[CONSOLIDATED_MAIN]["bank_id"] if CONSOLIDATED_MAIN in others else ()
        groups = sorted(standing.sector.groups.intersection(filers) - {*standing.banks.tolist()})
        return standing.banks.append(pd.Index(groups, standing.banks.dtype, name="bank_id"))

    @cached_property
    def by_kind(self) -> dict[FilingKind | None, Book]:
        return {
            kind: Book(kind, ledger, is_own, self.banks)
            for kind, ledger, is_own in self.evidence.ledgers()
        }

    @property
    def scored(self) -> Book:
        return self.by_kind[None]

    @cached_property
    def own_basis(self) -> Column:
        """The one that each bank is scored on. A group's is consolidated."""
        sector = self.evidence.standing.sector
        is_consolidated = self.banks.isin(sector.on_consolidated | sector.groups)
        return np.where(is_consolidated, Basis.CONSOLIDATED.value, Basis.SOLO.value)

    def on_basis(self, basis: str | None = None) -> Iterator[tuple[Book, Column]]:
        """Yield each book, main returns first, with the banks that it has on a basis.

        By default that is each bank's own.
        """
        for kind, book in self.by_kind.items():
            of_book = kind.basis if kind else self.own_basis
            yield book, np.broadcast_to(of_book == (basis or self.own_basis), len(self.banks))

    def item(self, name: str) -> Column:
        """Return a figure of each bank's main return, however old."""
        known = np.full(len(self.banks), np.nan)
        for book, applies in self.on_basis():
            if book.is_main:
                known = np.where(applies & np.isnan(known), book.item(name), known)
        return known

    def exposure(self, name: str, basis: str | None = None) -> Column:
        """Return the item that a shock acts on: the newest in any return, of the past year.

        On another `basis` than a bank's own, its own figure serves where none is filed.
        """
        if (name, basis) not in self._exposures:
            known = self.exposure(name) if basis else np.full(len(self.banks), np.nan)
            is_current = np.zeros(len(self.banks), bool)
            for book, applies in () if self._is_a_ratio(name) else self.on_basis(basis):
                age, figure = book.months_old(name), book.item(name)
                is_usable = applies & ~is_current & (age <= MONTHS_CARRIED) & ~np.isnan(figure)
                known = np.where(is_usable, figure, known)
                is_current |= is_usable & (age == 0) & book.is_main
            self._exposures[name, basis] = known
        return self._exposures[name, basis]

    def _is_a_ratio(self, name: str) -> bool:
        """Supervisors file ratios under these names too. As money they would lose nothing."""
        if name not in SHOCK_INPUTS or name in self.scored.ledger.indicators:
            return name in SHOCK_INPUTS
        sector = self.evidence.standing.sector

        def largest(key: str) -> float:
            filed = (sector.filings, *sector.other_filings.values())
            return max((each[key].abs().max() for each in filed if key in each), default=0.0)

        bound = min(LARGEST_IN_PERCENT, NEGLIGIBLE_SHARE * largest("total_assets"))
        return name in AMOUNTS and 0 < largest(name) < bound


def _sides(formula: Formula) -> tuple[Formula, Formula]:
    match formula.tree:
        case ast.BinOp(top, ast.Div(), bottom):
            return Formula(top), Formula(bottom)
    return formula, parse_formula("1")


@dataclass(frozen=True)
class _NoPast:
    """Stands for the earlier filings, where only the last one is at hand."""

    figures: ColumnNamed

    def latest(self, name: str) -> Column:
        return self.figures(name)

    def average(self, values: Column) -> Column:
        return values

    def sector_mean(self, values: Column, of: Formula) -> Column:
        return values * np.nan

    def ago(self, values: Column, months: int, of: Formula) -> Column:
        return values * np.nan

    lowest = volatility = ago


def _on_one_filing(formula: Formula, figures: ColumnNamed) -> Column:
    return formula.evaluate(figures, _NoPast(figures))
