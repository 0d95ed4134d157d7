"""The scores that runs recorded."""

from datetime import date

from ews.domain.periods import period_of
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import runs, scores
from ews.store.filings import find_bank

COLUMNS = (*scores.SCORE_COLUMNS, "as_of", "model_id")


def list_scores(
    workspace: Workspace,
    period: date | str | None = None,
    bank: str | None = None,
    as_of: date | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Listing:
    """Return each live bank's latest score, or the last one given for a period, or for "all"."""
    with workspace.database.reading() as connection:
        bank_ids = [find_bank(connection, bank)] if bank else None
        rows = []
        if period:
            day = None if period == "all" else period_of(date.fromisoformat(str(period)))
            rows = scores.scores_by_period(
                connection, period=day, bank_ids=bank_ids, until=as_of, limit=limit, offset=offset
            )
        elif bank_ids:
            # A bank that has left the sector still has a latest score.
            rows = scores.scores_by_period(connection, bank_ids=bank_ids, until=as_of)[-1:][offset:]
        elif assessment := runs.assessment_on(connection, as_of):
            made = {"as_of": assessment["as_of"], "model_id": assessment["model_id"]}
            found = scores.scores_in(
                connection,
                assessment["assessment_id"],
                columns=scores.SCORE_COLUMNS,
                limit=limit,
                offset=offset,
            )
            rows = [row | made for row in found]
    return Listing.of_records(COLUMNS, rows)
