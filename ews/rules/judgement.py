"""Holding filings against one limit, and saying in a sentence how each came out."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

import numpy as np

from ews.domain.condition import NO, UNKNOWN, YES, Comparison, Condition, parse_condition
from ews.domain.indicator import Indicator, ShownAs
from ews.domain.phrases import listed
from ews.domain.vocabulary import Severity
from ews.ratios.compute import Ledger
from ews.ratios.notes import label_of, lacking, patterns
from ews.ratios.timeline import Column
from ews.settings.rules import Grade

# Division must not carry a bank that is exactly at a limit to the wrong side of it.
DECIMALS_COMPARED: Final = 10


class Outcome(StrEnum):
    BREACHED = "breached"
    PASSED = "passed"
    NOT_ASSESSED = "not_assessed"


class Reading:
    """The figures of some filings, as conditions ask for them."""

    def __init__(self, ledger: Ledger, rows: Column) -> None:
        self.ledger, self.rows = ledger, rows
        self.values: dict[Comparison, Column] = {}
        self.truths: dict[Comparison, Column] = {}

    def truth(self, condition: Condition) -> Column:
        for comparison in condition.comparisons:
            self.values[comparison] = values = self._measure(comparison)
            self.truths[comparison] = _truth(comparison, values)
        return condition.truth(self.truths)

    def _measure(self, comparison: Comparison) -> Column:
        values = self.ledger.evaluate(comparison.measure)[self.rows]
        worst = self.ledger.divides_by_negative_capital(comparison.measure)[self.rows]
        return np.where(worst & ~np.isnan(values), np.inf, values)


def _truth(comparison: Comparison, values: Column) -> Column:
    if comparison.holds is None:
        return np.where(np.isnan(values), YES, NO)
    holds = comparison.holds(values.round(DECIMALS_COMPARED), comparison.limit)
    return np.where(np.isnan(values), UNKNOWN, np.where(holds | np.isinf(values), YES, NO))


@dataclass(frozen=True)
class Verdict:
    """What filings that answer every comparison alike have in common."""

    outcome: Outcome
    opening: str
    quoted: list[Comparison]
    severity: Severity | None = None


def judge(grades: list[Grade], reading: Reading) -> tuple[Column, Column, Column]:
    """Return each filing's outcome, sentence and severity. The first grade that holds counts."""
    conditions = [parse_condition(grade.breached_when) for grade in grades]
    truths = np.array([reading.truth(condition) for condition in conditions])
    wants = [
        want
        for comparison in reading.values
        for want in lacking(reading.ledger, comparison.measure, reading.rows)
    ]
    masks = [truth == each for truth in reading.truths.values() for each in (YES, UNKNOWN)]
    examples, pattern_of = patterns([*masks, *(rows for _, rows in wants)], len(reading.rows))
    outcome, detail, severity = np.empty((3, len(reading.rows)), object)
    for pattern, row in enumerate(examples):
        answers = {comparison: truth[row] for comparison, truth in reading.truths.items()}
        wanted = list(dict.fromkeys(what for what, rows in wants if rows[row]))
        verdict = _verdict(grades, truths[:, row].tolist(), answers, wanted)
        alike = pattern_of == pattern
        outcome[alike], severity[alike] = verdict.outcome.value, verdict.severity
        figures = [_quote(reading, each, alike, answers[each]) for each in verdict.quoted]
        detail[alike] = _sentences(verdict.opening, figures)
    return outcome, detail, severity


def _verdict(
    grades: list[Grade], truths: list[int], answers: dict[Comparison, int], wanted: list[str]
) -> Verdict:
    def answered(grade: Grade, *allowed: int) -> list[Comparison]:
        comparisons = parse_condition(grade.breached_when).comparisons
        return [each for each in comparisons if each.holds and answers[each] in allowed]

    if YES in truths:
        grade = grades[truths.index(YES)]
        severity = None if grade.severity == "screen" else Severity(grade.severity)
        return Verdict(Outcome.BREACHED, grade.name or "", answered(grade, YES), severity)
    if UNKNOWN in truths:
        opening = f"Cannot be judged without {listed(wanted) or 'a denominator other than zero'}"
        return Verdict(Outcome.NOT_ASSESSED, opening, answered(grades[-1], YES, NO))
    return Verdict(Outcome.PASSED, "", answered(grades[-1], NO))


def _quote(reading: Reading, comparison: Comparison, rows: Column, answer: int) -> list[str]:
    ledger, formula = reading.ledger, str(comparison.measure)
    label = comparison.measure.spelt(lambda name: label_of(ledger, name))
    unnamed = Indicator(formula, label, formula, shown_as=ShownAs.NUMBER)
    indicator = ledger.indicators.get(formula, unnamed)
    limit = _in_full(indicator, comparison.limit)
    against = f", {comparison.wording.format(limit)}" if answer == YES else f" (limit {limit})"
    like_the_limit = indicator.say(comparison.limit)

    def clause(value: float) -> str:
        said = indicator.say(value)
        # Rounded, a narrow breach would read "8.00%, under 8%".
        if said == like_the_limit and round(value, DECIMALS_COMPARED) != comparison.limit:
            said = _in_full(indicator, value)
        return f"{label} is {said}{'' if math.isinf(value) else against}"

    return [clause(value) for value in reading.values[comparison][rows].tolist()]


def _in_full(indicator: Indicator, value: float) -> str:
    if indicator.shown_as != ShownAs.PERCENT:
        return f"{value:,.10g}"
    return f"{value * 100:g}{' points' if indicator.is_in_points else '%'}"


def _sentences(opening: str, figures: list[list[str]]) -> list[str] | str:
    if not figures:
        return f"{opening or 'A figure that this rule requires is missing'}."
    clauses = map("; ".join, zip(*figures, strict=True))
    if opening:
        return [f"{opening}: {clause}." for clause in clauses]
    return [f"{clause[0].upper()}{clause[1:]}." for clause in clauses]
