"""Runs, and what they recorded and issued for the sector as a whole."""

from datetime import date, datetime
from typing import TypedDict

from msgspec import Struct

from ews.domain.flaws import Flaws
from ews.domain.indicator import Indicator
from ews.domain.scores import UnscoredFiler
from ews.domain.vocabulary import Action, RunStatus, Severity


class Run(Struct, frozen=True):
    run_id: int
    as_of: date
    started_at: datetime
    finished_at: datetime | None
    status: RunStatus
    assessment_id: int | None
    summary: str | None
    notes: list[str] | None
    warnings: list[str] | None
    error: str | None
    voided_at: datetime | None
    voided_by: str | None
    void_reason: str | None
    started_by: str | None = None


class RuleHeading(Struct, frozen=True):
    title: str
    citation: str


class StoppedBank(Struct, frozen=True):
    """It lately stopped filing, and no exit is on record for it."""

    bank_id: str
    bank_name: str
    period: date
    was_insolvent: bool = False


class AssessmentTotals(Struct, frozen=True, kw_only=True):
    """`period` is the latest that most banks had filed."""

    assessment_id: int
    as_of: date
    period: date
    model_id: int | None
    no_model_because: str | None
    banks: int
    banks_flagged: int
    banks_on_alert: int
    total_assets: float | None
    assets_on_alert: float | None
    program_version: str

    @property
    def share_of_banks(self) -> float:
        return self.banks_on_alert / (self.banks or 1)

    @property
    def share_of_assets(self) -> float | None:
        return (self.assets_on_alert or 0) / self.total_assets if self.total_assets else None


class RecordedAssessment(AssessmentTotals, frozen=True, kw_only=True):
    """It stands while its inputs keep their `fingerprint`, until `expires_on`."""

    months_per_filing: int
    jurisdiction: str | None
    last_load_id: int
    fingerprint: str
    expires_on: date | None
    indicators: list[Indicator]
    stand_ins: dict[str, str]
    rules: dict[str, RuleHeading]
    stopped_filing: list[StoppedBank]
    unscored_filers: dict[str, UnscoredFiler] | None = None
    # The banks whose assets a parent's consolidated figures already hold.
    counted_in_parent: list[str] | None = None


class ReportSubject(Struct, frozen=True, kw_only=True):
    """What a report is about. `series` is its first edition's path in the reports folder."""

    kind: str
    series: str
    as_of: date
    period: date | None = None
    bank_id: str | None = None
    bank_name: str | None = None
    # The filings, model and alert state that it shows. A change makes it due again.
    basis: str | None = None
    flaws: Flaws | None = None


class IssuedReport(ReportSubject, frozen=True, kw_only=True):
    report_id: int
    edition: int
    path: str
    sha256: str
    issued_at: datetime


class AlertNews(TypedDict):
    """An opening or escalation, as a notification carries it."""

    alert_id: int
    bank_id: str
    bank_name: str
    kind: str
    action: Action
    severity: Severity
    reason: str
    happened_on: date


class FailedRun(TypedDict):
    run_id: int
    as_of: date
    status: RunStatus
    error: str | None
