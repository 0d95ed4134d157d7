"""What an analyst can do about rows and files that are set aside."""

from collections.abc import Sequence

from ews.domain.vocabulary import JUMP, REFUSED, UNMAPPED, WITHDRAWN, SetAsideStatus
from ews.errors import EwsError
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store.database import Connection
from ews.store.filings import find_bank
from ews.store.filings import set_aside as store
from ews.store.filings.set_aside import Row

COLUMNS = (
    *("set_aside_id", "file", "row", "column", "bank_id", "bank_name", "period", "cause"),
    *("message", "figures", "loaded_on", "archived_as"),
    *("status", "closed_at", "closed_by", "reason"),
)
STORED_BUT_HIDDEN = (JUMP, WITHDRAWN)


def list_set_aside(
    workspace: Workspace,
    *,
    status: SetAsideStatus | None = SetAsideStatus.OPEN,
    bank: str | None = None,
    file: str | None = None,
) -> Listing:
    """List what is set aside, or with `status=None` all that ever was."""
    with workspace.database.reading() as connection:
        bank_id = find_bank(connection, bank) if bank else None
        rows = store.list_set_aside(connection, status=status, bank_id=bank_id, file=file)
    records = (row._asdict() | {"row": row.file_row, "column": row.file_column} for row in rows)
    return Listing.of_records(COLUMNS, records)


def accept(
    workspace: Workspace, ids: Sequence[int] = (), *, file: str | None = None, reason: str, by: str
) -> int:
    """Put rows to use as they were filed, all or none. Return how many they were."""
    from ews.operations.ingest.intake import Intake

    with workspace.database.writing() as connection:
        rows = _chosen(connection, ids, file, reason)
        intake = Intake(workspace, connection)
        hidden = [row for row in rows if row.cause in STORED_BUT_HIDDEN]
        others = [row for row in rows if row.cause not in STORED_BUT_HIDDEN]
        for row in others:
            _check_acceptable(row)
        intake.take_set_aside(others, SetAsideStatus.ACCEPTED, by=by, reason=reason)
        intake.close_set_aside(hidden, SetAsideStatus.ACCEPTED, by=by, reason=reason)
        intake.finish()
    return len(rows)


def dismiss(
    workspace: Workspace, ids: Sequence[int] = (), *, file: str | None = None, reason: str, by: str
) -> int:
    """Leave rows or files out for good. Return how many they were."""
    from ews.operations.ingest.intake import Intake

    with workspace.database.writing() as connection:
        rows = _chosen(connection, ids, file, reason)
        Intake(workspace, connection).close_set_aside(
            rows, SetAsideStatus.DISMISSED, by=by, reason=reason
        )
    return len(rows)


def _chosen(connection: Connection, ids: Sequence[int], file: str | None, reason: str) -> list[Row]:
    if not reason.strip():
        raise EwsError("Give a reason: it stays on record.")
    if bool(ids) == bool(file):
        raise EwsError("Give either the ids that `ews set-aside list` shows, or --file NAME.")
    if file:
        if of_file := store.list_set_aside(connection, status=SetAsideStatus.OPEN, file=file):
            return list(of_file)
        raise EwsError(f"Nothing from a file named {file} is set aside.")
    rows = [store.set_aside_row(connection, each) for each in sorted(set(ids))]
    for row in rows:
        if row.status not in (SetAsideStatus.OPEN, SetAsideStatus.DISMISSED):
            raise EwsError(
                f"Number {row.set_aside_id} is no longer set aside: it was {row.status}."
            )
    return rows


def _check_acceptable(row: Row) -> None:
    if row.cause == REFUSED:
        obstacle = "the file could not be read. Mend it or its profile, and ingest it again"
    elif row.cause == UNMAPPED:
        obstacle = f"its bank is unknown. List {row.unmapped_id} under other_ids in the register"
    elif not (row.bank_id and row.period and row.figures):
        obstacle = "it does not give a bank, a period and figures. Correct it, and ingest it again"
    else:
        return
    raise EwsError(f"Number {row.set_aside_id} cannot be accepted: {obstacle}.")
