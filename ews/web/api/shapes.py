"""What the API returns. Dates are ISO, and probabilities are fractions."""

from datetime import date, datetime
from typing import Literal

from msgspec.structs import fields
from pydantic import BaseModel, ConfigDict, Field, create_model

from ews.domain import alerts
from ews.domain.changes import Change
from ews.domain.vocabulary import Action, AlertStatus, Ending, SetAsideStatus, Severity
from ews.web.inputs import Page


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True)


# Whatever the lists of alerts show of a bank, the API gives too.
BankFacts = create_model(
    "BankFacts", __base__=Shape, **{each.name: each.type for each in fields(alerts.BankFacts)}
)


class Problem(Shape):
    detail: str


class Ranked(Shape):
    bank_id: str
    bank_name: str
    rank: int | None = Field(description="1 is the riskiest.")
    score: float | None = Field(description="Higher is riskier.")
    probability: float | None = Field(description="Of failure within the horizon.")


class Bank(Ranked):
    period: date | None = Field(description="Its latest filing. Null if it was not live.")
    flagged: bool | None
    unscorable: str | None
    peer_group: str | None
    severity: Severity | None = Field(description="That of its worst alert.")
    total_assets: float | None
    systemic: bool | None
    left_as: Ending | None = Field(description="How it left the sector, if a run saw it leave.")
    found_as: str | None = Field(description="The former or other name that the search matched.")


class Score(Ranked):
    period: date
    as_of: date
    model_id: int | None
    filing_version: int
    mda: float | None
    logit: float | None
    probit: float | None
    mda_flag: bool | None
    logit_flag: bool | None
    probit_flag: bool | None
    flagged: bool = Field(description="By the integrated rule.")
    peer_group: str
    unscorable: str | None
    reasons: list[str]
    caveats: list[str]


class WatchedBank(Ranked, BankFacts):
    severity: Severity
    since: date
    kinds: list[str]
    reasons: list[str]
    alert_ids: list[int]
    status: AlertStatus
    assignee: str | None
    period: date | None


class WatchList(Page[WatchedBank]):
    scored_on: date | None = Field(description="Null: no bank was scored, so nothing is known.")


class Alert(Shape):
    alert_id: int
    bank_id: str
    bank_name: str
    kind: str
    severity: Severity
    status: AlertStatus
    opened_on: date
    closed_on: date | None
    closed_as: Ending | None
    reason: str
    period: date | None
    assignee: str | None
    snoozed_until: date | None
    review_on: date | None
    touched_on: date | None = Field(description="When a person last acted on it.")


class ListedAlert(Ranked, Alert, BankFacts):
    pass


class Event(Shape):
    event_id: int
    happened_on: date
    recorded_at: datetime
    bank_id: str
    bank_name: str
    alert_id: int
    kind: str
    action: Action
    actor: str | None = Field(description="Null where a run did it.")
    run_id: int | None
    severity: Severity | None
    assignee: str | None
    closed_as: Ending | None
    reason: str | None
    note: str | None
    review_on: date | None


class Changed(Shape):
    bank_id: str
    bank_name: str
    change: Change = Field(description="What the bank is listed under.")
    severity_before: Severity | None = Field(description="The bank's worst, before the changes.")
    severity_now: Severity | None
    happened_on: date
    action: Action | Literal["left", "measure"]
    actor: str | None = Field(description="Null where a run did it.")
    run_id: int | None
    alert_id: int | None
    kind: str | None
    severity: Severity | None
    assignee: str | None
    closed_as: Ending | None = Field(description="How the alert ended, or how the bank left.")
    measure_id: int | None
    reason: str | None
    note: str | None


class AlertWithEvents(Alert):
    events: list[Event]


class Report(Shape):
    report_id: int
    kind: str
    bank_id: str | None
    bank_name: str | None
    period: date | None
    as_of: date | None
    edition: int
    issued_at: datetime
    sha256: str


class Run(Shape):
    run_id: int
    as_of: date
    started_at: datetime
    finished_at: datetime | None
    status: str
    summary: str | None
    notes: list[str] | None
    warnings: list[str] | None
    error: str | None
    started_by: str | None = Field(description="Null where the schedule or a shell started it.")


class SetAside(Shape):
    set_aside_id: int
    file: str | None
    file_row: int | None
    file_column: str | None
    bank_id: str | None
    period: date | None
    basis: str
    return_name: str
    cause: str
    message: str
    figures: dict[str, float | str | None] | None
    loaded_on: date
    status: SetAsideStatus
    closed_by: str | None
    reason: str | None


class ModelVersion(Shape):
    model_id: int
    status: str
    preset: str
    labels: str | None
    trained_as_of: date | None
    first_period: date | None
    last_period: date | None
    banks: int | None
    unsound_banks: int | None
    activated_at: datetime | None
    activated_by: str | None
    reason: str | None


class Health(Shape):
    problems: list[str] = Field(description="What needs someone to act. Empty when all is well.")
    warnings: list[str]
    period: date | None
    banks: int | None
    model: str
    banks_on_alert: dict[Severity, int]
    rows_set_aside: int
    next_step: Literal["load", "run"] | None = Field(
        description="load: there are no filings. run: no run has seen what was last loaded."
    )
