"""Looking up the reports that were issued."""

from ews.domain.banks import BanksAsked
from ews.domain.vocabulary import REPORT_KINDS
from ews.errors import EwsError, NotFoundError
from ews.language.recorded import did_you_mean
from ews.operations.alerts import LARGEST_ID
from ews.operations.reports import archive
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import reports as store
from ews.store.bank_ids import all_ids
from ews.store.filings import find_banks

LISTED = (
    "report_id", "kind", "bank_id", "bank_name", "period", "as_of", "edition", "issued_at", "path",
    "sha256",
)  # fmt: skip


def list_reports(
    workspace: Workspace,
    *,
    kind: str | None = None,
    bank_id: BanksAsked = None,
    limit: int | None = None,
    offset: int = 0,
    verify: bool = False,
) -> Listing:
    """Return issued reports, newest first. `verify` adds whether each file is as recorded."""
    if kind and kind not in REPORT_KINDS:
        raise EwsError(
            f"{kind!r} is no kind of report.{did_you_mean(kind, REPORT_KINDS)}"
            f" Choose from {', '.join(REPORT_KINDS)}."
        )
    with workspace.database.reading() as connection:
        bank_ids = find_banks(connection, bank_id)
        bank_ids = bank_ids and all_ids(connection, bank_ids)
        found = store.find_reports(
            connection, kind=kind or None, bank_id=bank_ids, limit=limit, offset=offset
        )
    listing = Listing.of(LISTED, found)
    if not verify:
        return listing
    files = (archive.condition(workspace.reports / each.path, each.sha256) for each in found)
    rows = [[*row, file] for row, file in zip(listing.rows, files, strict=True)]
    return Listing([*LISTED, "file"], rows)


def issued_file(workspace: Workspace, report_id: int) -> tuple[str, bytes]:
    """Return an issued report's file name and content, if the file is as it was recorded."""
    with workspace.database.reading() as connection:
        found = 0 < report_id <= LARGEST_ID and store.find_reports(connection, report_id=report_id)
    if not found:
        raise NotFoundError(f"There is no report {report_id}. See `ews report list`.")
    path = workspace.reports / found[0].path
    if not path.is_file():
        raise NotFoundError(f"The file of report {report_id} is missing. Restore it from a backup.")
    content = path.read_bytes()
    if archive.digest(content) != found[0].sha256:
        raise EwsError(f"Report {report_id} was altered after issue. Restore it from a backup.")
    return path.name, content
