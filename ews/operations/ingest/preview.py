"""What some files would change: they are loaded and the banks scored, and all is rolled back."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Final

from ews.assess import Assessment
from ews.domain.filing_kinds import SOLO_MAIN, FilingKind
from ews.domain.uploads import (
    AlertForeseen,
    AmendedFigure,
    FileResult,
    LoadResult,
    Preview,
    RejectedRow,
)
from ews.domain.vocabulary import Action
from ews.errors import DatabaseError, EwsError
from ews.language.recorded import recorded
from ews.operations.assessing import assess_workspace
from ews.operations.filings import list_changes
from ews.operations.ingest.summary import FileOutcome, IngestSummary
from ews.operations.workspace import Workspace
from ews.reports.trouble import say_trouble
from ews.store import alerts, filings
from ews.store.database import Connection
from ews.store.filings.banks import stored_bank_ids

# `load_files`, with its files and options given.
Loader = Callable[..., IngestSummary]

MOST_AMENDED_KEPT: Final = 2000
NOTABLE: Final = (Action.OPENED, Action.ESCALATED, Action.EASED, Action.CLOSED)


def preview_load(workspace: Workspace, load: Loader) -> Preview:
    with workspace.database.reading() as connection:
        last_load_id, known = filings.last_load_id(connection), stored_bank_ids(connection)
    found: dict[str, Any] = {}

    def look(connection: Connection) -> None:
        as_loaded = replace(workspace, database=workspace.database.seen_through(connection))
        new_ids = sorted(stored_bank_ids(connection) - known)
        found["new_banks"] = {each: filings.bank_name(connection, each) for each in new_ids}
        found.update(_amendments(as_loaded, last_load_id), **_alerts(as_loaded, connection))

    summary = load(dry_run=True, before_rollback=look)
    return Preview(load=load_result(summary), last_load_id=last_load_id, **found)


def load_result(summary: IngestSummary) -> LoadResult:
    return LoadResult(
        summary=summary.describe(),
        files=list(map(_file_result, summary.files)),
        notes=summary.notes,
        warnings=[say_trouble(trouble) for each in summary.files for trouble in each.trouble],
        set_aside=[
            RejectedRow(*(getattr(row, name) for name in RejectedRow.__struct_fields__))
            for row in summary.set_aside
        ],
    )


def _file_result(outcome: FileOutcome) -> FileResult:
    return FileResult(
        file=outcome.file,
        outcome=outcome.refusal or _fate_of(outcome),
        layout=outcome.source,
        is_refused=bool(outcome.refusal),
        is_withdrawn=outcome.is_withdrawn,
        banks=len(outcome.bank_ids),
        bank_id=outcome.bank_ids[0] if len(outcome.bank_ids) == 1 else None,
        first_period=min(outcome.periods, default=None),
        last_period=max(outcome.periods, default=None),
    )


def _fate_of(outcome: FileOutcome) -> str:
    if outcome.is_withdrawn:
        return recorded("It was loaded before and withdrawn, so it stays out.")
    if outcome.source is None:
        return recorded("The very same file was loaded before, so it changes nothing.")
    return outcome.describe_rows()


def _amendments(as_loaded: Workspace, last_load_id: int) -> dict[str, Any]:
    changes = list_changes(as_loaded, after_load_id=last_load_id)
    share = (changes["new"] / changes["old"] - 1).abs().to_numpy(float)
    largest = changes.iloc[(-share).argsort(kind="stable")[:MOST_AMENDED_KEPT]]
    amended = [
        AmendedFigure(
            row["bank_id"],
            row["bank_name"],
            row["period"].date(),
            FilingKind(row["basis"], row["return"]) if "basis" in row else SOLO_MAIN,
            *(row[key] for key in ("item", "old", "new")),
        )
        for row in largest.to_dict("records")
    ]
    return {"amended": amended, "figures_amended": len(changes)}


def _alerts(as_loaded: Workspace, connection: Connection) -> dict[str, Any]:
    today = as_loaded.today()
    if not filings.periods_available(connection, today):
        return {}
    try:
        assessment = assess_workspace(as_loaded, today, store_model=False).assessment
        foreseen = list(_foreseen(assessment, connection))
    except DatabaseError:
        raise
    except EwsError as error:
        return {"not_scored_because": str(error)}
    foreseen.sort(key=_gravest_first)
    return {"alerts": foreseen, "rules": dict(assessment.rules.headings)}


def _foreseen(assessment: Assessment, connection: Connection) -> Iterator[AlertForeseen]:
    for change in assessment.alert_changes(alerts.standing_alerts(connection)):
        if change.action in NOTABLE:
            yield AlertForeseen(
                bank_id=change.bank_id,
                bank_name=filings.bank_name(connection, change.bank_id),
                kind=str(change.kind),
                action=change.action,
                severity=change.sets.get("severity"),
                closed_as=change.sets.get("closed_as"),
                reason=change.sets.get("reason") or change.note,
            )


def _gravest_first(alert: AlertForeseen) -> tuple[bool, int, str]:
    is_relief = alert.action in (Action.EASED, Action.CLOSED)
    return is_relief, -alert.severity.level if alert.severity else 1, alert.bank_name
