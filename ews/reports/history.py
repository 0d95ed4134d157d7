"""Alerts and their events, in a reader's words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from ews.domain.vocabulary import Action, AlertKind, Ending
from ews.output import words

Record = Mapping[str, Any]

TITLES: dict[str, str] = {
    AlertKind.UNSOUND: "Flagged by the models",
    AlertKind.FAILURE_RISK: "High probability of failure",
    AlertKind.WEAK_COMPONENT: "Weak component",
    AlertKind.NEGATIVE_EQUITY: "Negative equity",
    AlertKind.UNSCORABLE: "Cannot be scored",
    AlertKind.OVERDUE: "Filing overdue",
    AlertKind.RESTATEMENT: "Profit restated",
    AlertKind.MANUAL: "Examiner's concern",
}
ENDINGS: dict[str, str] = {
    Ending.CLEARED: "Cleared",
    Ending.FAILURE: "Failed",
    Ending.MERGER: "Merged",
    Ending.CLOSURE: "Ceased business",
    Ending.STOPPED_FILING: "Stopped filing",
    Ending.BY_HAND: "Closed by hand",
}


class Entry(NamedTuple):
    """`actor` is None for a run."""

    day: date
    actor: str | None
    text: str


def title_of(kind: str, rules: Mapping[str, Record]) -> str:
    return TITLES.get(kind) or rules.get(kind, {}).get("title") or words.caption(kind)


def entries(events: Iterable[Record], rules: Mapping[str, Record]) -> list[Entry]:
    """Return what one person or the runs did on one day as one entry, newest first."""
    notable = (event for event in events if event["action"] != Action.CONTINUED)
    found = []
    for (day, actor), own in groupby(notable, itemgetter("happened_on", "actor")):
        alike = defaultdict(list)
        for event in own:
            title = words.mid_sentence(title_of(event["kind"], rules))
            alike[_what_happened(event), _note(event)].append(title)
        sentences = (
            f"{what}: {'; '.join(dict.fromkeys(titles))}. {note or ''}".strip()
            for (what, note), titles in alike.items()
        )
        found.append(Entry(day, actor, " ".join(sentences)))
    return found[::-1]


def _what_happened(event: Record) -> str:
    match event["action"]:
        case Action.OPENED:
            return f"Opened at {event['severity']}"
        case Action.ESCALATED:
            return f"Raised to {event['severity']}"
        case Action.EASED:
            return f"Lowered to {event['severity']}"
        case Action.ASSIGNED if event["assignee"]:
            return f"Assigned to {event['assignee']}"
        case Action.CLOSED:
            return (
                "Closed" if event["actor"] else f"Closed as {ENDINGS[event['closed_as']].lower()}"
            )
        case Action.NOTED:
            return "Note"
    return words.caption(event["action"])


def _note(event: Record) -> str | None:
    if event["action"] in (Action.ESCALATED, Action.EASED, Action.ASSIGNED):
        return None
    if event["actor"]:
        note = event["note"] or event["reason"]
        return note and f"“{note}”"
    return event["note"] and words.typeset(event["note"])
