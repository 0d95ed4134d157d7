"""Judging each bank's latest filing by the limits in force for its period."""

import logging
from dataclasses import dataclass
from typing import Final

import numpy as np
import pandas as pd

from ews.errors import did_you_mean
from ews.filings.items import ITEMS
from ews.ratios.catalogue import indicator_catalogue
from ews.ratios.compute import Ledger
from ews.ratios.standing import Standing
from ews.ratios.timeline import Column
from ews.rules.condition import YES, parse_condition
from ews.rules.judgement import Reading, judge
from ews.rules.rulebook import OWN_LIMIT, Rule, rulebooks_for, rules_of
from ews.sector import Sector
from ews.settings import Settings
from ews.settings.rules import Limit

log = logging.getLogger(__name__)

COLUMNS: Final = ["bank_id", "rule", "outcome", "detail", "severity"]


@dataclass(frozen=True)
class RuleResults:
    """A bank has an outcome under each rule that applies to it, and none under the others.

    rules: the title and citation of each rule that applies to some bank.
    outcomes: bank_id, rule, outcome (breached, passed or not_assessed), detail, and the severity
        of the alert that it opens, if any.
    """

    rules: dict[str, dict[str, str]]
    outcomes: pd.DataFrame


def assess_rules(sector: Sector, standing: Standing, settings: Settings) -> RuleResults:
    rulebooks = rulebooks_for(sector.jurisdiction, settings)
    measures = {key: each for book in rulebooks for key, each in book.measures.items()}
    filings = sector.filings[sector.filings["bank_id"].isin(standing.values.index)]
    ledger = Ledger(
        filings.assign(amount_unit=settings.amount_unit),
        indicator_catalogue(measures | settings.indicators),
        sector.stand_ins,
    )
    latest = np.flatnonzero(~filings["bank_id"].duplicated(keep="last"))
    bank_ids = filings["bank_id"].to_numpy(object)
    _warn_of_slips(settings.rules.limits, ledger, set(sector.filings["bank_id"].unique()))
    described, found = {}, []
    for rule in rules_of(rulebooks, settings):
        in_force = _limits_in_force(rule, ledger, latest)
        for limit, rows in in_force:
            note = (
                f" This limit is its own: {limit.citation}."
                if limit.bank and limit.citation
                else ""
            )
            outcome, detail, severity = judge(rule.grades(limit), Reading(ledger, rows))
            found.append(
                [bank_ids[rows], np.full(len(rows), rule.key), outcome, detail + note, severity]
            )
        if in_force:
            described[rule.key] = {"title": rule.title, "citation": _citation(in_force)}
    cells = np.concatenate([np.empty((len(COLUMNS), 0), object), *found], axis=1)
    return RuleResults(described, pd.DataFrame(cells.T, columns=COLUMNS, dtype=object))


def _limits_in_force(rule: Rule, ledger: Ledger, rows: Column) -> list[tuple[Limit, Column]]:
    """Share out the filings among a rule's limits."""
    in_force = []
    for limit in reversed(rule.limits):
        applies = _applies(limit, ledger, rows)
        if applies.any():
            in_force.append((limit, rows[applies]))
            rows = rows[~applies]
    return in_force


def _applies(limit: Limit, ledger: Ledger, rows: Column) -> Column:
    periods = ledger.filings["period"].to_numpy()[rows]
    applies = np.ones(len(rows), bool)
    if limit.since:
        applies &= periods >= np.datetime64(limit.since)
    if limit.until:
        applies &= periods <= np.datetime64(limit.until)
    if limit.bank:
        applies &= (ledger.filings["bank_id"].iloc[rows] == limit.bank).to_numpy()
    if limit.applies_when:
        applies &= Reading(ledger, rows).truth(parse_condition(limit.applies_when)) == YES
    return applies


def _citation(in_force: list[tuple[Limit, Column]]) -> str:
    """One bank's own limit is cited to that bank alone."""
    citations = [limit.citation or OWN_LIMIT for limit, _ in in_force if not limit.bank]
    return "; ".join(dict.fromkeys(citations)) or OWN_LIMIT


def _warn_of_slips(own: list[Limit], ledger: Ledger, bank_ids: set[str]) -> None:
    known = {*ITEMS, *ledger.indicators, *ledger.filings.columns}
    for limit in own:
        if limit.bank and limit.bank not in bank_ids:
            log.warning(f"A limit of {limit.rule} is for bank {limit.bank}, which has not filed.")
        texts = [limit.breached_when, limit.applies_when, *(g.breached_when for g in limit.grades)]
        comparisons = [c for text in texts if text for c in parse_condition(text).comparisons]
        for name in sorted({name for c in comparisons for name in c.measure.names} - known):
            if not ledger.has(name):
                log.warning(
                    f"The rule {limit.rule} uses {name}, which no filing has."
                    + did_you_mean(name, known)
                )
