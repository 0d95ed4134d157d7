"""What the monthly report shows. The PDF and the workbook are made from the same rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from markupsafe import Markup

from ews.domain.indicator import Component, Indicator
from ews.domain.models import ModelHealth, ModelSummary
from ews.domain.periods import month_end
from ews.domain.vocabulary import Action, AlertKind, AlertStatus, Severity
from ews.output import charts, words
from ews.output.axes import Axis, time_axis
from ews.reports.history import ENDINGS
from ews.reports.snapshot import Record, Snapshot

# The first of each that the sector files.
SECTOR_RATIOS = (
    ("R1",), ("R2",), ("R6",), ("R9",), ("R12",), ("liquid_assets_ratio", "liquidity_ratio", "R14"),
)  # fmt: skip
HEAT_STEPS = (0.495, 0.745, 0.895, 0.945)
MONTHS_CHARTED = 60


@dataclass(frozen=True)
class MonthlyReview:
    """`before` is the end of the month before. `history` holds the whole sector's totals."""

    month: date
    examiner: str | None
    region: str | None
    now: Snapshot
    before: Snapshot | None
    events: Sequence[Record]
    stopped_filing: Sequence[Record]
    history: Sequence[Record]
    runs: Sequence[Record]
    model: ModelSummary | None
    health: ModelHealth
    amount_unit: int

    @property
    def scope(self) -> str:
        parts = (
            self.examiner and f"Examiner: {self.examiner}",
            self.region and f"Region: {self.region}",
        )
        return ", ".join(filter(None, parts))

    @cached_property
    def newly_filed(self) -> list[Record]:
        """The scores that rest on a new or amended filing."""
        earlier = self.before.score_of if self.before else {}
        return [
            score
            for score in self.now.scores
            if _filing(score) != _filing(earlier.get(score["bank_id"], {}))
        ]

    @cached_property
    def opened(self) -> list[Record]:
        return self._worst_first(self._events(Action.OPENED))

    @cached_property
    def escalated(self) -> list[Record]:
        return self._worst_first(self._events(Action.ESCALATED))

    @cached_property
    def closed(self) -> list[Record]:
        """Failures first, then the other endings in turn."""
        closed = [
            {**each, "ending": ENDINGS[each["closed_as"]]} for each in self._events(Action.CLOSED)
        ]
        return sorted(
            closed,
            key=lambda each: (each["closed_as"] != "failure", each["ending"], each["bank_name"]),
        )

    @cached_property
    def not_taken_up(self) -> list[Record]:
        """Alerts on which no person has acted: the worst first, and of those the oldest."""
        waiting = [
            {
                **alert,
                "alert": self.now.title(alert["kind"]),
                "days_open": (self.now.day - alert["opened_on"]).days,
            }
            for alert in self.now.alerts
            if alert["status"] == AlertStatus.OPEN and not alert["touched_on"]
        ]
        return sorted(waiting, key=lambda a: (-Severity(a["severity"]).level, -a["days_open"]))

    @cached_property
    def movers(self) -> list[Record]:
        """Banks with a new filing, from the most worsened to the most improved."""
        if self.before is None:
            return []
        # Scores of different models cannot be subtracted, but their ranks can.
        model_id = self.now.assessment["model_id"]
        same_model = model_id is not None and model_id == self.before.assessment["model_id"]
        moves = [
            {
                **now,
                "rank_before": then["rank"],
                "score_before": then["score"],
                "probability_before": then["probability"],
                "change": next(iter(now["changes"]), None) or _component_move(then, now),
                "move": now["score"] - then["score"] if same_model else then["rank"] - now["rank"],
            }
            for now in self.newly_filed
            if now["rank"] and (then := self.before.score_of.get(now["bank_id"])) and then["rank"]
        ]
        return sorted(moves, key=lambda each: -each["move"])

    @property
    def worsened(self) -> list[Record]:
        return [
            each for each in self.movers if each["move"] > 0 and each["rank"] < each["rank_before"]
        ]

    @property
    def improved(self) -> list[Record]:
        best_first = reversed(self.movers)
        return [
            each for each in best_first if each["move"] < 0 and each["rank"] > each["rank_before"]
        ]

    @cached_property
    def unseen(self) -> list[Record]:
        """Banks that are overdue or cannot be scored, and why."""
        unseen = {
            score["bank_id"]: {
                **score,
                "problem": "Cannot be scored",
                "reason": score["unscorable"],
            }
            for score in self.now.scores
            if score["unscorable"]
        }
        for alert in self.now.alerts:
            if alert["kind"] in (AlertKind.OVERDUE, AlertKind.UNSCORABLE):
                unseen[alert["bank_id"]] = {**alert, "problem": self.now.title(alert["kind"])}
        return list(unseen.values())

    @cached_property
    def stopped(self) -> list[Record]:
        """Banks that stopped filing with no exit on record, the latest to do so first."""
        banks = [
            {**bank, "period": date.fromisoformat(bank["period"]), "problem": "Stopped filing"}
            for bank in self.stopped_filing
        ]
        return sorted(banks, key=lambda bank: bank["period"], reverse=True)

    @staticmethod
    def by_bank(rows: Iterable[Record]) -> list[Record]:
        """Keep each bank's first row, with the titles of all its alerts."""
        banks: dict[str, Record] = {}
        for row in rows:
            banks.setdefault(row["bank_id"], {**row, "alerts": []})["alerts"].append(row["alert"])
        return list(banks.values())

    @cached_property
    def components(self) -> list[Component]:
        return [
            each
            for each in Component
            if any(score["components"].get(each) is not None for score in self.now.scores)
        ]

    @staticmethod
    def heat(percentile: float | None) -> int:
        return sum((percentile or 0) >= step for step in HEAT_STEPS)

    @cached_property
    def sector_ratios(self) -> list[tuple[Indicator, list[float | None]]]:
        """Each leading ratio with its quartiles."""
        known = {each["key"]: each for each in self.now.assessment["indicators"]}
        chosen = [next((key for key in keys if key in known), None) for keys in SECTOR_RATIOS]
        keys = list(filter(None, chosen)) or list(known)[: len(SECTOR_RATIOS)]
        return [(Indicator.from_json(known[key]), self.now.quartiles(key)) for key in keys]

    @cached_property
    def over_time(self) -> list[Record]:
        """The sector at the last assessment of each month that had one."""
        by_month = {month_end(each["as_of"]): each for each in self.history}
        return [
            {
                **each,
                "share_of_banks": each["banks_on_alert"] / (each["banks"] or 1),
                "share_of_assets": each["total_assets"]
                and (each["assets_on_alert"] or 0) / each["total_assets"],
            }
            for each in by_month.values()
        ]

    @property
    def chart(self) -> Markup:
        start = month_end(self.month, -MONTHS_CHARTED)
        rows = [row for row in self.over_time if row["as_of"] > start] or self.over_time[-1:]
        days = [row["as_of"].toordinal() for row in rows]
        layers: list[charts.Layer] = []
        for pen, (key, label) in enumerate(
            {"share_of_assets": "Assets", "share_of_banks": "Banks"}.items()
        ):
            shares = [row[key] for row in rows]
            if any(share is not None for share in shares):
                layers += [
                    charts.Line(days, shares, label, pen),
                    charts.Dots(days[-1:], shares[-1:], pen=pen),
                ]
        return charts.plot(
            *layers,
            x=time_axis([row["as_of"] for row in rows], labels=4),
            y=Axis(unit="%", low=0),
            height=205,
            description=f"Share of the sector on alert up to {words.month(self.month)}",
        )

    def _events(self, action: Action) -> list[Record]:
        return [
            {
                **event,
                "alert": self.now.title(event["kind"]),
                "rank": self.now.score_of.get(event["bank_id"], {}).get("rank"),
            }
            for event in self.events
            if event["action"] == action
        ]

    def _worst_first(self, events: Iterable[Record]) -> list[Record]:
        unranked = self.now.assessment["banks"] + 1
        return sorted(events, key=lambda e: (-Severity(e["severity"]).level, e["rank"] or unranked))


def _component_move(then: Record, now: Record) -> str:
    """Say which component moved furthest among peers, in the way that the bank's rank did."""
    before, after = then["components"], now["components"]
    known = [name for name in after if None not in (before.get(name), after[name])]
    if not known:
        return words.MISSING
    furthest = max if now["rank"] < then["rank"] else min
    name = furthest(known, key=lambda each: after[each] - before[each])
    start, end = words.percentile(before[name]), words.percentile(after[name])
    return f"{words.caption(name)} went from risk percentile {start} to {end}."


def _filing(score: Record) -> tuple[date | None, int | None]:
    return score.get("period"), score.get("filing_version")
