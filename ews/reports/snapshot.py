"""The sector on one day, as runs and people had left it."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from ews.reports.history import title_of

Record = Mapping[str, Any]

SCORE_FIELDS = (
    "bank_id", "bank_name", "period", "filing_version", "periods_behind", "total_assets",
    "examiner", "region", "flagged", "score", "probability", "rank", "unscorable", "components",
    "inputs", "changes",
)  # fmt: skip


@dataclass(frozen=True)
class Snapshot:
    """`scores` come riskiest first, and `alerts`, those not closed, worst first."""

    day: date
    assessment: Record
    scores: Sequence[Record]
    alerts: Sequence[Record]

    @cached_property
    def score_of(self) -> dict[str, Record]:
        return {score["bank_id"]: score for score in self.scores}

    @cached_property
    def watch_list(self) -> list[Record]:
        """One row for each bank on alert, worst first."""
        by_bank = defaultdict(list)
        for alert in self.alerts:
            by_bank[alert["bank_id"]].append(alert)
        return [self._watched(alerts) for alerts in by_bank.values()]

    @cached_property
    def total_assets(self) -> float:
        return sum(score["total_assets"] or 0 for score in self.scores)

    def watched(self, severity: str | None = None) -> list[Record]:
        return [bank for bank in self.watch_list if severity in (None, bank["severity"])]

    def share_of_assets(self, severity: str | None = None) -> float | None:
        held = sum(bank["total_assets"] or 0 for bank in self.watched(severity))
        return held / self.total_assets if self.total_assets else None

    def alerts_by_title(self) -> Counter[str]:
        return Counter(self.title(alert["kind"]) for alert in self.alerts)

    def title(self, kind: str) -> str:
        return title_of(kind, self.assessment["rules"])

    def quartiles(self, key: str) -> list[float | None]:
        """A worst case counts as the furthest value."""
        recorded = (score["inputs"].get(key) for score in self.scores)
        values = [float(value) for value in recorded if value is not None]
        finite = sorted(filter(math.isfinite, values))
        if len(finite) < 2:
            return [None, next(iter(finite), None), None]
        bounded = [min(finite[-1], max(finite[0], value)) for value in values]
        return list(statistics.quantiles(bounded, method="inclusive"))

    def _watched(self, alerts: list[Record]) -> Record:
        worst = alerts[0]
        return {
            **worst,
            "since": min(alert["opened_on"] for alert in alerts),
            "alerts": [self.title(alert["kind"]) for alert in alerts],
            "assignee": next(filter(None, (alert["assignee"] for alert in alerts)), None),
            "total_assets": self.score_of.get(worst["bank_id"], {}).get("total_assets"),
        }
