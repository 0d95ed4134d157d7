"""What people call each code. The codes themselves are the same in every language."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Final

from ews.domain.aggregates import Grouping
from ews.domain.indicator import Component
from ews.domain.vocabulary import (
    AlertStatus,
    Ending,
    Role,
    RunStatus,
    SetAsideStatus,
    Severity,
)
from ews.language import trc

Names = Mapping[str, Callable[[], str]]

# Each name stands alone, as in a badge or a cell. `mid_sentence` lowers its first letter.
NAMES: Final[Mapping[str, Names]] = {
    Severity.__name__: {
        Severity.WATCH: lambda: trc("severity", "Watch"),
        Severity.HIGH: lambda: trc("severity", "High"),
        Severity.CRITICAL: lambda: trc("severity", "Critical"),
    },
    AlertStatus.__name__: {
        AlertStatus.OPEN: lambda: trc("alert status", "Open"),
        AlertStatus.ACKNOWLEDGED: lambda: trc("alert status", "Acknowledged"),
        AlertStatus.SNOOZED: lambda: trc("alert status", "Snoozed"),
        AlertStatus.CLOSED: lambda: trc("alert status", "Closed"),
    },
    Ending.__name__: {
        Ending.CLEARED: lambda: trc("how an alert ended", "Cleared"),
        Ending.CORRECTED: lambda: trc("how an alert ended", "Corrected"),
        Ending.REPLACED: lambda: trc("how an alert ended", "Replaced"),
        Ending.FAILURE: lambda: trc("bank event", "Failure"),
        Ending.MERGER: lambda: trc("bank event", "Merger"),
        Ending.CLOSURE: lambda: trc("bank event", "Closure"),
        Ending.STOPPED_FILING: lambda: trc("how an alert ended", "Stopped filing"),
        Ending.NEW_ID: lambda: trc("how an alert ended", "New id"),
        Ending.BY_HAND: lambda: trc("how an alert ended", "By hand"),
    },
    SetAsideStatus.__name__: {
        SetAsideStatus.OPEN: lambda: trc("set-aside status", "Open"),
        SetAsideStatus.ACCEPTED: lambda: trc("set-aside status", "Accepted"),
        SetAsideStatus.DISMISSED: lambda: trc("set-aside status", "Dismissed"),
        SetAsideStatus.SUPERSEDED: lambda: trc("set-aside status", "Superseded"),
        SetAsideStatus.RELEASED: lambda: trc("set-aside status", "Released"),
    },
    RunStatus.__name__: {
        RunStatus.RUNNING: lambda: trc("run status", "Running"),
        RunStatus.DONE: lambda: trc("run status", "Done"),
        RunStatus.FAILED: lambda: trc("run status", "Failed"),
        RunStatus.INTERRUPTED: lambda: trc("run status", "Interrupted"),
        RunStatus.VOID: lambda: trc("run status", "Void"),
    },
    Role.__name__: {
        Role.VIEWER: lambda: trc("role", "Viewer"),
        Role.EXAMINER: lambda: trc("role", "Examiner"),
        Role.ANALYST: lambda: trc("role", "Analyst"),
        Role.ADMIN: lambda: trc("role", "Admin"),
    },
    Grouping.__name__: {
        Grouping.PEER_GROUP: lambda: trc("grouping of banks", "Peer group"),
        Grouping.TYPE: lambda: trc("grouping of banks", "Type"),
        Grouping.REGION: lambda: trc("grouping of banks", "Region"),
    },
    "Drift": {
        "stable": lambda: trc("drift", "Stable"),
        "moderate": lambda: trc("drift", "Moderate"),
        "major": lambda: trc("drift", "Major"),
    },
    Component.__name__: {each: each.named for each in Component},
}


def named(code: str, among: type[Enum] | str | None = None) -> str:
    """Name a member of an enum. For plain text, `among` says which table, as in "Severity"."""
    table = among or type(code)
    return NAMES[table if isinstance(table, str) else table.__name__][code]()
