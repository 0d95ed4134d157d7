"""What people call each code. The codes themselves are the same in every language."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Final

from ews.domain.aggregates import Grouping
from ews.domain.changes import Change
from ews.domain.indicator import Component
from ews.domain.loads import Lateness
from ews.domain.measures import MeasureState
from ews.domain.trouble import Topic
from ews.domain.uploads import UploadStatus
from ews.domain.vocabulary import (
    AlertStatus,
    Ending,
    Preset,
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
    Topic.__name__: {
        Topic.FAILED_STEP: lambda: trc("kind of trouble", "Failed step"),
        Topic.REFUSED_FILE: lambda: trc("kind of trouble", "Refused file"),
        Topic.STALE_DATA: lambda: trc("kind of trouble", "Stale data"),
        Topic.VANISHED_COLUMN: lambda: trc("kind of trouble", "Vanished column"),
        Topic.WITHHELD_FIGURES: lambda: trc("kind of trouble", "Withheld figures"),
        Topic.SET_ASIDE_ROWS: lambda: trc("kind of trouble", "Rows set aside"),
        Topic.DOUBTFUL_LOAD: lambda: trc("kind of trouble", "Doubtful load"),
        Topic.SETTINGS: lambda: trc("kind of trouble", "Settings"),
    },
    Lateness.__name__: {
        Lateness.LATE: lambda: trc("missing filing", "Late"),
        Lateness.SET_ASIDE: lambda: trc("missing filing", "Filed, but set aside"),
        Lateness.STOPPED: lambda: trc("missing filing", "Stopped filing"),
        Lateness.NEVER_FILED: lambda: trc("missing filing", "Never filed"),
        Lateness.NOT_YET_DUE: lambda: trc("missing filing", "Not yet due"),
    },
    UploadStatus.__name__: {
        UploadStatus.CHECKING: lambda: trc("upload status", "Being checked"),
        UploadStatus.CHECKED: lambda: trc("upload status", "Checked, not loaded"),
        UploadStatus.LOADING: lambda: trc("upload status", "Being loaded"),
        UploadStatus.LOADED: lambda: trc("upload status", "Loaded"),
        UploadStatus.STOPPED: lambda: trc("upload status", "Stopped"),
        UploadStatus.DISCARDED: lambda: trc("upload status", "Discarded"),
    },
    "LoadStatus": {
        "in use": lambda: trc("loaded file", "In use"),
        "refused": lambda: trc("loaded file", "Refused"),
        "withdrawn": lambda: trc("loaded file", "Withdrawn"),
    },
    "FileKind": {
        "filings": lambda: trc("contents of a file", "Filings"),
        "events": lambda: trc("contents of a file", "Events"),
        "register": lambda: trc("contents of a file", "Bank register"),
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
    Change.__name__: {
        Change.LEFT: lambda: trc("what changed", "Left the sector"),
        Change.RAISED: lambda: trc("what changed", "Opened, raised or woken"),
        Change.EASED: lambda: trc("what changed", "Eased or closed"),
        Change.WORKED: lambda: trc("what changed", "Worked on"),
    },
    MeasureState.__name__: {
        MeasureState.MISSED: lambda: trc("state of a measure", "Missed"),
        MeasureState.OVERDUE: lambda: trc("state of a measure", "Overdue"),
        MeasureState.PENDING: lambda: trc("state of a measure", "Pending"),
        MeasureState.MET: lambda: trc("state of a measure", "Target met"),
        MeasureState.COMPLETED: lambda: trc("state of a measure", "Completed"),
        MeasureState.WITHDRAWN: lambda: trc("state of a measure", "Withdrawn"),
        MeasureState.LAPSED: lambda: trc("state of a measure", "Lapsed"),
    },
    Preset.__name__: {
        Preset.SECTOR: lambda: trc("preset", "Sector"),
        Preset.STARTER: lambda: trc("preset", "Starter"),
        Preset.PAPER: lambda: trc("preset", "Paper"),
        Preset.KAZAKHSTAN: lambda: trc("preset", "Kazakhstan"),
    },
    "ModelStatus": {
        "active": lambda: trc("model status", "Active"),
        "retired": lambda: trc("model status", "Retired"),
        "challenger": lambda: trc("model status", "Challenger"),
    },
    "SelectionStep": {
        "entered": lambda: trc("stepwise selection", "Entered"),
        "removed": lambda: trc("stepwise selection", "Removed"),
        "removed: wrong sign": lambda: trc("stepwise selection", "Removed: wrong sign"),
    },
    "TTest": {
        "Welch": lambda: trc("t test", "Welch"),
        "pooled": lambda: trc("t test", "Pooled"),
    },
    Component.__name__: {each: each.named for each in Component},
}


def named(code: str, among: type[Enum] | str | None = None) -> str:
    """Name a member of an enum. For plain text, `among` says which table, as in "Severity"."""
    table = among or type(code)
    return NAMES[table if isinstance(table, str) else table.__name__][code]()
