"""The files that were loaded, withdrawing a mistaken one, and the filings still to come."""

from typing import NamedTuple

from ews.domain.banks import BanksAsked
from ews.domain.loads import ListedLoad, MissingFiling
from ews.operations.workflow import checked_name, checked_reason
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store.bank_ids import all_ids
from ews.store.filings import bank_name, files, find_banks


class WithdrawnFile(NamedTuple):
    file: str
    # The filings in which it had a part. Each is now as the other files give it, or gone.
    filings: int


def list_loads(workspace: Workspace, bank: BanksAsked = None) -> Listing:
    """List each file that was taken in or refused, or those with a bank's figures, latest first."""
    with workspace.database.reading() as connection:
        listed = files.list_loads(connection)
        if bank_ids := find_banks(connection, bank):
            theirs = files.files_with_figures_of(connection, all_ids(connection, bank_ids))
            listed = [each for each in listed if each.load_id in theirs]
    return Listing.of(ListedLoad.__struct_fields__, listed)


def withdraw_load(workspace: Workspace, load_id: int, *, reason: str, by: str) -> WithdrawnFile:
    """Take a file out of use. It stays on record, and so does all that past runs made of it."""
    from ews.operations.ingest.writer import LoadWriter
    from ews.sector.decisions import file_meant

    reason, by = checked_reason(reason), checked_name(by)
    with workspace.database.writing() as connection:
        writer = LoadWriter(workspace, connection)
        load = file_meant(writer.files, load_id)
        filings = writer.withdraw(load, by=by, reason=reason)
        writer.finish()
    return WithdrawnFile(load.file.name, filings)


def not_filed(workspace: Workspace) -> list[MissingFiling]:
    """Return who has not filed, by what is loaded now. It needs no run."""
    from ews.sector.missing import missing_filings
    from ews.store.filings.register import last_periods_ever
    from ews.store.sector import SectorReader

    with workspace.database.reading() as connection:
        sector = SectorReader(connection, workspace.settings, workspace.today()).recent_sector()
        filers = last_periods_ever(connection)
        silent = (each for each in sector.register.index if each not in filers)
        names = {bank_id: bank_name(connection, bank_id) for bank_id in silent}
    return missing_filings(sector, workspace.settings, names)
