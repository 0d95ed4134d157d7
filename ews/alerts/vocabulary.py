"""The words that alerts and their events are recorded in."""

from enum import StrEnum


class Kind(StrEnum):
    """The kinds that ews itself raises. Each supervisory rule adds one, under its own name."""

    UNSOUND = "unsound"
    FAILURE_RISK = "failure_risk"
    WEAK_COMPONENT = "weak_component"
    NEGATIVE_EQUITY = "negative_equity"
    UNSCORABLE = "unscorable"
    OVERDUE = "overdue"
    RESTATEMENT = "restatement"
    MANUAL = "manual"


class Status(StrEnum):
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
    NOTED = "noted"
    SNOOZED = "snoozed"
    CLOSED = "closed"


class Ending(StrEnum):
    CLEARED = "cleared"
    FAILURE = "failure"
    MERGER = "merger"
    CLOSURE = "closure"
    STOPPED_FILING = "stopped filing"
    NEW_ID = "new id"
    BY_HAND = "by hand"
