"""What is said of the changes to each bank, on pages, in listings and in mail."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from operator import itemgetter
from types import SimpleNamespace
from typing import Final, NamedTuple

from msgspec.structs import asdict

from ews.domain.alerts import AlertEvent
from ews.domain.changes import (
    CHANGE_OF,
    RAISING,
    BankChanges,
    Change,
    ChangedBank,
    DatedDeparture,
    Revised,
)
from ews.domain.runs import RuleHeading, Run
from ews.domain.vocabulary import Action
from ews.language import in_english, tr
from ews.output import words
from ews.output.listing import Listing
from ews.reports.alert_history import entries, title_of, what_happened
from ews.reports.measures import revision_in_words
from ews.reports.reasons import say
from ews.reports.reasons.measures import name_of_type

OF_A_BANK: Final = ("bank_id", "bank_name", "change", "severity_before", "severity_now")
OF_A_CHANGE: Final = (
    "happened_on", "action", "actor", "run_id", "alert_id", "kind", "severity", "assignee",
    "closed_as", "measure_id", "reason", "note",
)  # fmt: skip


class Line(NamedTuple):
    """`actor` is None for a run. `why` is the reason of the worst alert that a run raised."""

    day: date
    actor: str | None
    text: str
    why: str | None = None


@dataclass(frozen=True)
class WhatChanged:
    """It covers the days from `since`, or else `run` and all after it, or else the whole record.

    `changed` is every bank, and `banks` those of them that were asked for.
    """

    since: date | None
    run: Run | None
    changed: Sequence[ChangedBank]
    banks: Sequence[BankChanges]
    rules: Mapping[str, RuleHeading]

    @property
    def counts(self) -> dict[Change, int]:
        return {change: sum(e.change == change for e in self.changed) for change in Change}

    @property
    def covers(self) -> str:
        if self.since:
            return tr("All that runs and people changed since {day}", day=words.day(self.since))
        if self.run:
            day = words.day(self.run.as_of)
            return tr("The last run with news, as of {day}, and what people did after it", day=day)
        return tr("All that runs and people changed")

    def lines(self, bank: BankChanges) -> list[Line]:
        """Return all that happened to a bank, oldest first."""
        of_alerts = entries(bank.events, self.rules, bank.assignments)[::-1]
        raised = [each for each in bank.events if each.action in RAISING and not each.actor]
        raised.sort(key=lambda each: (_level(each), -each.event_id))
        worst = {(each.happened_on, each.recorded_at): each for each in raised}
        lines = [
            *(Line(each.happened_on, None, _left(each)) for each in _untold(bank)),
            *(
                Line(e.day, e.actor, e.text, None if e.actor else _why(worst.get(e[:2])))
                for e in of_alerts
            ),
            *(Line(e.now.happened_on, e.now.actor, _measure(e)) for e in bank.measures),
        ]
        return sorted(lines, key=itemgetter(0))

    def headline(self, bank: BankChanges) -> str:
        """Say the one thing for which a bank is listed where it is."""
        if bank.departures:
            return _left(bank.departures[-1])
        if event := _leading(bank):
            title = title_of(event.kind, self.rules, event.coded_reason)
            return f"{what_happened(event)}: {words.mid_sentence(title)}."
        return self.lines(bank)[-1].text

    @in_english()
    def listing(self) -> Listing:
        """Return a row for each change, with a bank's rows together and oldest first."""
        blank = dict.fromkeys(OF_A_CHANGE)
        records = (
            blank | asdict(bank) | {"severity": None, "severity_now": bank.severity} | change
            for bank in self.banks
            for change in sorted(_changes_to(bank), key=itemgetter("happened_on"))
        )
        return Listing.of((*OF_A_BANK, *OF_A_CHANGE), (SimpleNamespace(**e) for e in records))

    def in_brief(self) -> Listing:
        """Return a row for each bank, for a terminal."""

        def told(line: Line) -> str:
            by = f", {line.actor}" if line.actor else ""
            return f"{line.day}{by}: {line.text}"

        rows = [
            (
                *(bank.change, bank.bank_id, bank.bank_name, bank.severity_before),
                bank.severity or bank.ending,
                " ".join(map(told, self.lines(bank))),
            )
            for bank in self.banks
        ]
        return Listing(("change", "bank_id", "bank_name", "before", "now", "what"), rows)


def _changes_to(bank: BankChanges) -> Iterator[dict[str, object]]:
    for left in bank.departures:
        said = {"action": "left", "closed_as": left.ending, "note": _left(left)}
        yield {"happened_on": left.happened_on, "run_id": left.run_id, **said}
    for event in bank.events:
        yield {name: getattr(event, name, None) for name in OF_A_CHANGE}
    on_alerts = {(each.recorded_at, each.actor, each.assignee) for each in bank.events}
    for each in bank.assignments:
        if (each.recorded_at, each.actor, each.assignee) not in on_alerts:
            action = Action.ASSIGNED if each.assignee else Action.UNASSIGNED
            who = {"actor": each.actor, "assignee": each.assignee}
            yield {"happened_on": each.assigned_on, "action": action, **who}
    for revised in bank.measures:
        now, said = revised.now, {"action": "measure", "note": _measure(revised)}
        yield {
            "happened_on": now.happened_on,
            "actor": now.actor,
            "measure_id": now.measure_id,
            **said,
        }


def _untold(bank: BankChanges) -> Iterable[DatedDeparture]:
    """The closing of a bank's alerts already says how it left."""
    told = {(each.run_id, each.closed_as) for each in bank.events}
    return (each for each in bank.departures if (each.run_id, each.ending) not in told)


def _left(departure: DatedDeparture) -> str:
    if departure.coded_note:
        return words.typeset(say(departure.coded_note))
    return tr("It is no longer scored, as its filings were withdrawn.")


def _measure(revised: Revised) -> str:
    return tr(
        "Measure “{type}”: {what}",
        type=name_of_type(revised.now.type),
        what=revision_in_words(*revised),
    )


def _leading(bank: BankChanges) -> AlertEvent | None:
    """Return the worst of the events that placed a bank, and of those the latest."""
    change = Change.EASED if bank.change == Change.LEFT else bank.change
    placing = [each for each in reversed(bank.events) if CHANGE_OF.get(each.action) == change]
    return max(placing, key=_level, default=None)


def _level(event: AlertEvent) -> int:
    return event.severity.level if event.severity else -1


def _why(event: AlertEvent | None) -> str | None:
    return words.typeset(say(event.coded_reason)) if event and event.coded_reason else None
