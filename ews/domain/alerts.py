"""A question about alerts, put the same way by the shell, the library and the web."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Order = Literal["severity", "rank", "bank", "opened"]


@dataclass(frozen=True, kw_only=True)
class AlertFilter:
    """Every field narrows the answer. Without `status`, closed alerts are left out."""

    as_of: date | None = None
    # One bank's id or, failing that, part of the names of any banks.
    bank: str | None = None
    status: str | None = None
    severity: str | None = None
    kind: str | None = None
    # Opened on or after this day.
    since: date | None = None
    assignee: str | None = None
    examiner: str | None = None
    region: str | None = None
    # Open for this many days or more since a person last acted on it.
    untouched_days: int | None = None
    order: Order = "severity"
    reverse: bool = False
    limit: int | None = None
    offset: int = 0
