"""All that a bank's report or page shows, as one run recorded it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from ews.domain.built_in import BUILT_IN, CORE_RATIOS
from ews.domain.indicator import Component, Indicator
from ews.domain.items import ITEMS
from ews.domain.models import ModelSummary
from ews.domain.vocabulary import AlertKind, Severity
from ews.output import words
from ews.reports.advice import first_steps
from ews.reports.history import Entry, entries, title_of
from ews.reports.trends import Trend, largest_moves, trends_of
from ews.reports.verdict import ModelRow, Verdict, model_rows, verdict_on

Record = Mapping[str, Any]
Figures = Mapping[str, Sequence[float | None]]

SCORECARD_PERIODS = 5
KEY_ITEMS = ("total_assets", "gross_loans", "total_deposits", "total_equity", "net_income")
# The alerts whose reasons are the score's own.
MODEL_KINDS = (AlertKind.UNSOUND, AlertKind.FAILURE_RISK, AlertKind.WEAK_COMPONENT)
HEADLINE_RATIOS = ("R2", "R1")
RULE_OUTCOMES = ("breached", "passed", "not_assessed")
# A component that moves by fewer percentile points than this is steady.
STEADY = 0.05


class ScorecardRow(NamedTuple):
    key: str
    label: str
    values: list[str]
    peer_median: str
    percentile: float | None


class ComponentRow(NamedTuple):
    label: str
    percentile: float | None
    year_ago: float | None

    @property
    def trend(self) -> str:
        if self.percentile is None or self.year_ago is None:
            return words.MISSING
        change = self.percentile - self.year_ago
        return "Steady" if abs(change) < STEADY else "▲ Worse" if change > 0 else "▼ Better"


class RuleRow(NamedTuple):
    title: str
    citation: str
    detail: str


@dataclass(frozen=True)
class Dossier:
    """`score` is None for a bank that is on alert but has no usable filing.

    alerts: those not closed, worst first. events: of all its alerts, oldest first.
    figures: each indicator and key item in each of `periods`, with None where it is missing.
    peers: the size and quartiles of its peer group.
    """

    bank_id: str
    bank_name: str
    assessment: Record
    model: ModelSummary | None
    banks_ranked: int
    indicators: Mapping[str, Indicator]
    amount_unit: int
    alerts: Sequence[Record]
    events: Sequence[Record]
    score: Record | None = None
    has_left: bool = False
    peers: Record = field(default_factory=dict)
    periods: Sequence[date] = ()
    figures: Figures = field(default_factory=dict)
    amended_periods: Sequence[date] = ()
    source: str | None = None

    @property
    def period(self) -> date | None:
        return self.score["period"] if self.score else None

    @property
    def severity(self) -> Severity | None:
        return Severity(self.alerts[0]["severity"]) if self.alerts else None

    @property
    def particulars(self) -> list[str]:
        score = self.score or {}
        parts = [
            f"Bank {self.bank_id}",
            self.period and f"Filing of {words.day(self.period)}",
            f"Assessed on {words.day(self.assessment['as_of'])}",
            score.get("systemic") and "Systemic",
            score.get("region"),
            score.get("examiner") and f"Examiner: {score['examiner']}",
        ]
        return [part for part in parts if part]

    @property
    def peer_note(self) -> str:
        if not self.peers:
            return ""
        size = words.counted(self.peers["banks"], "bank")
        return f"Peer group: {self.peers['peer_group']} ({size})."

    @property
    def headline_ratio(self) -> ScorecardRow | None:
        capital = self.scorecard.get(Component.CAPITAL, ())
        filed = {row.key: row for row in capital if row.values[-1] != words.MISSING}
        return next((filed[key] for key in HEADLINE_RATIOS if key in filed), None)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_on(self)

    @cached_property
    def model_rows(self) -> list[ModelRow]:
        return model_rows(self.score, self.model)

    @property
    def warnings(self) -> list[tuple[str, str]]:
        """The title and reason of each open alert that the score's reasons do not cover."""
        covered = MODEL_KINDS if self.score and self.score["flagged"] else ()
        reasons = {a["kind"]: a["reason"] for a in self.alerts if a["kind"] not in covered}
        if self.score and self.score["unscorable"]:
            reasons.setdefault(AlertKind.UNSCORABLE, self.score["unscorable"])
        return [(title_of(kind, self.assessment["rules"]), why) for kind, why in reasons.items()]

    @property
    def reasons(self) -> list[str]:
        """What drives the score and, for a bank with no alert, where it stands best and worst."""
        reasons = list(self.score["reasons"]) if self.score else []
        ranked = [row for row in self.components.values() if row.percentile is not None]
        if ranked[1:] and not self.alerts:
            ranked.sort(key=lambda row: row.percentile or 0)
            best, worst = (
                f"{row.label.lower()} (risk percentile {words.percentile(row.percentile)})"
                for row in (ranked[0], ranked[-1])
            )
            reasons.append(f"Among its peers it stands best on {best} and worst on {worst}.")
        return reasons

    @property
    def model_warnings(self) -> Sequence[str]:
        """Equations from another country are never shown without saying so."""
        is_foreign = self.model and self.model.preset == "kazakhstan"
        return self.model.notes[:1] if self.model and is_foreign else ()

    @property
    def changes(self) -> list[str]:
        """What moved the score or, where a model names nothing, the ratios that moved most."""
        return (self.score and self.score["changes"]) or largest_moves(self)

    @property
    def to_examine(self) -> list[tuple[str, str]]:
        return first_steps(self)

    @cached_property
    def components(self) -> dict[Component, ComponentRow]:
        now = self.score["components"] if self.score else {}
        before = self.score["components_year_ago"] if self.score else {}
        return {
            each: ComponentRow(each.label, now.get(each), before.get(each))
            for each in Component
            if now.get(each) is not None or each in self.scorecard
        }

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
                median = self.quartiles(key, self.score["period"])[1]
                *shown, shown_median = (words.shown(indicator, v) for v in (*values, median))
                percentile = self.score["percentiles"].get(key)
                row = ScorecardRow(key, indicator.label, shown, shown_median, percentile)
                rows[indicator.component].append(row)
        return {component: found for component, found in rows.items() if found}

    @cached_property
    def amount_scale(self) -> tuple[float, str]:
        """The unit in which the bank's largest amount has from three to five whole digits."""
        amounts = (abs(value) for key in KEY_ITEMS for value in self.figures.get(key, ()) if value)
        largest = max(amounts, default=0) * self.amount_unit
        return next((each for each in words.SCALES if largest >= 100 * each[0]), (1e3, "thousand"))

    @cached_property
    def key_figures(self) -> list[tuple[str, list[float | None]]]:
        """Amounts over the scorecard's periods, in the unit of `amount_scale`."""
        filed = {key: self.figures.get(key, ())[-SCORECARD_PERIODS:] for key in KEY_ITEMS}
        factor = self.amount_unit / self.amount_scale[0]
        return [
            (
                ITEMS[key].label + (", as filed" if key == "net_income" else ""),
                [value and value * factor for value in values],
            )
            for key, values in filed.items()
            if any(value is not None for value in values)
        ]

    @cached_property
    def trends(self) -> list[Trend]:
        return trends_of(self)

    @cached_property
    def rules(self) -> dict[str, list[RuleRow]]:
        """The rules under each outcome: breached, passed and not_assessed."""
        found: dict[str, list[RuleRow]] = {outcome: [] for outcome in RULE_OUTCOMES}
        outcomes = self.score["rules"] if self.score else {}
        for key, rule in self.assessment["rules"].items():
            if key in outcomes:
                outcome, detail = outcomes[key]
                found[outcome].append(RuleRow(rule["title"], rule["citation"], detail))
        return found

    @property
    def history(self) -> list[Entry]:
        return entries(self.events, self.assessment["rules"])

    @property
    def caveats(self) -> list[str]:
        amended = [words.day(period) for period in self.amended_periods]
        notes = [f"Amended after first filing: {words.listed(amended)}."] if amended else []
        if len(self.periods) == 1:
            notes.append("There is a single filing, so no change or trend can be shown.")
        if absent := [BUILT_IN[key].label for key in CORE_RATIOS if key not in self.indicators]:
            lacking = words.listed([words.mid_sentence(label) for label in absent])
            notes.append(f"The sector's filings lack the inputs for {lacking}.")
        on_score = self.score["caveats"] if self.score else ()
        return list(dict.fromkeys([*on_score, *notes, *(self.model.notes if self.model else ())]))

    def peer_periods(self, key: str) -> list[date]:
        return sorted(map(date.fromisoformat, self.peers.get("quartiles", {}).get(key, ())))

    def quartiles(self, key: str, period: date) -> Sequence[float | None]:
        by_period = self.peers.get("quartiles", {}).get(key, {})
        return by_period.get(period.isoformat(), (None, None, None))
