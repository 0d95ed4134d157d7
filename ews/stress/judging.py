"""Judging shocked banks against their unshocked peers, so that a common shock does not cancel."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import pandas as pd

from ews.assess import Assessment
from ews.domain.alerts import Finding
from ews.domain.formula import Formula, parse_formula
from ews.domain.vocabulary import ABOUT_THE_FILING
from ews.ratios.compute import Ledger, sector_mean_column
from ews.ratios.standing import Standing, standing_of
from ews.rules.evidence import Evidence
from ews.rules.rulebook import rulebooks_for, rules_of
from ews.sector.sector import Sector
from ews.stress.books import Books
from ews.stress.brief import BriefAssessment, turns_of
from ews.stress.shocked import Shock


def books_of(before: Assessment, bank_ids: Collection[str] | None = None) -> Books:
    """Return the books of some banks, or all. They know every indicator that judges a bank."""
    evidence, of_model = before.rules.evidence, before.model.definitions if before.model else {}
    if bank_ids is None and of_model.keys() <= evidence.indicators.keys():
        return Books(evidence)
    standing, others = before.standing, before.population.other_filings
    if bank_ids is not None:
        standing = standing_of(before.sector, bank_ids, before.settings)
        others = {kind: each[each["bank_id"].isin(bank_ids)] for kind, each in others.items()}
        others = {kind: each for kind, each in others.items() if len(each)}
    return Books(Evidence(standing, {**of_model, **evidence.indicators}, others))


def findings_after(before: BriefAssessment, shock: Shock, banks: pd.Index) -> list[Finding]:
    """Return what would be wrong with some of its banks. A filing is as late or thin as it was."""
    if not before.model:
        shock = Shock(
            books_of(before, _with_same_turn(banks, before.standing.banks)), shock.scenario
        )
    found = _assessed(before, shock).findings()
    asked = set(banks.tolist())
    return [
        *(each for each in found if each.bank_id in asked and each.kind not in ABOUT_THE_FILING),
        *(e for e in before.found if e.bank_id in asked and e.kind in ABOUT_THE_FILING),
    ]


def _with_same_turn(banks: pd.Index, sector: pd.Index) -> pd.Index:
    turns = turns_of(sector)
    return banks.union(sector[turns.isin(turns.reindex(banks, fill_value=0))])


def _assessed(before: BriefAssessment, shock: Shock) -> Assessment:
    sector, unshocked = (
        _with_unshocked_means(shock.sector(), before),
        shock.books.evidence.standing.ledger,
    )
    live = before.population.live.loc[shock.books.banks]
    population = replace(before.population, live=live, other_filings=sector.other_filings)
    # A shock changes figures, and not which filings there are.
    ledger = Ledger(
        sector.filings,
        unshocked.indicators,
        sector.stand_ins,
        sector.own_income,
        unshocked.timeline,
    )
    standing = Standing(ledger, sector, before.settings)
    parts = (sector, before.model, before.settings, before.calendar, population, standing)
    return BriefAssessment(*parts, among=before)


def _with_unshocked_means(sector: Sector, before: Assessment) -> Sector:
    evidence, settings = before.rules.evidence, before.settings
    rules = rules_of(rulebooks_for(sector.jurisdiction, settings), settings)
    formulas = [
        *(parse_formula(each.formula) for each in evidence.indicators.values()),
        *(measure for rule in rules for measure in rule.measures),
    ]
    means = {str(mean): mean for formula in formulas for mean in _means_in(formula)}.values()

    def with_means(filings: pd.DataFrame, unshocked: Ledger) -> pd.DataFrame:
        periods, columns = unshocked.filings["period"].to_numpy(), {}
        for mean in means:
            by_period = pd.Series(unshocked.evaluate(mean)).groupby(periods).first()
            columns[sector_mean_column(mean.operands[0])] = filings["period"].map(by_period)
        return filings.assign(**columns)

    ledgers = {each.kind: each.ledger for each in evidence.main_returns}
    others = {
        kind: with_means(filings, ledgers[kind]) if kind in ledgers else filings
        for kind, filings in sector.other_filings.items()
    }
    return replace(sector, filings=with_means(sector.filings, ledgers[None]), other_filings=others)


def _means_in(formula: Formula) -> Iterator[Formula]:
    if formula.function == "sector_mean":
        yield formula
    for operand in formula.operands:
        yield from _means_in(operand)
