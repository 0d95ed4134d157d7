"""What runs recorded about one bank, and the tables that show it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from ews.domain.alerts import Alert, AlertEvent, Departure
from ews.domain.assignments import Assignment
from ews.domain.filing_kinds import FilingKind
from ews.domain.indicator import Component, Indicator
from ews.domain.items import ITEMS, KEY_ITEMS
from ews.domain.measures import Measure
from ews.domain.models import ModelSummary
from ews.domain.periods import SCORECARD_PERIODS, month_end
from ews.domain.reasons import AgainstLimit, Compared
from ews.domain.runs import RecordedAssessment
from ews.domain.scores import OtherFilings, PeerGroup, Score, Trail
from ews.domain.vocabulary import Ending, RuleOutcome, Severity
from ews.language import tr
from ews.output import words
from ews.reports.alert_history import title_of
from ews.reports.moves import Move, moves_of, trend_of
from ews.reports.reasons import say
from ews.reports.reasons.figures import say_apart, say_value

NO_TRAIL = Trail([], [], 0, None, (), b"")
HEADLINE_RATIOS = ("R2", "R1")


class ScorecardRow(NamedTuple):
    key: str
    label: str
    values: list[str]
    peer_median: str
    percentile: float | None


class ComponentRow(NamedTuple):
    """`year_ago` is the percentile then. `trend` is of the bank's own ratios since."""

    label: str
    percentile: float | None
    year_ago: float | None
    trend: str


class RuleRow(NamedTuple):
    title: str
    citation: str
    detail: str
    key: str
    is_mistaken: bool


@dataclass(frozen=True)
class BankRecord:
    """`score` is None for a bank that has no usable filing of a kind that is scored.

    alerts: those not closed, worst first. events: of all its alerts, under any id, oldest first.
    """

    bank_id: str
    bank_name: str
    assessment: RecordedAssessment
    model: ModelSummary | None
    banks_ranked: int
    amount_unit: int
    alerts: Sequence[Alert]
    events: Sequence[AlertEvent]
    score: Score | None
    peers: PeerGroup | None
    trail: Trail
    has_left: bool = False
    measures: Sequence[Measure] = ()
    departure: Departure | None = None
    assignments: Sequence[Assignment] = ()

    @property
    def period(self) -> date | None:
        return self.score.period if self.score else None

    @property
    def periods(self) -> Sequence[date]:
        return self.trail.periods

    @property
    def source(self) -> str | None:
        return self.trail.source

    @property
    def severity(self) -> Severity | None:
        return self.alerts[0].severity if self.alerts else None

    @cached_property
    def indicators(self) -> dict[str, Indicator]:
        return {each.key: each for each in self.assessment.indicators}

    @cached_property
    def figures(self) -> dict[str, list[float | None]]:
        """Each ratio and key amount in each of `periods`, with None where it is missing."""
        return self.trail.figures()

    @property
    def headline_ratio(self) -> ScorecardRow | None:
        capital = self.scorecard.get(Component.CAPITAL, ())
        filed = {row.key: row for row in capital if row.values[-1] != words.MISSING}
        return next((filed[key] for key in HEADLINE_RATIOS if key in filed), None)

    @cached_property
    def components(self) -> dict[Component, ComponentRow]:
        now = self.score.components if self.score else {}
        before = self.score.components_year_ago if self.score else {}
        return {
            each: ComponentRow(each.named(), now.get(each), before.get(each), self._trend(each))
            for each in Component
            if now.get(each) is not None or each in self.scorecard
        }

    def _trend(self, component: Component) -> str:
        if not self.periods or (then := month_end(self.periods[-1], -12)) not in self.periods:
            return words.MISSING
        at, rows = self.periods.index(then), self.scorecard.get(component, ())
        moves = [move for move in self._moves_since(at) if move.indicator.component == component]
        series = (self.figures[row.key] for row in rows)
        is_partial = any(each[at] is not None and each[-1] is None for each in series)
        return trend_of(moves, is_partial=is_partial) or words.MISSING

    @property
    def latest_moves(self) -> list[Move]:
        return self._moves_since(-2) if self.periods[1:] else []

    def _moves_since(self, position: int) -> list[Move]:
        keys = [row.key for rows in self.scorecard.values() for row in rows]
        return moves_of(
            (self.indicators[key] for key in keys),
            {key: self.figures[key][position] for key in keys},
            {key: self.figures[key][-1] for key in keys},
            {key: self.quartiles(key, self.periods[-1]) for key in keys},
        )

    def latest(self, key: str) -> str:
        """Write a ratio's latest value, and never a narrow breach as the limit itself."""
        value = self.figures[key][-1]
        return self._narrow_breaches.get((key, value)) or words.shown(self.indicators[key], value)

    @cached_property
    def _narrow_breaches(self) -> dict[tuple[str, float | None], str]:
        return {
            (each.term.key, each.value): said.replace("-", "−")
            for each in self.past_limits(self.assessment.rules)
            for said, _ in [say_apart(each.term, each.value, each.limit)]
            if said != say_value(each.term, each.value)
        }

    @property
    def filed_beside(self) -> Sequence[OtherFilings]:
        filer = self.score or (self.assessment.unscored_filers or {}).get(self.bank_id)
        return (filer and filer.other_filings) or ()

    def past_limits(self, rules: Container[str], kind: FilingKind | None = None) -> list[Compared]:
        """Return the figures by which it trips any of those rules.

        They are from one kind of its other filings, or else from the kind that is scored.
        """
        others = {each.kind for each in self.filed_beside}
        return [
            figure
            for key, result in (self.score.rules if self.score else {}).items()
            if key in rules and isinstance(result.detail, AgainstLimit)
            for breach in (result.detail, *result.detail.also)
            if kind == (breach.kind if breach.kind in others else None)
            for figure in breach.figures
            if figure.holds and result.outcome == RuleOutcome.BREACHED
        ]

    @property
    def scorecard_periods(self) -> Sequence[date]:
        return self.periods[-SCORECARD_PERIODS:]

    @cached_property
    def scorecard(self) -> dict[Component, list[ScorecardRow]]:
        """Leave out what the bank has not filed in any of these periods: the caveats name it."""
        rows: dict[Component, list[ScorecardRow]] = {each: [] for each in Component}
        for key, indicator in self.indicators.items():
            values = self.figures.get(key, ())[-SCORECARD_PERIODS:]
            if self.score and indicator.on_scorecard and any(v is not None for v in values):
                # A late bank's percentiles are among its peers' latest filings, so this is too.
                median = self.quartiles(key, max(self.score.period, self.assessment.period))[1]
                shown = [*(words.shown(indicator, v) for v in values[:-1]), self.latest(key)]
                shown_median = words.shown(indicator, median)
                percentile = self.score.percentiles.get(key)
                row = ScorecardRow(key, indicator.name, shown, shown_median, percentile)
                rows[indicator.component].append(row)
        return {component: found for component, found in rows.items() if found}

    @cached_property
    def amount_scale(self) -> words.Scale:
        beside = {term.key: values for each in self.filed_beside for term, values in each.figures}
        figures = self.figures or beside
        amounts = (abs(value) for key in KEY_ITEMS for value in figures.get(key, ()) if value)
        return words.scale_for(max(amounts, default=0) * self.amount_unit)

    @cached_property
    def key_figures(self) -> list[tuple[str, list[float | None]]]:
        """Amounts over the scorecard's periods, in the unit of `amount_scale`."""
        filed = {key: self.figures.get(key, ())[-SCORECARD_PERIODS:] for key in KEY_ITEMS}
        factor = self.amount_unit / self.amount_scale.size
        return [
            (
                tr("Net income, as filed") if key == "net_income" else tr(ITEMS[key].label),
                [value and value * factor for value in values],
            )
            for key, values in filed.items()
            if any(value is not None for value in values)
        ]

    @cached_property
    def rules(self) -> dict[RuleOutcome, list[RuleRow]]:
        found: dict[RuleOutcome, list[RuleRow]] = {outcome: [] for outcome in RuleOutcome}
        results = self.score.rules if self.score else {}
        for key, rule in self.assessment.rules.items():
            if result := results.get(key):
                detail, title = result.detail, title_of(key, self.assessment.rules, result.detail)
                is_mistaken = isinstance(detail, AgainstLimit) and detail.is_mistaken
                row = RuleRow(title, tr(rule.citation), say(detail), key, is_mistaken)
                found[result.outcome].append(row)
        return found

    @cached_property
    def closed_in_breach(self) -> list[RuleRow]:
        """The rules that it still trips, though a person has closed their alerts."""
        last = {event.kind: event.alert_id for event in self.events}
        by_hand = {event.alert_id for event in self.events if event.closed_as == Ending.BY_HAND}
        return [row for row in self.rules[RuleOutcome.BREACHED] if last.get(row.key) in by_hand]

    def peer_periods(self, key: str) -> list[date]:
        return sorted(self.peers.quartiles.get(key, ())) if self.peers else []

    def quartiles(self, key: str, period: date) -> Sequence[float | None]:
        by_period = self.peers.quartiles.get(key, {}) if self.peers else {}
        return by_period.get(period, (None, None, None))
