"""Alerts and their events, in a reader's words."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import groupby
from operator import attrgetter
from typing import Final, NamedTuple, assert_never

from ews.domain.alerts import AlertEvent
from ews.domain.assignments import Assignment
from ews.domain.reasons import (
    AgainstLimit,
    FurtherMeasure,
    Improved,
    InDoubt,
    NoteOnBank,
    Reason,
    Several,
    SnoozedUntil,
)
from ews.domain.runs import RuleHeading
from ews.domain.vocabulary import Action, AlertKind, Ending
from ews.language import later, tr, trc, trn
from ews.output import words
from ews.reports.names import named
from ews.reports.reasons import say

NIGHTLY_RUN: Final = later("Nightly run")
ASSIGNING: Final = (Action.ASSIGNED, Action.UNASSIGNED)
ALERTS_NAMED = 3


class Entry(NamedTuple):
    """`actor` is None for a run."""

    day: date
    recorded_at: datetime
    actor: str | None
    text: str


def title_of(kind: str, rules: Mapping[str, RuleHeading], reason: Reason | None = None) -> str:
    """With the `reason`, it names the grade: a bank inside a buffer is not below the minimum."""
    if kind in list(AlertKind):
        return _own_title(AlertKind(kind))
    # A rule that is no longer in force is known only by its key.
    title = tr(rules[kind].title) if kind in rules else kind
    grade = _grade_in(reason)
    return f"{title} ({words.mid_sentence(tr(grade))})" if grade else title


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
            return tr("Flagged by the models")
        case AlertKind.FAILURE_RISK:
            return tr("At risk by its ranking")
        case AlertKind.WEAK_COMPONENT:
            return tr("Weak component")
        case AlertKind.NEGATIVE_EQUITY:
            return tr("Negative equity")
        case AlertKind.UNSCORABLE:
            return tr("Cannot be scored")
        case AlertKind.OVERDUE:
            return tr("Filing overdue")
        case AlertKind.RESTATEMENT:
            return tr("Profit restated")
        case AlertKind.MANUAL:
            return tr("Examiner's concern")
        case AlertKind.UNMET_MEASURE:
            return tr("Measure overdue or missed")
    assert_never(kind)


def ending_in_words(ending: Ending) -> str:
    match ending:
        case Ending.CLEARED | Ending.CORRECTED | Ending.REPLACED | Ending.STOPPED_FILING:
            return named(ending, Ending)
        case Ending.FAILURE:
            return trc("what became of a bank", "Failed")
        case Ending.MERGER:
            return trc("what became of a bank", "Merged")
        case Ending.CLOSURE:
            return trc("what became of a bank", "Ceased business")
        case Ending.NEW_ID:
            return trc("what became of a bank", "Moved to a new id")
        case Ending.BY_HAND:
            return tr("Closed by hand")
    assert_never(ending)


def entries(
    events: Iterable[AlertEvent],
    rules: Mapping[str, RuleHeading],
    assignments: Iterable[Assignment] = (),
) -> list[Entry]:
    """Return each run's work and each of people's actions as one entry, newest first."""
    of_bank = {(e.recorded_at, e.actor, e.assignee): e for e in assignments if e.kind is None}
    # What a run hands on to a new alert is no news.
    notable = [
        event
        for event in events
        if event.action != Action.CONTINUED and (event.actor or event.action not in ASSIGNING)
    ]
    found = []
    for _, own in groupby(notable, attrgetter("happened_on", "actor", "run_id")):
        together = list(own)
        for step in _actions_in(together) if together[0].actor else [together]:
            first, is_on_bank = step[0], isinstance(step[0].coded_note, NoteOnBank)
            is_on_bank |= first.action in ASSIGNING and _act_of(first) in of_bank
            text = _on_bank(first) if is_on_bank else _on_alerts(step, rules)
            found.append(Entry(first.happened_on, first.recorded_at, first.actor, text))
    told = {_act_of(event) for event in notable if event.action in ASSIGNING}
    while_not_on_alert = (
        Entry(e.assigned_on, e.recorded_at, e.actor, words.sentence(assigned_in_words(e.assignee)))
        for e in assignments
        if e.kind is None and (e.recorded_at, e.actor, e.assignee) not in told
    )
    return list(heapq.merge(found, while_not_on_alert, key=lambda entry: entry[:2]))[::-1]


def _act_of(event: AlertEvent) -> tuple[datetime, str | None, str | None]:
    return event.recorded_at, event.actor, event.assignee


def _actions_in(events: Iterable[AlertEvent]) -> Iterator[list[AlertEvent]]:
    """Join what a person did to several alerts in a row. Doing it again is another action."""
    for _, alike in groupby(events, lambda event: (what_happened(event), _note(event))):
        step: list[AlertEvent] = []
        for event in alike:
            if any(each.alert_id == event.alert_id for each in step):
                yield step
                step = []
            step.append(event)
        yield step


def _on_bank(event: AlertEvent) -> str:
    return _note(event) or words.sentence(what_happened(event))


def _on_alerts(events: Sequence[AlertEvent], rules: Mapping[str, RuleHeading]) -> str:
    alike = defaultdict(list)
    for event in events:
        title = words.mid_sentence(title_of(event.kind, rules, event.coded_reason))
        alike[what_happened(event), _note(event)].append(title)
    sentences = []
    for (what, note), titles in alike.items():
        which = "; ".join(dict.fromkeys(titles))
        if events[0].actor and len(titles) > ALERTS_NAMED:
            which = trn("{count} alert", "{count} alerts", len(titles))
        sentences += [f"{what}: {which}.", *filter(None, [note])]
    return " ".join(sentences)


def what_happened(event: AlertEvent) -> str:
    severity = words.mid_sentence(named(event.severity)) if event.severity else ""
    match event.action:
        case Action.OPENED:
            return tr("Opened at {severity}", severity=severity)
        case Action.ESCALATED:
            return _raised(event, severity)
        case Action.EASED:
            return tr("Lowered to {severity}", severity=severity)
        case Action.ASSIGNED | Action.UNASSIGNED:
            return assigned_in_words(event.assignee)
        case Action.CLOSED:
            return _closed(event)
        case Action.SNOOZED if isinstance(event.coded_note, SnoozedUntil):
            return tr("Snoozed until {day}", day=words.day(event.coded_note.day))
        case Action.SNOOZED | Action.ACKNOWLEDGED:
            return named(event.action, "AlertStatus")
        case Action.NOTED:
            return trc("what happened to an alert", "Note")
        case Action.WOKEN:
            return trc("what happened to an alert", "Woken")
        case Action.IMPROVING:
            return trc("what happened to an alert", "Improving")
        case Action.CONTINUED:
            return trc("what happened to an alert", "Continued")
    assert_never(event.action)


def assigned_in_words(assignee: str | None) -> str:
    return tr("Assigned to {assignee}", assignee=assignee) if assignee else tr("No longer assigned")


def _raised(event: AlertEvent, severity: str) -> str:
    if isinstance(event.coded_note, FurtherMeasure):
        return tr("Raised for a further measure")
    return tr("Raised to {severity}", severity=severity)


def _closed(event: AlertEvent) -> str:
    if event.review_on:
        return tr("Closed, for review on {day}", day=words.day(event.review_on))
    if event.closed_as in (None, Ending.BY_HAND):
        return named("closed", "AlertStatus")
    return tr("Closed as {ending}", ending=words.mid_sentence(ending_in_words(event.closed_as)))


def _note(event: AlertEvent) -> str | None:
    """Only what a person typed is in quotation marks."""
    is_regraded = event.action in (Action.ESCALATED, Action.EASED)
    if event.action in ASSIGNING or (is_regraded and not event.actor):
        return None
    match event.coded_note or (event.coded_reason if event.actor else None):
        case None | SnoozedUntil(remark=None):
            return None
        case str(typed) | SnoozedUntil(remark=str(typed)) | NoteOnBank(typed) if event.actor:
            return tr("“{typed}”", typed=typed)
        case note:
            return words.typeset(say(note))
