"""A whole stress test: each bank before and after, and the sector's totals."""

from collections import defaultdict
from collections.abc import Collection, Iterable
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
from ews.domain.stress import NO_FILING, Lack
from ews.domain.vocabulary import Severity
from ews.errors import EwsError
from ews.language.recorded import did_you_mean
from ews.ratios.timeline import Column
from ews.sector.bases import members_of
from ews.stress.brief import BriefAssessment
from ews.stress.figures import measure, rests_on_older_figures, unmoved_ratios
from ews.stress.judging import books_of, findings_after
from ews.stress.scenario import Scenario
from ews.stress.shocked import Shock
from ews.stress.shocks import Cause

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
    effect, (figures, lacks) = shock.effect, measure(shock)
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
        those(rests_on_older_figures(books, effect)),
        [each for each, is_unmoved in unmoved_ratios(shock) if those(is_unmoved)],
    )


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
