"""What the monthly report shows. The PDF and the workbook are made from the same rows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice, starmap
from typing import NamedTuple, NotRequired, TypedDict

from markupsafe import Markup

from ews.domain.aggregates import SectorFigures
from ews.domain.alerts import Alert, AlertEvent
from ews.domain.indicator import Component, Indicator
from ews.domain.measures import Measure
from ews.domain.models import ModelHealth, ModelSummary
from ews.domain.periods import month_end
from ews.domain.reasons import Mover, Reason
from ews.domain.runs import AssessmentTotals, Run, StoppedBank
from ews.domain.scores import ScoreFigures
from ews.domain.vocabulary import ABOUT_THE_FILING, Action, AlertKind, AlertStatus, Ending, Severity
from ews.language import tr
from ews.output import charts, words
from ews.output.axes import Axis, time_axis
from ews.reports.alert_history import ending_in_words
from ews.reports.moves import moves_of, notable
from ews.reports.reasons import say
from ews.reports.sector import SectorReview, leading_keys
from ews.reports.snapshot import Snapshot

MONTHS_CHARTED = 60
MOVERS_SHOWN = 6


class AlertLine(TypedDict):
    """An alert or one of its events, under the alert's title. Each list has the keys it shows."""

    bank_id: str
    bank_name: str
    alert_id: int
    alert: str
    severity: NotRequired[Severity]
    happened_on: NotRequired[date]
    rank: NotRequired[int | None]
    reason: NotRequired[str]
    ending: NotRequired[str]
    actor: NotRequired[str | None]
    note: NotRequired[str | None]
    opened_on: NotRequired[date]
    closed_on: NotRequired[date | None]
    days_open: NotRequired[int]
    examiner: NotRequired[str | None]


class BankLine(AlertLine):
    """A bank's first line, with the titles of all its alerts."""

    alerts: list[str]


class MoveLine(NamedTuple):
    """`move` is above zero where the risk rose. It `is_own` if the bank's figures bear that out."""

    bank_id: str
    bank_name: str
    period: date
    rank: int
    rank_before: int
    score: float | None
    score_before: float | None
    probability: float | None
    probability_before: float | None
    change: str
    move: float
    is_own: bool


class ProblemLine(NamedTuple):
    bank_id: str
    bank_name: str
    problem: str
    period: date | None
    reason: str | None = None


class MonthBefore(NamedTuple):
    """What a month is compared with, as it stood on the last day of the one before."""

    model_id: int | None
    score_of: Mapping[str, ScoreFigures]
    banks_on_alert: Counter[Severity]


@dataclass(frozen=True)
class MonthlyReview:
    """`history` holds the whole sector's totals.

    closed_in_breach: the critical alerts that a person closed, though their cause is still there.
    """

    month: date
    examiner: str | None
    region: str | None
    now: Snapshot
    before: MonthBefore | None
    events: Sequence[AlertEvent]
    closed_in_breach: Sequence[Alert]
    stopped_filing: Sequence[StoppedBank]
    history: Sequence[AssessmentTotals]
    runs: Sequence[Run]
    model: ModelSummary | None
    health: ModelHealth
    amount_unit: int
    sector_figures: SectorFigures | None
    measures: Sequence[Measure] = ()

    @cached_property
    def sector(self) -> SectorReview | None:
        """The whole sector's amounts and ratios, if the run recorded them."""
        figures = self.sector_figures
        return SectorReview(figures, self.amount_unit) if figures else None

    @property
    def scope(self) -> str:
        parts = (
            self.examiner and tr("Examiner: {name}", name=self.examiner),
            self.region and tr("Region: {name}", name=self.region),
        )
        return ", ".join(filter(None, parts))

    @cached_property
    def newly_filed(self) -> list[ScoreFigures]:
        """The scores that rest on a new or amended filing."""
        earlier = set(map(_filing, self.before.score_of.values())) if self.before else set()
        return [score for score in self.now.scores if _filing(score) not in earlier]

    @cached_property
    def opened(self) -> list[AlertLine]:
        return self._raised(Action.OPENED)

    @cached_property
    def escalated(self) -> list[AlertLine]:
        return self._raised(Action.ESCALATED)

    @cached_property
    def closed(self) -> list[AlertLine]:
        """Failures first, then the other endings in turn."""
        closings = [(event, event.closed_as) for event in self.events if event.closed_as]
        closings.sort(key=lambda c: (c[1] != Ending.FAILURE, c[1], c[0].bank_name))
        return [
            self._line(event)
            | {
                "ending": ending_in_words(ending),
                "happened_on": event.happened_on,
                "actor": event.actor,
                "note": say(event.coded_note) if event.coded_note else None,
            }
            for event, ending in closings
        ]

    @cached_property
    def still_in_breach(self) -> list[AlertLine]:
        return [
            self._line(alert) | {"severity": alert.severity, "closed_on": alert.closed_on}
            for alert in self.closed_in_breach
        ]

    @cached_property
    def not_taken_up(self) -> list[AlertLine]:
        """The worst first, and of those the oldest. To assign an alert is not to take it up."""
        waiting = [each for each in self.now.alerts if each.status == AlertStatus.OPEN]
        return [
            self._line(alert)
            | {
                "severity": alert.severity,
                "opened_on": alert.opened_on,
                "days_open": (self.now.day - alert.opened_on).days,
                "examiner": alert.examiner,
            }
            for alert in sorted(waiting, key=lambda a: (-a.severity.level, a.opened_on))
        ]

    @cached_property
    def _moves(self) -> list[tuple[float, ScoreFigures, ScoreFigures]]:
        """Each newly filed bank's move, with its scores then and now, from the most worsened."""
        if self.before is None:
            return []
        # Scores of different models cannot be subtracted, but their ranks can.
        model_id = self.now.assessment.model_id
        same_model = model_id is not None and model_id == self.before.model_id
        moves = [
            (
                (now.score or 0) - (then.score or 0) if same_model else then.rank - now.rank,
                then,
                now,
            )
            for now in self.newly_filed
            if now.rank and (then := self.before.score_of.get(now.bank_id)) and then.rank
        ]
        return sorted(moves, key=lambda each: -each[0])

    @property
    def movers(self) -> list[MoveLine]:
        return list(starmap(self._move_line, self._moves))

    def _move_line(self, move: float, then: ScoreFigures, now: ScoreFigures) -> MoveLine:
        change, is_own = self._what_moved(then, now, move)
        return MoveLine(
            bank_id=now.bank_id,
            bank_name=now.bank_name,
            period=now.period,
            rank=now.rank or 0,
            rank_before=then.rank or 0,
            score=now.score,
            score_before=then.score,
            probability=now.probability,
            probability_before=then.probability,
            change=change,
            move=move,
            is_own=is_own,
        )

    def _what_moved(self, then: ScoreFigures, now: ScoreFigures, move: float) -> tuple[str, bool]:
        """Say what in its own figures moved most, and whether that went the way its rank did."""
        for mover in now.changes:
            if isinstance(mover, Mover) and mover.points * move > 0:
                return say(mover), True
        own = notable(moves_of(self._directed, then.inputs, now.inputs, self._quartiles))
        if not own:
            return tr("None of its own ratios moved much."), False
        # A bank's weakest components do most to set its rank.
        standing = (now if move > 0 else then).components
        own.sort(key=lambda each: -standing.get(each.indicator.component, 0))
        leading = own[0]
        return leading.sentence, leading.risk * move > 0

    @cached_property
    def _directed(self) -> list[Indicator]:
        """The ratios that a ranking by weakest component rests on."""
        indicators = self.now.assessment.indicators
        shown = (each for each in indicators if each.on_scorecard and each.riskier.sign)
        return [each for each in shown if each.component != Component.MANAGEMENT]

    @cached_property
    def _quartiles(self) -> dict[str, list[float | None]]:
        return {each.key: self.now.quartiles(each.key) for each in self._directed}

    @cached_property
    def worsened(self) -> list[MoveLine]:
        return self._moved_most(towards_risk=1)

    @cached_property
    def improved(self) -> list[MoveLine]:
        return self._moved_most(towards_risk=-1)

    def _moved_most(self, towards_risk: int) -> list[MoveLine]:
        """Return the first few whose score, rank and own figures all went one way."""
        that_way = (each for each in self._moves[::towards_risk] if each[0] * towards_risk > 0)
        lines = starmap(self._move_line, that_way)
        own = (e for e in lines if e.is_own and (e.rank_before - e.rank) * towards_risk > 0)
        return list(islice(own, MOVERS_SHOWN))

    @cached_property
    def unseen(self) -> list[ProblemLine]:
        """Banks that are overdue or cannot be scored, and why."""
        found: list[tuple[ScoreFigures | Alert, str, Reason]] = [
            *((s, AlertKind.UNSCORABLE, s.unscorable) for s in self.now.scores if s.unscorable),
            *((a, a.kind, a.coded_reason) for a in self.now.alerts if a.kind in ABOUT_THE_FILING),
        ]
        lines = (
            ProblemLine(bank.bank_id, bank.bank_name, self.now.title(kind), bank.period, say(why))
            for bank, kind, why in found
        )
        return list({line.bank_id: line for line in lines}.values())

    @cached_property
    def stopped(self) -> list[ProblemLine]:
        """Banks that stopped filing with no exit on record: the insolvent, then the latest."""
        problem = ending_in_words(Ending.STOPPED_FILING)
        banks = sorted(self.stopped_filing, key=lambda b: (b.was_insolvent, b.period), reverse=True)
        last_seen = {True: tr("Insolvent when it last filed."), False: None}
        return [
            ProblemLine(b.bank_id, b.bank_name, problem, b.period, last_seen[b.was_insolvent])
            for b in banks
        ]

    @staticmethod
    def by_bank(lines: Iterable[AlertLine]) -> list[BankLine]:
        banks: dict[str, BankLine] = {}
        for line in lines:
            banks.setdefault(line["bank_id"], {**line, "alerts": []})["alerts"].append(
                line["alert"]
            )
        return list(banks.values())

    @cached_property
    def components(self) -> list[Component]:
        return [c for c in Component if any(c in score.components for score in self.now.scores)]

    @cached_property
    def sector_ratios(self) -> list[tuple[Indicator, list[float | None]]]:
        """Each leading ratio with its quartiles."""
        known = {each.key: each for each in self.now.assessment.indicators}
        return [(known[key], self.now.quartiles(key)) for key in leading_keys(list(known))]

    @cached_property
    def over_time(self) -> list[AssessmentTotals]:
        """The sector at the last assessment of each month that had one."""
        return list({month_end(each.as_of): each for each in self.history}.values())

    @property
    def chart(self) -> Markup:
        start = month_end(self.month, -MONTHS_CHARTED)
        rows = [row for row in self.over_time if row.as_of > start] or self.over_time[-1:]
        days = [row.as_of.toordinal() for row in rows]
        layers: list[charts.Layer] = []
        for pen, (key, label) in enumerate(
            {"share_of_assets": tr("Assets"), "share_of_banks": tr("Banks")}.items()
        ):
            shares = [getattr(row, key) for row in rows]
            if any(share is not None for share in shares):
                layers += [
                    charts.Line(days, shares, label, pen),
                    charts.Dots(days[-1:], shares[-1:], pen=pen),
                ]
        return charts.plot(
            *layers,
            x=time_axis([row.as_of for row in rows], labels=4),
            y=Axis(unit="%", low=0),
            height=205,
            description=tr("Share of the sector on alert up to {day}", day=words.day(self.now.day)),
        )

    def _line(self, of: Alert | AlertEvent) -> AlertLine:
        title = self.now.title(of.kind, of.coded_reason)
        return AlertLine(
            bank_id=of.bank_id, bank_name=of.bank_name, alert_id=of.alert_id, alert=title
        )

    def _raised(self, action: Action) -> list[AlertLine]:
        """Return the month's openings or escalations, worst first."""
        rank = {score.bank_id: score.rank for score in self.now.scores}
        lines: list[AlertLine] = [
            self._line(event)
            | {
                "severity": event.severity,
                "happened_on": event.happened_on,
                "rank": rank.get(event.bank_id),
                "reason": say(event.coded_reason or ""),
            }
            for event in self.events
            if event.action == action and event.severity
        ]
        unranked = self.now.assessment.banks + 1
        return sorted(lines, key=lambda each: (-each["severity"].level, each["rank"] or unranked))


def _filing(score: ScoreFigures) -> tuple[str, date, int]:
    return score.bank_id, score.period, score.filing_version
