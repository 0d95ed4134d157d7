"""A whole stress test: each bank before and after, and the sector's totals."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Final

import numpy as np
import pandas as pd

from ews.assess import Assessment
from ews.domain.alerts import Finding
from ews.domain.indicator import Indicator
from ews.domain.items import ITEMS
from ews.domain.stress import NO_FILING, NO_MINIMUM, Lack, UnderStress
from ews.domain.vocabulary import Severity
from ews.errors import EwsError
from ews.language.recorded import did_you_mean
from ews.models.accounts import known_in
from ews.ratios.timeline import Column
from ews.sector.bases import members_of
from ews.stress.books import Books
from ews.stress.brief import BriefAssessment
from ews.stress.judging import books_of, findings_after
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
MOMENTS: Final = ("before", "after")


@dataclass(frozen=True)
class Outcome:
    """What a scenario does to some live banks.

    banks: by bank_id, those that break first at the top. Its columns are bank_name, period,
        total_assets, loss, loss_CAUSE, tax_relief, profit, capital_shortfall, liquidity_shortfall,
        breaking_point, in_breach of a minimum (1 or 0), is_counted in totals, and KEY_before and
        KEY_after of equity, severity and each of RATIOS. KEY_base_... is what a ratio divides by.
        head is the bank itself, or the one whose consolidated figures take it in.
        on_book_equity is 1 where no legal minimum can be computed, and one on R1 serves.
    causes: the parts of the loss that the scenario has.
    findings: by bank, what would be wrong, the gravest first.
    lacks: by bank, what could not be assessed.
    assumed_duration, carried: the banks for which one was assumed, or an older figure was used.
    unmoved: the other ready ratios that some bank is judged on as filed, for want of their amounts.
    """

    scenario: Scenario
    before: Assessment
    banks: pd.DataFrame
    causes: list[Cause]
    findings: dict[str, list[Finding]]
    lacks: dict[str, list[Lack]]
    assumed_duration: list[str]
    carried: list[str]
    unmoved: list[Indicator]

    @property
    def period(self) -> date:
        return self.before.calendar.period

    @cached_property
    def assessed(self) -> pd.DataFrame:
        return self.banks[self.banks["loss"].notna()]

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The banks behind the totals. A group is never counted with its members."""
        return self.assessed[self.assessed["is_counted"] | (len(self.banks) == 1)]

    @property
    def causes_unassessed(self) -> list[Cause]:
        """Those that the scenario has, and that no bank has the items for."""
        return [each for each in self.causes if not self.banks[f"loss_{each}"].count()]

    def total(self, column: str) -> float | None:
        return float(self.counted[column].sum()) if self.counted[column].count() else None

    def total_of_worst(self, amounts: pd.Series) -> float | None:
        """Add up what banks lack. For a group, take its head's or its members', if more."""
        if not amounts.count():
            return None
        banks = self.banks.loc[amounts.index]
        by_level = amounts.groupby([banks["head"], banks["is_counted"]]).sum()
        return float(by_level.groupby("head").max().sum())

    def sector_ratio(self, key: str, moment: str) -> float | None:
        """Return the sum over the sum, among the banks that have the ratio before and after."""
        known = self.counted.dropna(subset=[f"{key}_after", f"{key}_base_before"])
        base = known[f"{key}_base_{moment}"]
        return float((known[f"{key}_{moment}"] * base).sum() / base.sum()) if base.sum() else None

    @cached_property
    def is_short(self) -> pd.Series:
        """Mark the banks that lack capital or cash after the shocks."""
        return (self.banks[["in_breach", "liquidity_shortfall"]] > 0).any(axis=1)

    @property
    def share_of_assets_short(self) -> float | None:
        assets = self.assessed["total_assets"]
        whole = self.total_of_worst(assets)
        return (self.total_of_worst(assets[self.is_short]) or 0) / whole if whole else None


def stress_test(
    before: BriefAssessment, scenario: Scenario, bank_ids: Collection[str] | None = None
) -> Outcome:
    """Test some live banks, or all. A bank's result is the same whichever others are asked for."""
    _refuse_unknown_items(scenario, before)
    live = before.population.live if bank_ids is None else before.population.live.loc[[*bank_ids]]
    books = books_of(before, None if bank_ids is None or not live["usable"].any() else live.index)
    shock = Shock(books, scenario)
    effect, (figures, lacks) = shock.effect, _measure(shock)
    unfiled = {bank_id: [Lack(NO_FILING)] for bank_id in live.index.difference(books.banks)}

    tested = books.banks[effect.is_assessed].intersection(live.index)
    findings = _by_bank(findings_after(before, shock, tested) if len(tested) else ())
    banks = live[["bank_name", "period"]].join(figures)
    is_assessed = banks["loss"].notna()
    # No rule can see an outflow that was never paid, and a bank that cannot pay has failed.
    after = _worst(findings, banks).mask(banks["liquidity_shortfall"] > 0, Severity.CRITICAL.value)
    sector = before.sector
    heads = members_of(sector.register, sector.groups).to_dict() | sector.parents.to_dict()
    banks = banks.assign(
        severity_before=_worst(_by_bank(e for e in before.found if e.bank_id in live.index), banks),
        severity_after=after.where(is_assessed),
        is_counted=~banks.index.isin(sector.counted_in_parent | sector.groups),
        head=[heads.get(bank_id, bank_id) for bank_id in banks.index.tolist()],
    )
    banks = banks.sort_values(["breaking_point", "R1_after"], kind="stable")

    def those(is_marked: Column) -> list[str]:
        return [*books.banks[is_marked & effect.is_assessed].intersection(banks.index)]

    is_assumed = np.isnan(books.exposure("securities_duration")) & (
        books.exposure("securities") > 0
    )
    return Outcome(
        scenario,
        before,
        banks,
        [each for each in Cause if each in effect.losses],
        findings,
        {key: each for key, each in lacks.items() if key in banks.index} | unfiled,
        those(is_assumed & bool(scenario.rate_rise and scenario.assumed_duration is not None)),
        those(_is_carried(books, effect)),
        [each for each, is_unmoved in _unmoved(shock) if those(is_unmoved)],
    )


def under_stress(assessment: Assessment, scenario: Scenario) -> dict[str, UnderStress]:
    """Return what a run records of each bank that a scenario can be assessed for."""
    # No model judges here, so the columns that the rules have worked out will do.
    shock = Shock(Books(assessment.rules.evidence), scenario)
    if not shock.effect.is_assessed.any():
        return {}
    figures, lacks = _measure(shock, ratios=("R1", "R2"))
    figures = figures[shock.effect.is_assessed & figures.index.isin(assessment.standing.banks)]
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


def _measure(
    shock: Shock, ratios: Iterable[str] = RATIOS
) -> tuple[pd.DataFrame, dict[str, list[Lack]]]:
    """Return the figures of `Outcome.banks`, which need no second judgement, and the lacks."""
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


def _unmoved(shock: Shock) -> Iterator[tuple[Indicator, Column]]:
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


def _is_carried(books: Books, effect: Effect) -> Column:
    is_carried = np.zeros(len(books.banks), bool)
    for item in {*(item for _, item in effect.lacking), "total_equity", "risk_weighted_assets"}:
        is_carried |= (books.scored.months_old(item) > 0) & ~np.isnan(books.exposure(item))
    return is_carried


def _by_bank(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    by_bank = defaultdict(list)
    for each in sorted(findings, key=lambda each: -each.severity.level):
        by_bank[each.bank_id].append(each)
    return dict(by_bank)


def _worst(findings: dict[str, list[Finding]], banks: pd.DataFrame) -> pd.Series:
    worst = {key: each[0].severity.value for key, each in findings.items()}
    return pd.Series(worst, dtype="str").reindex(banks.index)


def _refuse_unknown_items(scenario: Scenario, before: Assessment) -> None:
    """A misspelt item must not pass for one that no bank files."""
    known = {*ITEMS, *(key.lower() for key in before.sector.figures_filed)}
    for item in scenario.loan_losses:
        if item not in ITEMS and item in before.standing.ledger.indicators:
            raise EwsError(f"loan_losses.{item}: this is a ratio. Name an amount.")
        if item.lower() not in known:
            raise EwsError(f"loan_losses: no filing has {item}.{did_you_mean(item, known)}")
