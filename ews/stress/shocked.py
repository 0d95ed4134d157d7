"""The sector as it would have filed, had the shocks come on the day of each bank's last filing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from ews.domain.formula import parse_formula
from ews.domain.items import ITEMS, SHOCK_TO, SHOCKED
from ews.ratios.timeline import NO_ROW, Column
from ews.sector.sector import Sector
from ews.stress.books import Book, Books, Changes
from ews.stress.scenario import Scenario
from ews.stress.shocks import Effect, effect_of


@dataclass(frozen=True)
class Shock:
    """A scenario on some books, at some `times` its size and with `new_capital` beyond its own.

    Consolidated figures are shocked in their own right, so a subsidiary's loss reaches its parent.
    """

    books: Books
    scenario: Scenario
    times: Column | float = 1.0
    new_capital: Column | float = 0.0
    _effects: dict[str | None, Effect] = field(default_factory=dict)

    @property
    def effect(self) -> Effect:
        """On each bank's own basis."""
        return self._effect_on(None)

    def changes_in(self, book: Book) -> Changes:
        return self._effect_on(book.kind.basis if book.kind else None).changes

    def sector(self) -> Sector:
        """Return the sector of these banks, shocked in every kind of filing."""
        books, evidence = self.books, self.books.evidence

        def shocked(filings: pd.DataFrame, book: Book) -> pd.DataFrame:
            changes = self.changes_in(book).items()
            return _shocked(filings, book, {key: each for key, each in changes if each.any()})

        others = evidence.other_filings.items()
        return replace(
            evidence.standing.sector,
            filings=shocked(evidence.standing.ledger.filings, books.scored),
            other_filings={kind: shocked(each, books.by_kind[kind]) for kind, each in others},
        )

    def _effect_on(self, basis: str | None) -> Effect:
        if basis not in self._effects:
            exposure = partial(self.books.exposure, basis=basis)
            self._effects[basis] = effect_of(self.scenario, exposure, self.times, self.new_capital)
        return self._effects[basis]


def _shocked(filings: pd.DataFrame, book: Book, changes: Changes) -> pd.DataFrame:
    # Formulas name a column in any case.
    names = {str(name).lower(): name for name in filings}
    moved = chain(_items(book, changes), _ratios(book, changes)) if changes else ()
    columns = {
        names.get(key.lower(), key): pd.Series(values[book.is_own], copy=False)
        for key, values in moved
    }
    return filings.reset_index(drop=True).assign(**columns)


def _items(book: Book, changes: Changes) -> Iterator[tuple[str, Column]]:
    """Change each where it was last filed: a gap in the latest filing must not hide the shock."""
    ledger = book.ledger

    def added(name: str, values: Column) -> Column:
        rows = book.rows_giving(name)
        values[rows[rows != NO_ROW]] += changes[name][rows != NO_ROW]
        return values

    # A shock may leave figures that would be doubted in a filing. So doubts are settled first.
    yield SHOCKED, np.ones(len(ledger.filings))
    for name in {*ITEMS, *changes} - ledger.indicators.keys():
        is_changed, is_income = name in changes, ledger.is_income(name)
        if is_changed and is_income:
            yield SHOCK_TO + name, added(name, np.zeros(len(ledger.filings)))
        if ledger.has(name) and is_changed and not is_income:
            yield name, added(name, ledger.credible(name).copy())
        elif ledger.has(name) and ledger.impossible(name).any():
            yield name, ledger.credible(name)


def _ratios(book: Book, changes: Changes) -> Iterator[tuple[str, Column]]:
    """Move the ratios that would not follow their items: the ready ones, and those carried."""
    ledger = book.ledger
    for key, indicator in ledger.indicators.items():
        formula = parse_formula(indicator.formula)
        if key in formula.names or formula.looks_back or not book.is_touched(key, changes).any():
            continue
        rows = book.rows_giving(key)
        is_stale = (rows != NO_ROW) & ((rows != book.latest) | ~np.isnan(ledger.filed(key)[rows]))
        if not is_stale.any():
            continue
        values = ledger.filed(key).copy()
        moved = book.moved(key, changes)
        is_moved = is_stale & book.is_touched(key, changes) & np.isfinite(moved)
        # A ratio of nothing to nothing is missing for good reason, and its items will give it.
        is_moved &= book.quotient(key, {}).denominator != 0
        values[(book.latest if book.is_main else rows)[is_moved]] = moved[is_moved]
        yield key, values
