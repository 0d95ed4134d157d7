"""The words that everything is recorded in."""

from enum import StrEnum
from typing import Final


class Severity(StrEnum):
    WATCH = "watch"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def level(self) -> int:
        """Higher is worse. Compare by this: the names sort alphabetically."""
        return list(Severity).index(self)


class AlertKind(StrEnum):
    """The kinds that ews itself raises. Each supervisory rule adds one, under its own name."""

    UNSOUND = "unsound"
    FAILURE_RISK = "failure_risk"
    WEAK_COMPONENT = "weak_component"
    NEGATIVE_EQUITY = "negative_equity"
    UNSCORABLE = "unscorable"
    OVERDUE = "overdue"
    RESTATEMENT = "restatement"
    MANUAL = "manual"
    UNMET_MEASURE = "unmet_measure"


# The kinds whose reasons are the score's own.
SCORE_KINDS: Final = (AlertKind.UNSOUND, AlertKind.FAILURE_RISK, AlertKind.WEAK_COMPONENT)
# These are about the filing and not the bank's health, so they end as soon as their cause does.
ABOUT_THE_FILING: Final = (AlertKind.OVERDUE, AlertKind.UNSCORABLE)


class AlertStatus(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    SNOOZED = "snoozed"
    CLOSED = "closed"


class Action(StrEnum):
    OPENED = "opened"
    CONTINUED = "continued"
    ESCALATED = "escalated"
    EASED = "eased"
    IMPROVING = "improving"
    WOKEN = "woken"
    ACKNOWLEDGED = "acknowledged"
    ASSIGNED = "assigned"
    UNASSIGNED = "unassigned"
    NOTED = "noted"
    SNOOZED = "snoozed"
    CLOSED = "closed"


class Ending(StrEnum):
    CLEARED = "cleared"
    CORRECTED = "corrected"
    REPLACED = "replaced"
    FAILURE = "failure"
    MERGER = "merger"
    CLOSURE = "closure"
    STOPPED_FILING = "stopped filing"
    NEW_ID = "new id"
    BY_HAND = "by hand"


# Why something is set aside, beyond the causes that reading a file gives.
REFUSED: Final = "file_refused"
STRAY: Final = "stray_period"
DATE_AT_FAULT: Final = ("bad_period", "future_period", STRAY)
JUMP: Final = "thousandfold_jump"
TIED: Final = "equally_new"
UNMAPPED: Final = "unmapped_id"
WITHDRAWN: Final = "withdrawn_event"


class SetAsideStatus(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    # A good row or file took its place.
    SUPERSEDED = "superseded"
    # What it waited for arrived: the next filing, or the mapping of its id.
    RELEASED = "released"


class RunStatus(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    VOID = "void"


class RuleOutcome(StrEnum):
    BREACHED = "breached"
    PASSED = "passed"
    NOT_ASSESSED = "not_assessed"


class Preset(StrEnum):
    SECTOR = "sector"
    STARTER = "starter"
    PAPER = "paper"
    KAZAKHSTAN = "kazakhstan"


class Labels(StrEnum):
    EVENTS = "events"
    THRESHOLDS = "thresholds"
    EROSION = "erosion"
    CLUSTERS = "clusters"


def usual_labels(preset: str) -> Labels:
    return Labels.CLUSTERS if preset == Preset.PAPER else Labels.EROSION


class Role(StrEnum):
    """All read. An examiner works the banks, an analyst the filings, and an admin does anything."""

    VIEWER = "viewer"
    EXAMINER = "examiner"
    ANALYST = "analyst"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return self in (other, Role.ADMIN) or other == Role.VIEWER


REPORT_KINDS: Final = ("bank", "monthly", "workbook", "model")

# What can befall a bank.
EXITS: Final = ("failure", "merger", "closure")
EVENTS: Final = (*EXITS, "distress")
