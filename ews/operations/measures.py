"""Recording what was required of a bank. A change is a new revision, and nothing is undone."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import Any, Final, get_args

from msgspec.structs import replace

from ews.domain.banks import BanksAsked
from ews.domain.folding import folded
from ews.domain.measures import (
    IN_FORCE,
    TERMS,
    Measure,
    MeasureChoice,
    MeasureFile,
    MeasureStatus,
    Revision,
)
from ews.errors import EwsError, NotFoundError, StaleError
from ews.language import later, tr
from ews.language.recorded import did_you_mean
from ews.operations.alerts import LARGEST_ID, banks_named
from ews.operations.teams import assignees
from ews.operations.workflow import LONGEST_NAME, LONGEST_NOTE, checked_name, checked_text
from ews.operations.workspace import Workspace
from ews.output import words
from ews.output.listing import Listing
from ews.reports.measures import history_listing, listing_of, name_of_term
from ews.reports.reasons.measures import USUAL_TYPES
from ews.store import measures as store
from ews.store.bank_ids import find_bank_on
from ews.store.database import Connection

LONGEST: Final = {
    "type": LONGEST_NAME,
    "owner": LONGEST_NAME,
    "legal_basis": 500,
    "target": 500,
    "requirement": LONGEST_NOTE,
    "note": LONGEST_NOTE,
}
REQUIRED: Final = ("type", "owner")
# A deadline further from today is a slip in the year.
YEARS_FROM_TODAY: Final = 30


def add_measure(workspace: Workspace, bank: str, given: Mapping[str, Any], *, by: str) -> Measure:
    """Record a measure on the terms given. Its owner is whoever records it, unless one is named."""
    by = checked_name(by)
    usual = dict.fromkeys(TERMS) | {"status": MeasureStatus.OPEN, "owner": by}
    terms = _checked(workspace, usual | {name: each for name, each in given.items() if each})
    now = workspace.now()
    with workspace.database.writing() as connection:
        bank_id = find_bank_on(connection, bank)
        for each in store.find_measures(connection, now.date(), bank_ids=[bank_id]):
            if each.state in IN_FORCE and not _differing(each, terms):
                raise EwsError(
                    tr("This is on record already, as measure {id}.", id=each.measure_id)
                )
        first = Revision(
            measure_id=store.next_measure_id(connection),
            revision=1,
            bank_id=bank_id,
            happened_on=now.date(),
            recorded_at=now,
            actor=by,
            **terms,
        )
        store.add_revision(connection, first)
        return _existing(connection, first.measure_id, now.date())


def update_measure(
    workspace: Workspace,
    measure_id: int,
    changes: Mapping[str, Any],
    *,
    note: str | None = None,
    seen_revision: int | None = None,
    by: str,
) -> Measure:
    """Change some terms, add a note, or both. A term that is given as None or "" is cleared.

    With `seen_revision`, only what differs from that revision is a change. So a form that was
    opened earlier neither undoes nor overwrites what a colleague did meanwhile.
    """
    with workspace.database.reading() as connection:
        kept_target = _existing(connection, measure_id, workspace.today()).target
    terms, now = _checked(workspace, changes, kept_target), workspace.now()
    note = _text("note", note)
    with workspace.database.writing() as connection:
        history = store.revisions_of(connection, [measure_id])
        last = history[-1]
        seen = next((each for each in history if each.revision == seen_revision), last)
        asked = _differing(seen, terms)
        changed = _differing(last, asked)
        if clashing := [name for name in changed if getattr(seen, name) != getattr(last, name)]:
            raise StaleError(
                tr(
                    "Measure {id} was changed meanwhile, last by {person}. Nothing was saved."
                    " Look at it again, then repeat your change to: {terms}.",
                    id=measure_id,
                    person=last.actor,
                    terms=", ".join(map(name_of_term, clashing)),
                )
            )
        if not changed and not note and not asked:
            raise EwsError(tr("That changes nothing in measure {id}.", id=measure_id))
        if changed or note:
            made = {"happened_on": now.date(), "recorded_at": now, "actor": checked_name(by)}
            revision = replace(last, revision=last.revision + 1, note=note, **made, **changed)
            store.add_revision(connection, revision)
        return _existing(connection, measure_id, now.date())


def find_measures(
    workspace: Workspace,
    *,
    bank: BanksAsked = None,
    state: str | None = None,
    owner: str | None = None,
    as_of: date | None = None,
) -> list[Measure]:
    """Return the measures in a state, by default those in force, the most pressing first."""
    choices = get_args(MeasureChoice)
    if state and state not in choices:
        hint = did_you_mean(state, choices)
        raise EwsError(
            f"{state!r} is no state of a measure.{hint} Choose from {', '.join(choices)}."
        )
    with workspace.database.reading() as connection:
        bank_ids, day = banks_named(connection, bank), as_of or workspace.today()
        found = store.find_measures(connection, day, as_of=as_of, bank_ids=bank_ids)
    states = {"in_force": IN_FORCE, "all": choices}.get(state or "in_force", (state,))
    return [
        each
        for each in found
        if each.state in states and (not owner or folded(each.owner) == folded(owner))
    ]


def list_measures(workspace: Workspace, **wanted: Any) -> Listing:
    return listing_of(find_measures(workspace, **wanted))


def measure_file(workspace: Workspace, measure_id: int, as_of: date | None = None) -> MeasureFile:
    with workspace.database.reading() as connection:
        measure = _existing(connection, measure_id, as_of or workspace.today(), as_of)
        return _files(connection, [measure], as_of)[0]


def list_history(workspace: Workspace, measure_id: int, as_of: date | None = None) -> Listing:
    return history_listing(measure_file(workspace, measure_id, as_of))


def measures_on_bank(workspace: Workspace, bank_id: str, as_of: date | None) -> list[MeasureFile]:
    with workspace.database.reading() as connection:
        day = as_of or workspace.today()
        found = store.find_measures(connection, day, as_of=as_of, bank_ids=[bank_id])
        return _files(connection, found, as_of)


def measures_of_month(connection: Connection, day: date) -> list[Measure]:
    """Return those in force on a day, and those that had ended since its month began."""
    before = day.replace(day=1) - timedelta(1)
    earlier = store.find_measures(connection, before, as_of=before)
    ended = {each.measure_id for each in earlier if each.state not in IN_FORCE}
    found = store.find_measures(connection, day, as_of=day)
    return [each for each in found if each.state in IN_FORCE or each.measure_id not in ended]


def terms_in_use(workspace: Workspace) -> dict[str, list[str]]:
    """The types, legal bases and owners for a form to offer."""
    with workspace.database.reading() as connection:
        used = {
            name: store.used_most(connection, name) for name in ("type", "legal_basis", "owner")
        }
    users, teams = assignees(workspace)
    usual = {"type": list(map(tr, USUAL_TYPES)), "owner": [*users, *teams]}
    return {name: list(dict.fromkeys([*own, *usual.get(name, ())])) for name, own in used.items()}


def _files(
    connection: Connection, measures: Collection[Measure], as_of: date | None
) -> list[MeasureFile]:
    ids, revisions, checks = [e.measure_id for e in measures], defaultdict(list), defaultdict(list)
    for revision in store.revisions_of(connection, ids, as_of) if ids else ():
        revisions[revision.measure_id].append(revision)
    for check in store.checks_of(connection, ids, as_of) if ids else ():
        checks[check.measure_id].append(check)
    return [MeasureFile(e, revisions[e.measure_id], checks[e.measure_id]) for e in measures]


def _existing(
    connection: Connection, measure_id: int, day: date, as_of: date | None = None
) -> Measure:
    if 0 < measure_id <= LARGEST_ID:
        for each in store.find_measures(connection, day, as_of=as_of, measure_id=measure_id):
            return each
    raise NotFoundError(tr("There is no measure {id}.", id=measure_id))


def _differing(stored: Measure | Revision, terms: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in terms.items() if getattr(stored, name) != value}


def _checked(
    workspace: Workspace, given: Mapping[str, Any], kept_target: str | None = None
) -> dict[str, Any]:
    """A target that is kept is not vetted again: its indicator may since have been removed."""
    for name in given.keys() - TERMS:
        raise EwsError(f"A measure has no {name!r}.{did_you_mean(name, TERMS)}")
    terms: dict[str, Any] = {
        name: _text(name, value) if name in LONGEST else value for name, value in given.items()
    }
    if "status" in terms:
        if terms["status"] not in list(MeasureStatus):
            choices = ", ".join(MeasureStatus)
            raise EwsError(f"{terms['status']!r} is no status of a measure. Choose from {choices}.")
        terms["status"] = MeasureStatus(terms["status"])
    if "deadline" in terms:
        _check_deadline(terms["deadline"], workspace.today())
    if terms.get("target") not in (None, kept_target):
        from ews.operations.targets import checked_target

        terms["target"] = checked_target(workspace, terms["target"])
    return terms


def _check_deadline(deadline: date | None, today: date) -> None:
    if deadline is None:
        raise EwsError(tr("A measure needs a deadline."))
    if abs(deadline.year - today.year) > YEARS_FROM_TODAY:
        raise EwsError(
            tr("The deadline {day} is very far off. Check its year.", day=words.day(deadline))
        )


def _text(name: str, text: str | None) -> str | None:
    if name not in REQUIRED and not (text or "").strip():
        return None
    try:
        return checked_text(text or "", LONGEST[name], later("Fill it in."))
    except EwsError as error:
        raise EwsError(tr("{term}: {fault}", term=name_of_term(name), fault=error)) from None
