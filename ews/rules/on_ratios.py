"""The limits that were in force on each of a bank's ratios, filing by filing, for its charts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import numpy as np
import pandas as pd
from msgspec.structs import replace

from ews.domain.condition import parse_condition
from ews.domain.formula import parse_formula
from ews.domain.scores import LimitsFrom, RatioLimit, Trail
from ews.domain.vocabulary import Severity
from ews.ratios.timeline import Column
from ews.rules.apply import RuleResults
from ews.rules.in_force import RuleInForce
from ews.rules.rulebook import Rule
from ews.settings.rules import Limit


def with_limits(trails: Mapping[str, Trail], results: RuleResults) -> dict[str, Trail]:
    """`trails` are those of the banks that the rules were applied to, in the same order."""
    in_force = list(_in_force(results))
    standing = results.evidence.standing
    # Filings that are under the same limits get one number.
    pattern = np.zeros(len(standing.ledger.filings), np.int64)
    for _, applies in in_force:
        pattern = pd.factorize(2 * pattern + applies)[0]
    limits_of = [
        _nearest(limit for limit, applies in in_force if applies[row])
        for row in np.unique(pattern, return_index=True)[1]
    ]

    @cache
    def steps(numbers: tuple[int, ...]) -> tuple[LimitsFrom, ...]:
        starts = (at for at, each in enumerate(numbers) if not at or each != numbers[at - 1])
        return tuple(LimitsFrom(at, limits_of[numbers[at]]) for at in starts)

    patterns, ends = pattern.tolist(), (standing.latest + 1).tolist()
    return {
        bank_id: replace(trail, limits=steps(tuple(patterns[end - len(trail.periods) : end])))
        for (bank_id, trail), end in zip(trails.items(), ends, strict=True)
    }


def _in_force(results: RuleResults) -> Iterator[tuple[RatioLimit, Column]]:
    """Yield each limit on a ratio of the scorecard, and the filings that it is for."""
    standing, scored = results.evidence.standing, results.evidence.main_returns[0]
    shown = [each for each in standing.ledger.indicators.values() if each.on_scorecard]
    keys = {text: e.key for e in shown for text in (str(parse_formula(e.formula)), e.key)}
    every_filing = scored.latest.of(np.arange(len(scored.ledger.filings)))
    for rule in results.rules:
        if keys.keys().isdisjoint(map(str, rule.limited_measures)):
            continue
        for limit, rows in RuleInForce(rule, standing.sector).shared_out(every_filing, None):
            applies = np.isin(every_filing.rows, rows)
            for each in _on_ratios(rule, limit, keys):
                yield each, applies & ~scored.ledger.not_applicable([each.key])


def _on_ratios(rule: Rule, limit: Limit, keys: Mapping[str, str]) -> Iterator[RatioLimit]:
    """A line is drawn only where crossing it is enough to open an alert."""
    for grade in (each for each in rule.grades(limit) if each.severity != "screen"):
        for each in parse_condition(grade.breached_when).deciding:
            if each.sign and (key := keys.get(str(each.measure))):
                yield RatioLimit(key, each.sign, grade.severity == Severity.CRITICAL, each.limit)


def _nearest(limits: Iterable[RatioLimit]) -> tuple[RatioLimit, ...]:
    """Keep on each side the first critical line that a bank would cross, and a warning before."""
    kept: dict[tuple[str, bool, bool], RatioLimit] = {}
    for each in sorted(limits, key=lambda e: (-e.value if e.is_floor else e.value, -e.is_critical)):
        if (each.key, each.is_floor, True) not in kept:
            kept.setdefault((each.key, each.is_floor, each.is_critical), each)
    return tuple(kept[key] for key in sorted(kept, reverse=True))
