"""Alerts and their events, in a reader's words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, assert_never

from ews.domain.alerts import AlertEvent
from ews.domain.reasons import AgainstLimit, Improved, InDoubt, Reason, Several
from ews.domain.runs import RuleHeading
from ews.domain.vocabulary import Action, AlertKind, Ending
from ews.language import tr
from ews.output import words
from ews.reports.reasons import say


class Entry(NamedTuple):
    """`actor` is None for a run."""

    day: date
    actor: str | None
    text: str


def title_of(kind: str, rules: Mapping[str, RuleHeading], reason: Reason | None = None) -> str:
    """With the `reason`, it names the grade: a bank inside a buffer is not below the minimum."""
    if kind in list(AlertKind):
        return _own_title(AlertKind(kind))
    title = rules[kind].title if kind in rules else words.caption(kind)
    grade = _grade_in(reason)
    return f"{title} ({words.mid_sentence(grade)})" if grade else title


def _grade_in(reason: Reason | None) -> str | None:
    match reason:
        case AgainstLimit(grade=grade):
            return grade
        case Improved(before=inner) | InDoubt(news=inner) | Several(parts=(inner, *_)):
            return _grade_in(inner)
    return None


def _own_title(kind: AlertKind) -> str:
    match kind:
        case AlertKind.UNSOUND:
            return "Flagged by the models"
        case AlertKind.FAILURE_RISK:
            return "At risk by its ranking"
        case AlertKind.WEAK_COMPONENT:
            return "Weak component"
        case AlertKind.NEGATIVE_EQUITY:
            return "Negative equity"
        case AlertKind.UNSCORABLE:
            return "Cannot be scored"
        case AlertKind.OVERDUE:
            return "Filing overdue"
        case AlertKind.RESTATEMENT:
            return "Profit restated"
        case AlertKind.MANUAL:
            return "Examiner's concern"
        case AlertKind.UNMET_MEASURE:
            return tr("Measure overdue or missed")
    assert_never(kind)


def ending_in_words(ending: Ending) -> str:
    match ending:
        case Ending.CLEARED:
            return "Cleared"
        case Ending.CORRECTED:
            return "Corrected"
        case Ending.REPLACED:
            return "Replaced"
        case Ending.FAILURE:
            return "Failed"
        case Ending.MERGER:
            return "Merged"
        case Ending.CLOSURE:
            return "Ceased business"
        case Ending.STOPPED_FILING:
            return "Stopped filing"
        case Ending.NEW_ID:
            return "Moved to a new id"
        case Ending.BY_HAND:
            return "Closed by hand"
    assert_never(ending)


def entries(events: Iterable[AlertEvent], rules: Mapping[str, RuleHeading]) -> list[Entry]:
    """Return what one person or the runs did on one day as one entry, newest first."""
    notable = (event for event in events if event.action != Action.CONTINUED)
    found = []
    for (day, actor), own in groupby(notable, attrgetter("happened_on", "actor")):
        alike = defaultdict(list)
        for event in own:
            title = words.mid_sentence(title_of(event.kind, rules, event.coded_reason))
            alike[_what_happened(event), _note(event)].append(title)
        sentences = (
            f"{what}: {'; '.join(dict.fromkeys(titles))}. {note or ''}".strip()
            for (what, note), titles in alike.items()
        )
        found.append(Entry(day, actor, " ".join(sentences)))
    return found[::-1]


def _what_happened(event: AlertEvent) -> str:
    match event.action:
        case Action.OPENED:
            return f"Opened at {event.severity}"
        case Action.ESCALATED:
            return f"Raised to {event.severity}"
        case Action.EASED:
            return f"Lowered to {event.severity}"
        case Action.ASSIGNED if event.assignee:
            return f"Assigned to {event.assignee}"
        case Action.CLOSED if event.closed_as and not event.actor:
            return f"Closed as {ending_in_words(event.closed_as).lower()}"
        case Action.NOTED:
            return "Note"
    return words.caption(event.action)


def _note(event: AlertEvent) -> str | None:
    if event.action in (Action.ESCALATED, Action.EASED, Action.ASSIGNED):
        return None
    if event.actor:
        typed = event.coded_note or event.coded_reason
        return f"“{say(typed)}”" if typed else None
    return words.typeset(say(event.coded_note)) if event.coded_note else None
