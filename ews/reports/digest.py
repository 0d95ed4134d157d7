"""What a notification says. Whatever must not leave the machine is left out here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain
from typing import NamedTuple, TypedDict

from msgspec import convert
from msgspec.structs import asdict, replace

from ews.domain.alerts import AlertEvent
from ews.domain.changes import CHANGE_OF, RAISING, BankChanges, Change
from ews.domain.runs import AlertNews, FailedRun, RuleHeading
from ews.domain.trouble import Topic, Trouble
from ews.domain.vocabulary import Action, Ending, Severity
from ews.language import later, tr, trn
from ews.output.words import mid_sentence
from ews.reports.names import named
from ews.reports.trouble import say_in_brief

MOST_LISTED = 200
CUT_SHORT = later("This is cut short. `ews status` and `ews changes` show the rest.")


class News(NamedTuple):
    banks: Sequence[BankChanges] = ()
    failed_runs: Sequence[FailedRun] = ()
    trouble: Sequence[Trouble] = ()
    rules: Mapping[str, RuleHeading] = {}

    @property
    def is_empty(self) -> bool:
        return not (self.banks or self.failed_runs or self.trouble)

    @property
    def since(self) -> date | None:
        """The day of the first change, so that a link still shows it after later runs."""
        days = (
            [e.happened_on for e in each] for b in self.banks for each in (b.departures, b.events)
        )
        return min(chain.from_iterable(days), default=None)


class ExitNews(TypedDict):
    bank_id: str
    bank_name: str
    ending: Ending
    happened_on: date


@dataclass(frozen=True)
class Digest:
    """Also the body of a webhook. `text` and the counts never hold a user's words."""

    id: str
    queued_at: datetime
    text: str
    url: str | None
    new: Mapping[str, int]
    escalated: Mapping[str, int]
    left: Mapping[str, int]
    eased: int
    alerts: Sequence[AlertNews]
    exits: Sequence[ExitNews]
    failed_runs: Sequence[FailedRun]
    trouble: Mapping[str, int]
    problems: Sequence[str]


def worth_telling(changed: Iterable[BankChanges], lowest: Severity) -> list[BankChanges]:
    """Keep every failure, and the rest from a severity up. Easings alone send nothing."""

    def reaches(severity: Severity | None) -> bool:
        return (severity or Severity.WATCH).level >= lowest.level

    def is_told(event: AlertEvent, bank: BankChanges) -> bool:
        if event.action in RAISING:
            return reaches(event.severity)
        return CHANGE_OF.get(event.action) == Change.EASED and reaches(bank.severity_before)

    banks = []
    for bank in changed:
        events = [each for each in bank.events if is_told(each, bank)]
        is_known = reaches(bank.severity_before)
        left = [each for each in bank.departures if is_known or each.ending == Ending.FAILURE]
        if events or left:
            banks.append(replace(bank, events=events, departures=left, assignments=(), measures=()))
    return banks if any(bank.departures or _raisings([bank]) for bank in banks) else []


def digest_of(
    news: News,
    *,
    key: str,
    queued_at: datetime,
    url: str | None,
    name_banks: bool,
) -> Digest:
    """Its sentences are in the reader's language."""
    events, failed_runs = _raisings(news.banks), news.failed_runs
    topics = Counter(each.topic for each in news.trouble)
    trouble = {topic: topics[topic] for topic in Topic if topics[topic]}
    new, escalated = _count(events, Action.OPENED), _count(events, Action.ESCALATED)
    worst_first = sorted(events, key=lambda event: -event["severity"].level)
    exits = [
        ExitNews(
            bank_id=e.bank_id, bank_name=e.bank_name, ending=e.ending, happened_on=e.happened_on
        )
        for bank in news.banks
        for e in bank.departures[-1:]
    ]
    left = Counter(each["ending"] for each in exits)
    return Digest(
        id=key,
        queued_at=queued_at,
        text=_headline(new, escalated, left, len(failed_runs), trouble),
        url=url,
        new=new,
        escalated=escalated,
        left={ending.value: count for ending, count in left.items()},
        eased=sum(bank.change == Change.EASED for bank in news.banks),
        alerts=worst_first[:MOST_LISTED] if name_banks else [],
        exits=exits[:MOST_LISTED] if name_banks else [],
        # An error may quote a bank or a file.
        failed_runs=failed_runs if name_banks else [{**run, "error": None} for run in failed_runs],
        trouble={topic.value: count for topic, count in trouble.items()},
        problems=say_in_brief(news.trouble) if name_banks else [],
    )


def _raisings(banks: Iterable[BankChanges]) -> list[AlertNews]:
    """Return the openings and escalations, oldest first."""
    events = sorted((event for bank in banks for event in bank.events), key=lambda e: e.event_id)
    return [convert(asdict(e), AlertNews) for e in events if e.action in RAISING]


def _count(events: Sequence[AlertNews], action: Action) -> dict[str, int]:
    counts = Counter(event["severity"] for event in events if event["action"] == action)
    return {severity.value: counts[severity] for severity in reversed(Severity)}


def _headline(
    new: Mapping[str, int],
    escalated: Mapping[str, int],
    left: Counter[Ending],
    failed_runs: int,
    trouble: Iterable[Topic],
) -> str:
    topics = ", ".join(mid_sentence(named(topic)) for topic in trouble)
    opened, raised, failed = sum(new.values()), sum(escalated.values()), left[Ending.FAILURE]
    gone, critical = left.total() - failed, new[Severity.CRITICAL] + escalated[Severity.CRITICAL]
    parts = [
        topics and tr("trouble ({topics})", topics=topics),
        failed_runs and trn("{count} failed run", "{count} failed runs", failed_runs),
        failed and trn("{count} bank failed", "{count} banks failed", failed),
        gone and trn("{count} bank left the sector", "{count} banks left the sector", gone),
        opened and trn("{count} new alert", "{count} new alerts", opened),
        raised and trn("{count} escalated alert", "{count} escalated alerts", raised),
    ]
    if not (news := ", ".join(str(part) for part in parts if part)):
        return tr("Early warning: nothing to report")
    if critical:
        return trn(
            "Early warning: {news} ({count} critical)",
            "Early warning: {news} ({count} critical)",
            critical,
            news=news,
        )
    return tr("Early warning: {news}", news=news)
