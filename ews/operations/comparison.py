"""Choosing the banks to compare, and reading what runs recorded of them."""

from datetime import date

from ews.domain.banks import BanksAsked, texts_of
from ews.errors import EwsError, NotFoundError
from ews.language import tr
from ews.operations.dossier import load_dossiers
from ews.operations.workspace import Workspace
from ews.reports.comparison import MOST_BANKS, Comparison
from ews.store import runs
from ews.store.bank_ids import ids_on
from ews.store.filings import find_banks


def compare_banks(workspace: Workspace, banks: BanksAsked, as_of: date | None = None) -> Comparison:
    """Return the banks in the order asked. One that has left is shown as it was last scored."""
    asked = list(dict.fromkeys(texts_of(banks)))
    if not asked or len(asked) > MOST_BANKS:
        raise EwsError(tr("Choose from one to {most} banks to compare.", most=MOST_BANKS))
    with workspace.database.reading() as connection:
        bank_ids = list(ids_on(connection, find_banks(connection, asked) or (), as_of).values())
        assessment = runs.assessment_on(connection, as_of)
        if assessment is None:
            raise NotFoundError(tr("No run had scored the banks, so there is nothing to compare."))
        return Comparison(load_dossiers(workspace, connection, assessment, bank_ids, as_of))
