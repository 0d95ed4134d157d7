"""Judging each bank's latest filing by the limits in force for its period."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.condition import YES, parse_condition
from ews.ratios.catalogue import indicator_catalogue, unknown_names
from ews.ratios.compute import Ledger
from ews.ratios.standing import Standing
from ews.ratios.timeline import Column, latest_rows
from ews.rules.judgement import Reading, judge
from ews.rules.rulebook import OWN_LIMIT, Rule, rulebooks_for, rules_of
from ews.sector.sector import Sector
from ews.settings import Settings
from ews.settings.rules import Limit

COLUMNS: Final = ["bank_id", "rule", "outcome", "detail", "severity"]


@dataclass(frozen=True)
class RuleResults:
    """A bank has an outcome under each rule that applies to it, and none under the others.

    rules: the title and citation of each rule that applies to some bank.
    outcomes: bank_id, rule, outcome (breached, passed or not_assessed), detail, and the severity
        of the alert that it opens, if any.
    warnings: sentences on slips in the workspace's own limits.
    """

    rules: dict[str, dict[str, str]]
    outcomes: pd.DataFrame
    warnings: list[str] = field(default_factory=list)


def assess_rules(sector: Sector, standing: Standing, settings: Settings) -> RuleResults:
    rulebooks = rulebooks_for(sector.jurisdiction, settings)
    measures = {key: each for book in rulebooks for key, each in book.measures.items()}
    filings = sector.filings[sector.filings["bank_id"].isin(standing.values.index)]
    ledger = Ledger(
        filings.assign(amount_unit=settings.amount_unit),
        indicator_catalogue(measures) | indicator_catalogue(settings.indicators),
        sector.stand_ins,
    )
    latest = latest_rows(filings)
    bank_ids = filings["bank_id"].to_numpy(object)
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
    slips = [slip for limit in settings.rules.limits for slip in _slips(limit, ledger, sector)]
    return RuleResults(described, pd.DataFrame(cells.T, columns=COLUMNS, dtype=object), slips)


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


def _slips(limit: Limit, ledger: Ledger, sector: Sector) -> Iterator[str]:
    """Find what would keep one of the workspace's own limits from ever being breached."""
    if limit.bank and not (sector.filings["bank_id"] == limit.bank).any():
        yield f"A limit of {limit.rule} is for bank {limit.bank}, which has not filed."
    texts = [limit.breached_when, limit.applies_when, *(g.breached_when for g in limit.grades)]
    comparisons = [each for text in texts if text for each in parse_condition(text).comparisons]
    names = sorted({name for each in comparisons for name in each.measure.names})
    yield from unknown_names(f"The rule {limit.rule}", names, [*ledger.indicators, *ledger.filings])
