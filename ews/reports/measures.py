"""What pages and reports say of supervisory measures."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import Final, NamedTuple

from msgspec.structs import asdict

from ews.domain.measures import (
    ALERTING,
    Check,
    DatedCheck,
    Measure,
    MeasureFile,
    MeasureState,
    MeasureStatus,
    Revision,
    TargetOutcome,
)
from ews.language import in_english, later, tr, trc
from ews.output import words
from ews.output.listing import Listing
from ews.reports.names import named
from ews.reports.reasons import say
from ews.reports.reasons.measures import name_of_type
from ews.reports.workbooks import Heading

COLUMNS: Final = (
    "measure_id", "bank_id", "bank_name", "type", "requirement", "legal_basis", "owner", "deadline",
    "target", "status", "recorded_on", "changed_on", "state",
)  # fmt: skip
MEASURE_HEADINGS: Final = {
    "measure_id": Heading(later("Measure id")),
    "bank_id": Heading(later("Bank id")),
    "bank_name": Heading(later("Bank name")),
    "state": Heading(later("State of measure")),
    "type": Heading(later("Type of measure")),
    "requirement": Heading(later("What is required")),
    "legal_basis": Heading(later("Legal basis")),
    "owner": Heading(later("Owner of measure")),
    "deadline": Heading(later("Deadline")),
    "target": Heading(later("Target")),
    "progress": Heading(later("Last check")),
    "recorded_on": Heading(later("Recorded on")),
}
# Classes of the stylesheet. A state that alerts has the colour of its alert.
TONES: Final = {
    MeasureState.MISSED: "high",
    MeasureState.OVERDUE: "watch",
    MeasureState.MET: "sound",
}


class MeasureEntry(NamedTuple):
    """`actor` is None for a run."""

    day: date
    actor: str | None
    text: str


def name_of_term(name: str) -> str:
    return {
        "type": trc("of a measure", "Type"),
        "requirement": tr("What is required"),
        "legal_basis": tr("Legal basis"),
        "owner": trc("of a measure", "Owner"),
        "deadline": tr("Deadline"),
        "target": trc("of a measure", "Target"),
        "status": trc("of a measure", "Status"),
        "note": tr("Note"),
    }[name]


def tone_of(measure: Measure) -> str:
    return TONES.get(measure.state, "neutral")


def tally_of(measures: Iterable[Measure]) -> list[tuple[MeasureState, int]]:
    counts = Counter(each.state for each in measures)
    return [(state, counts[state]) for state in MeasureState if counts[state]]


def progress_of(measure: Measure) -> str:
    """Say what the last filing that was checked shows of the target."""
    if measure.state == MeasureState.LAPSED and measure.check:
        return _left(measure.check)
    if check := measure.target_check:
        return _result(check)
    if measure.target and measure.status == MeasureStatus.OPEN:
        return tr("The next run will check the target.")
    return ""


def history_of(file: MeasureFile) -> list[MeasureEntry]:
    """Return what people did and runs found, newest first."""
    by_people = [
        (now.recorded_at, MeasureEntry(now.happened_on, now.actor, revision_in_words(before, now)))
        for before, now in zip([None, *file.revisions], file.revisions, strict=False)
    ]
    by_runs = [
        (now.run_started_at, MeasureEntry(now.checked_on, None, text))
        for before, now in zip([None, *file.checks], file.checks, strict=False)
        if (text := " ".join(_news(before, now)))
    ]
    in_order = sorted([*by_people, *by_runs], key=lambda each: (each[1].day, each[0]))
    return [entry for _, entry in reversed(in_order)]


def revision_in_words(before: Revision | None, now: Revision) -> str:
    return " ".join(_changes(before, now)) if before else _recorded(now)


@in_english()
def listing_of(measures: Iterable[Measure]) -> Listing:
    """It has the columns of the SQL view."""
    measures = list(measures)
    checked = [
        [str(check.outcome), check.period, say(check.coded_finding or "")] if check else [None] * 3
        for check in (each.target_check for each in measures)
    ]
    rows = zip(Listing.of(COLUMNS, measures).rows, checked, strict=True)
    return Listing((*COLUMNS, "outcome", "period", "finding"), [[*a, *b] for a, b in rows])


@in_english()
def history_listing(file: MeasureFile) -> Listing:
    return Listing(("happened_on", "actor", "what"), history_of(file)[::-1])


def sheet_of(measures: Iterable[Measure]) -> Listing:
    """The monthly workbook's, in the reader's words."""
    records = (
        asdict(each) | {"state": named(each.state), "progress": progress_of(each) or None}
        for each in measures
    )
    return Listing.of_records(list(MEASURE_HEADINGS), records)


def _result(check: Check) -> str:
    said = {
        "period": words.day(check.period),
        "finding": words.typeset(say(check.coded_finding or "")),
    }
    if check.outcome == TargetOutcome.MET:
        return tr("Met in the filing of {period}. {finding}", **said)
    if check.outcome == TargetOutcome.NOT_MET:
        return tr("Not met in the filing of {period}. {finding}", **said)
    return tr("Not shown to be met. {finding}", finding=said["finding"])


def _left(check: Check) -> str:
    cause = words.mid_sentence(named(check.bank_left_as)) if check.bank_left_as else ""
    return tr("It lapsed, as the bank has left the sector ({cause}).", cause=cause)


def _recorded(first: Revision) -> str:
    deadline = words.day(first.deadline)
    if first.target:
        return tr(
            "Recorded, with the deadline {deadline} and the target {target}.",
            deadline=deadline,
            target=first.target,
        )
    return tr("Recorded, with the deadline {deadline}.", deadline=deadline)


def _changes(before: Revision, now: Revision) -> Iterator[str]:
    if now.status != before.status:
        yield {
            MeasureStatus.OPEN: tr("The measure is open again."),
            MeasureStatus.COMPLETED: tr("The measure is completed."),
            MeasureStatus.WITHDRAWN: tr("The measure is withdrawn."),
        }[now.status]
    for name in ("deadline", "target", "owner", "type", "legal_basis", "requirement"):
        if getattr(before, name) != getattr(now, name):
            old, new = (_written(getattr(each, name)) for each in (before, now))
            yield tr("{term}: from {old} to {new}.", term=name_of_term(name), old=old, new=new)
    if now.note:
        yield _written(now.note)


def _written(value: date | str | None) -> str:
    if isinstance(value, date):
        return words.day(value)
    return tr("“{text}”", text=value) if value else trc("no value was given", "none")


def _news(before: DatedCheck | None, now: DatedCheck) -> Iterator[str]:
    if before and before.bank_id != now.bank_id:
        yield tr("The bank now has the id {id}.", id=now.bank_id)
    if now.bank_left_as:
        yield _left(now)
        return
    if now.state in ALERTING and not (before and before.state == now.state):
        is_missed = now.state == MeasureState.MISSED
        yield tr("The measure is missed.") if is_missed else tr("The measure is overdue.")
    if now.target and not (before and before.target and _result(before) == _result(now)):
        yield _result(now)


FILTERS: Final[dict[str, Callable[..., object]]] = {
    "measure_type": name_of_type,
    "measure_term": name_of_term,
    "measure_tone": tone_of,
    "measure_tally": tally_of,
    "measure_progress": progress_of,
    "measure_history": history_of,
}
