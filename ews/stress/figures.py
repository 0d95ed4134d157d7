"""What a shock does to each bank's figures. These need no second judgement of the bank."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final

import numpy as np
import pandas as pd

from ews.assess import Assessment
from ews.domain.indicator import Indicator
from ews.domain.stress import NO_MINIMUM, Lack, UnderStress
from ews.models.accounts import known_in
from ews.ratios.timeline import Column
from ews.sector.bank_rows import among
from ews.stress.books import Books
from ews.stress.minima import (
    FALLBACK_RATIO,
    LEGAL_RATIOS,
    Minimum,
    breaking_point,
    capital_shortfall,
    in_breach,
    minima_of,
)
from ews.stress.scenario import Scenario
from ews.stress.shocked import Shock
from ews.stress.shocks import Cause, Effect

RATIOS: Final = ("R1", *LEGAL_RATIOS, "R6", "liquid_assets_ratio")
# The ratios that the law limits, and what each needs if it is filed ready and is to be moved.
AMOUNT_BEHIND: Final = {
    **dict.fromkeys(LEGAL_RATIOS, "risk_weighted_assets"),
    "leverage_ratio": "total_assets",
    "lcr": "high_quality_liquid_assets",
}


def under_stress(assessment: Assessment, scenario: Scenario) -> dict[str, UnderStress]:
    """Return what a run records of each bank that a scenario can be assessed for."""
    # No model judges here, so the columns that the rules have worked out will do.
    shock = Shock(Books(assessment.rules.evidence), scenario)
    if not shock.effect.is_assessed.any():
        return {}
    figures, lacks = measure(shock, ratios=("R1", "R2"))
    figures = figures[shock.effect.is_assessed & among(figures.index, assessment.standing.banks)]
    keys, recorded = scenario.model_dump(exclude_defaults=True, exclude={"source"}), {}
    for bank_id, own in zip(figures.index.tolist(), known_in(figures), strict=True):
        ratio = "R2" if "R2_after" in own else "R1"
        named = (f"{ratio}_before", f"{ratio}_after", "capital_shortfall", "liquidity_shortfall")
        before, after, capital, cash = (own.get(key) for key in named)
        recorded[bank_id] = UnderStress(
            keys, own["loss"], ratio, before, after, capital, cash,
            own.get("breaking_point"), lacks.get(bank_id, []),
        )  # fmt: skip
    return recorded


def measure(
    shock: Shock, ratios: Iterable[str] = RATIOS
) -> tuple[pd.DataFrame, dict[str, list[Lack]]]:
    """Return the figures of `Outcome.banks`, and what could not be assessed of each bank."""
    books, scenario, effect = shock.books, shock.scenario, shock.effect
    minima, equity = minima_of(books), books.item("total_equity")
    before = {"total_assets": books.item("total_assets"), "equity_before": equity}
    after = {
        "loss": effect.loss,
        **{f"loss_{each}": effect.losses.get(each, np.nan * equity) + 0.0 for each in Cause},
        "tax_relief": effect.tax_relief,
        "profit": effect.profit,
        "equity_after": equity + effect.changes["total_equity"],
        "capital_shortfall": capital_shortfall(books, minima, scenario),
        "liquidity_shortfall": effect.liquidity_shortfall,
        "in_breach": in_breach(minima, shock),
    }
    for key in ratios:
        before[f"{key}_before"], before[f"{key}_base_before"] = _ratio(books, key)
        after[f"{key}_after"], after[f"{key}_base_after"] = _ratio(books, key, shock)
    after = {key: np.where(effect.is_assessed, each, np.nan) for key, each in after.items()}
    before["breaking_point"] = breaking_point(books, minima, scenario)
    fallbacks = (each.is_computable for each in minima if each.key == FALLBACK_RATIO)
    before["on_book_equity"] = np.any([np.zeros(len(equity), bool), *fallbacks], axis=0) * 1.0

    lacks = defaultdict(list)
    for lack, is_lacking in _lacks(shock, minima):
        for bank_id in books.banks[is_lacking].tolist():
            lacks[bank_id].append(lack)
    return pd.DataFrame(before | after, books.banks), dict(lacks)


def _ratio(books: Books, key: str, shock: Shock | None = None) -> tuple[Column, Column]:
    """Return a ratio and its base, from the first of a bank's returns that gives it."""
    value = base = np.full(len(books.banks), np.nan)
    for book, applies in reversed([*books.on_basis()]):
        gives, changes = (
            applies & ~np.isnan(book.ratio(key)),
            shock.changes_in(book) if shock else {},
        )
        value = np.where(gives, book.moved(key, changes), value)
        base = np.where(gives, book.quotient(key, changes).denominator, base)
    return value, base


def _lacks(shock: Shock, minima: list[Minimum]) -> Iterator[tuple[Lack, Column]]:
    books = shock.books
    for (key, item), is_lacking in shock.effect.lacking.items():
        yield Lack(key, item), is_lacking
    for key, item in AMOUNT_BEHIND.items():
        yield Lack(key, item), _cannot_follow(shock, key)
    has_minimum = np.any([each.is_computable for each in minima], axis=0)
    yield Lack(NO_MINIMUM), ~(has_minimum | books.banks.isin(books.evidence.standing.branches))


def unmoved_ratios(shock: Shock) -> Iterator[tuple[Indicator, Column]]:
    ledgers = [book.ledger for book in shock.books.by_kind.values()]
    for key, indicator in shock.books.evidence.indicators.items():
        if key not in AMOUNT_BEHIND and any(each.has(key) for each in ledgers):
            yield indicator, _cannot_follow(shock, key)


def _cannot_follow(shock: Shock, key: str) -> Column:
    """Mark the banks that give a ratio in some filing, but not the amounts that would move it."""
    is_lost = np.zeros(len(shock.books.banks), bool)
    for book in shock.books.by_kind.values():
        moved = book.quotient(key, changes := shock.changes_in(book)).numerator
        is_lost |= np.isfinite(book.ratio(key)) & book.is_touched(key, changes) & np.isnan(moved)
    return is_lost


def rests_on_older_figures(books: Books, effect: Effect) -> Column:
    is_carried = np.zeros(len(books.banks), bool)
    for item in {*(item for _, item in effect.lacking), "total_equity", "risk_weighted_assets"}:
        is_carried |= (books.scored.months_old(item) > 0) & ~np.isnan(books.exposure(item))
    return is_carried
