"""The sector on one day, as runs and people had left it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from msgspec import convert
from msgspec.structs import asdict

from ews.domain.alerts import Alert, BankFacts, WatchedBank, first_for_attention
from ews.domain.reasons import Reason
from ews.domain.runs import RecordedAssessment
from ews.domain.scores import ScoreFigures
from ews.domain.vocabulary import AlertStatus, Severity
from ews.reports.alert_history import title_of
from ews.reports.reasons import say


class WatchLine(BankFacts, frozen=True):
    """A bank on the watch list, with the reason of its worst alert and the titles of all."""

    bank_id: str
    bank_name: str
    severity: Severity
    since: date
    period: date | None
    status: AlertStatus
    assignee: str | None
    reason: str
    alerts: list[str]


@dataclass(frozen=True)
class Snapshot:
    """`alerts` are those not closed. Each list has the worst first.

    unscored: the live banks that have no score of their own, such as the head of a group.
    """

    day: date
    assessment: RecordedAssessment
    scores: Sequence[ScoreFigures]
    alerts: Sequence[Alert]
    banks_on_alert: Sequence[WatchedBank]
    unscored: Collection[str] = ()

    @cached_property
    def banks(self) -> int:
        """All that could be on alert."""
        return len({*self.score_of, *self.unscored, *(e.bank_id for e in self.banks_on_alert)})

    @cached_property
    def score_of(self) -> dict[str, ScoreFigures]:
        return {score.bank_id: score for score in self.scores}

    @cached_property
    def watch_list(self) -> list[WatchLine]:
        assets = {score.bank_id: score.total_assets for score in self.scores}
        reasons = {(alert.bank_id, alert.kind): alert.coded_reason for alert in self.alerts}
        return [
            convert(
                asdict(bank)
                | {
                    "total_assets": assets.get(bank.bank_id),
                    "reason": say(bank.coded_reason),
                    "alerts": [self.title(k, reasons.get((bank.bank_id, k))) for k in bank.kinds],
                },
                WatchLine,
            )
            for bank in self.banks_on_alert
        ]

    def first_for_attention(self, places: int) -> list[WatchLine]:
        lines = {line.bank_id: line for line in self.watch_list}
        return [lines[each.bank_id] for each in first_for_attention(self.banks_on_alert, places)]

    @cached_property
    def total_assets(self) -> float:
        return self._assets_of(self.scores)

    def watched(self, severity: str | None = None) -> list[WatchLine]:
        return [bank for bank in self.watch_list if severity in (None, bank.severity)]

    def share_of_assets(self, severity: str | None = None) -> float | None:
        """Of the banks whose assets are known. It is not known if none of those on alert are."""
        watched = self.watched(severity)
        if not self.total_assets or {bank.total_assets for bank in watched} == {None}:
            return None
        return self._assets_of(watched) / self.total_assets

    def _assets_of(self, banks: Sequence[ScoreFigures | WatchLine]) -> float:
        """A group is never counted with its members."""
        in_parent = set(self.assessment.counted_in_parent or ())
        return sum(each.total_assets or 0 for each in banks if each.bank_id not in in_parent)

    def alerts_by_title(self) -> Counter[str]:
        return Counter(self.title(alert.kind, alert.coded_reason) for alert in self.alerts)

    def title(self, kind: str, reason: Reason | None = None) -> str:
        return title_of(kind, self.assessment.rules, reason)

    def quartiles(self, key: str) -> list[float | None]:
        """A worst case counts as the furthest value."""
        values = np.array([score.inputs.get(key) for score in self.scores], float)
        finite = values[np.isfinite(values)]
        if len(finite) < 2:
            return [None, next(iter(finite.tolist()), None), None]
        bounded = values[~np.isnan(values)].clip(finite.min(), finite.max())
        return np.quantile(bounded, [0.25, 0.5, 0.75]).tolist()
