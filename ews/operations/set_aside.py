"""What an analyst can do about rows and files that are set aside."""

from collections.abc import Sequence

from ews.domain.banks import BanksAsked
from ews.domain.filing_kinds import KIND_COLUMNS, SOLO_MAIN
from ews.domain.loads import SetAsideRow
from ews.domain.vocabulary import SetAsideStatus
from ews.errors import EwsError
from ews.language import tr
from ews.operations.workflow import checked_name, checked_reason
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.sector import decisions
from ews.store.database import Connection
from ews.store.filings import find_banks
from ews.store.filings import set_aside as store

FIELDS = (
    *("set_aside_id", "file", "file_row", "file_column", "bank_id", "bank_name", "period", "cause"),
    *("message", "figures", "loaded_on", "archived_as"),
    *("status", "closed_at", "closed_by", "reason"),
)
COLUMNS = tuple(field.removeprefix("file_") for field in FIELDS)


def list_set_aside(
    workspace: Workspace,
    *,
    status: SetAsideStatus | None = SetAsideStatus.OPEN,
    bank: BanksAsked = None,
    file: str | None = None,
) -> Listing:
    """List what is set aside, or with `status=None` all that ever was."""
    rows = find_set_aside(workspace, status=status, bank=bank, file=file)
    if all(row.kind == SOLO_MAIN for row in rows):
        return Listing(COLUMNS, Listing.of(FIELDS, rows).rows)
    return Listing((*COLUMNS, "basis", "return"), Listing.of((*FIELDS, *KIND_COLUMNS), rows).rows)


def find_set_aside(
    workspace: Workspace,
    *,
    status: SetAsideStatus | None = SetAsideStatus.OPEN,
    bank: BanksAsked = None,
    file: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[SetAsideRow]:
    """Return the rows oldest first or, with a `limit`, newest first."""
    latest = slice(offset, offset + limit) if limit else None
    with workspace.database.reading() as connection:
        bank_ids = find_banks(connection, bank)
        return store.list_set_aside(
            connection, status=status, bank_ids=bank_ids, file=file, latest=latest
        )


def accept(
    workspace: Workspace, ids: Sequence[int] = (), *, file: str | None = None, reason: str, by: str
) -> int:
    """Put rows to use as they were filed, all or none. Return how many they were."""
    from ews.operations.ingest.writer import LoadWriter

    reason, by = _checked(reason, by)
    with workspace.database.writing() as connection:
        rows = _chosen(connection, ids, file)
        writer = LoadWriter(workspace, connection)
        for row in rows:
            decisions.check_file_in_use(row, writer.files)
        writer.store_set_aside(decisions.rows_to_load(rows), SetAsideStatus.ACCEPTED, by, reason)
        hidden = [row for row in rows if row.cause in decisions.STORED_BUT_HIDDEN]
        writer.close_set_aside(hidden, SetAsideStatus.ACCEPTED, by, reason)
        writer.finish()
    return len(rows)


def dismiss(
    workspace: Workspace, ids: Sequence[int] = (), *, file: str | None = None, reason: str, by: str
) -> int:
    """Leave rows or files out for good. Return how many they were."""
    from ews.operations.ingest.writer import LoadWriter

    reason, by = _checked(reason, by)
    with workspace.database.writing() as connection:
        rows = _chosen(connection, ids, file)
        writer = LoadWriter(workspace, connection)
        writer.close_set_aside(rows, SetAsideStatus.DISMISSED, by, reason)
    return len(rows)


def _checked(reason: str, by: str) -> tuple[str, str]:
    decisions.check_reason(reason)
    return checked_reason(reason), checked_name(by)


def _chosen(connection: Connection, ids: Sequence[int], file: str | None) -> list[SetAsideRow]:
    if bool(ids) == bool(file):
        raise EwsError("Give either the ids that `ews set-aside list` shows, or --file NAME.")
    if file:
        if of_file := store.list_set_aside(connection, status=SetAsideStatus.OPEN, file=file):
            return of_file
        raise EwsError(tr("Nothing from a file named {file} is set aside.", file=file))
    rows = [store.set_aside_row(connection, each) for each in sorted(set(ids))]
    for row in rows:
        decisions.check_still_out(row)
    return rows
