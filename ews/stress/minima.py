"""Each bank's legal minima of capital, how far it falls short, and at what shock it first does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np

from ews.domain.condition import DECIMALS_COMPARED, NO, YES, Comparison, parse_condition
from ews.domain.filing_kinds import FilingKind
from ews.ratios.timeline import NO_ROW, Column
from ews.rules.evidence import Evidence
from ews.rules.in_force import RuleInForce
from ews.rules.judgement import Measured
from ews.rules.mistakes import MistakenLimit, vetted
from ews.rules.rulebook import Rule, rulebooks_for, rules_of
from ews.settings.rules import Limit
from ews.stress.books import Book, Books
from ews.stress.scenario import Scenario
from ews.stress.shocked import Shock

LEGAL_RATIOS: Final = ("R2", "R3", "cet1_ratio", "leverage_ratio")
# For a bank of which none of those can be computed.
FALLBACK_RATIO, FALLBACK_RULE = "R1", "thin_equity"

LARGEST_MULTIPLE: Final = 10
# Gains can offset losses, so the first breach is sought in steps before it is narrowed down.
MULTIPLES_TRIED: Final = np.linspace(0, LARGEST_MULTIPLE, 41)
MULTIPLE_DECIMALS, AMOUNT_DECIMALS = 4, 6
# Enough to reach those decimals: of a step, and of any amount that a float can hold so finely.
HALVINGS_OF_A_STEP, HALVINGS_OF_AN_AMOUNT = 16, 54
TOLERANCE: Final = 10.0**-DECIMALS_COMPARED


@dataclass(frozen=True)
class Minimum:
    """The `least` that one ratio may be in one kind of filing. It is missing where none holds."""

    book: Book
    key: str
    least: Column

    @property
    def is_computable(self) -> Column:
        return ~np.isnan(self.least + self.book.quotient(self.key, {}).numerator)

    def deficit(self, shock: Shock) -> Column:
        """Return the capital that is lacking, and less than nothing where there is room."""
        capital, base = self.book.quotient(self.key, shock.changes_in(self.book))
        return self.least * base - capital

    def is_breached(self, shock: Shock) -> Column:
        """A ready ratio whose amounts are not known is taken as it was filed."""
        capital, base = self.book.quotient(self.key, shock.changes_in(self.book))
        least = self.least - TOLERANCE / 4
        as_filed = self.book.ratio(self.key) < least
        return np.where(np.isnan(capital), as_filed, capital < least * base)


def minima_of(books: Books) -> list[Minimum]:
    """Return the limits in force whose breach is critical. Buffers and rules of thumb are not."""
    found: dict[tuple[FilingKind | None, str], Column] = {}
    for kind, key, rows, limit in _limits_in_force(books.evidence):
        least = found.setdefault((kind, key), np.full(len(books.banks), np.nan))
        places = books.by_kind[kind].places[rows]
        np.fmax.at(least, places[places != NO_ROW], limit)
    minima = [Minimum(books.by_kind[kind], key, least) for (kind, key), least in found.items()]
    legal = [each for each in minima if each.key in LEGAL_RATIOS]
    has_legal = np.any([each.is_computable for each in legal], axis=0)
    return legal + [
        Minimum(each.book, each.key, np.where(has_legal, np.nan, each.least))
        for each in minima
        if each.key == FALLBACK_RATIO
    ]


def in_breach(minima: list[Minimum], shock: Shock) -> Column:
    breached = (each.is_breached(shock) for each in minima)
    return np.any([np.zeros(len(shock.books.banks), bool), *breached], axis=0)


def capital_shortfall(books: Books, minima: list[Minimum], scenario: Scenario) -> Column:
    """Return the least further capital that meets every minimum, and NaN where none is known.

    It is sought, as new cash also swells the assets, and spares securities in a run.
    """
    minima = [each for each in minima if each.is_computable.any()]

    def deficit(new_capital: Column | float) -> Column:
        shock = Shock(books, scenario, new_capital=new_capital)
        unknown = np.full(len(books.banks), np.nan)
        return np.fmax.reduce([unknown, *(each.deficit(shock) for each in minima)])

    # What is at its limit to the last decimal that rules compare is not short of it.
    lacking = np.maximum(deficit(0), 0) * in_breach(minima, Shock(books, scenario))
    if not (lacking > 0).any():
        return lacking
    # This is enough for any minimum under 90%.
    least = _least(lambda new: deficit(new) <= 0, 0 * lacking, 10 * lacking, HALVINGS_OF_AN_AMOUNT)
    # Rounded up, but not for the noise in a float's last digits.
    return np.ceil(least * 10**AMOUNT_DECIMALS - 1e-5) / 10**AMOUNT_DECIMALS + 0.0


def breaking_point(books: Books, minima: list[Minimum], scenario: Scenario) -> Column:
    """Return the multiple of the shocks at which capital or cash first falls short, if any."""
    minima = [each for each in minima if not np.isnan(each.least + each.book.ratio(each.key)).all()]

    def is_broken(times: Column | float) -> Column:
        shock = Shock(books, scenario, times)
        return in_breach(minima, shock) | (shock.effect.liquidity_shortfall > 0)

    first = np.full(len(books.banks), np.nan)
    for times in MULTIPLES_TRIED if scenario.sizes else [0.0]:
        first[np.isnan(first) & is_broken(times)] = times
        if not np.isnan(first).any():
            break
    high = np.nan_to_num(first)
    least = _least(is_broken, np.maximum(high - MULTIPLES_TRIED[1], 0), high, HALVINGS_OF_A_STEP)
    return np.where(np.isnan(first), np.nan, least.round(MULTIPLE_DECIMALS))


def _least(holds: Callable[[Column], Column], low: Column, high: Column, halvings: int) -> Column:
    """Narrow down, for all banks at once, where something that holds at `high` begins to."""
    for _ in range(halvings if (low < high).any() else 0):
        middle = (low + high) / 2
        is_enough = holds(middle)
        low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
    return high


def _limits_in_force(evidence: Evidence) -> Iterator[tuple[FilingKind | None, str, Column, float]]:
    sector, settings = evidence.standing.sector, evidence.standing.settings
    for listed in rules_of(rulebooks_for(sector.jurisdiction, settings), settings):
        if listed.limited_names.isdisjoint({*LEGAL_RATIOS, FALLBACK_RATIO}):
            continue
        rule = vetted(listed, settings.rules.limits, evidence.of_every_figure)
        for kind, measured in _judged(rule, evidence):
            for limit, rows in RuleInForce(rule, sector).shared_out(measured, kind):
                for floor, holds in _floors(rule, limit, measured.of(rows)):
                    above = TOLERANCE if floor.sign == "<=" else 0
                    yield kind, str(floor.measure), rows[holds], floor.limit + above


def _judged(rule: Rule, evidence: Evidence) -> Iterator[tuple[FilingKind | None, Measured]]:
    for main in evidence.main_returns:
        yield from ((main.kind, each) for each in (main.latest, main.last_known(rule.measures)))
    for other in evidence.other_returns:
        yield other.kind, other.lately(rule.limited_measures)


def _floors(rule: Rule, limit: Limit, measured: Measured) -> Iterator[tuple[Comparison, Column]]:
    """Yield each floor under a ratio, with the filings that it alone would put in breach."""
    for grade in () if isinstance(limit, MistakenLimit) else rule.grades(limit):
        if grade.severity != "critical" and (rule.key != FALLBACK_RULE or grade.name):
            continue
        condition = parse_condition(grade.breached_when)
        floors = [
            each
            for each in condition.comparisons
            if each.sign in ("<", "<=") and str(each.measure) in (*LEGAL_RATIOS, FALLBACK_RATIO)
        ]
        measured.truth(condition)
        met = measured.truths | dict.fromkeys(floors, np.full(len(measured.rows), NO))
        for floor in floors:
            yield floor, condition.truth(met | {floor: np.full(len(measured.rows), YES)}) == YES
