"""The scores that runs recorded."""

from datetime import date
from functools import cache

from msgspec.structs import asdict

from ews.domain.banks import BanksAsked
from ews.domain.periods import period_of
from ews.domain.scores import ListedScore
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.reports.reasons import say
from ews.store import runs, scores
from ews.store.bank_ids import all_ids, ids_on
from ews.store.filings import find_banks

COLUMNS = (
    "bank_id", "bank_name", "period", "mda", "logit", "probit", "mda_flag", "logit_flag",
    "probit_flag", "flagged", "score", "probability", "rank", "peer_group", "unscorable",
    "reasons", "caveats", "filing_version", "as_of", "model_id",
)  # fmt: skip


def list_scores(
    workspace: Workspace,
    period: date | str | None = None,
    bank: BanksAsked = None,
    as_of: date | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Listing:
    """Return each live bank's latest score, or the last one given for a period, or for "all"."""
    with workspace.database.reading() as connection:
        if bank_ids := find_banks(connection, bank):
            bank_ids = (
                all_ids(connection, bank_ids)
                if period
                else list(ids_on(connection, bank_ids, as_of).values())
            )
        found: list[ListedScore] = []
        if period:
            day = None if period == "all" else period_of(date.fromisoformat(str(period)))
            found = scores.scores_by_period(
                connection,
                ListedScore,
                period=day,
                bank_ids=bank_ids,
                until=as_of,
                limit=limit,
                offset=offset,
            )
        elif bank_ids:
            last = scores.last_scores(connection, ListedScore, bank_ids, as_of)
            found = [last[each] for each in bank_ids if each in last][offset:][:limit]
        elif assessment := runs.assessment_on(connection, as_of):
            found = scores.scores_in(
                connection, ListedScore, assessment.assessment_id, limit=limit, offset=offset
            )
    # Most banks share their caveats.
    say_once = cache(say)
    return Listing.of_records(
        COLUMNS,
        (
            asdict(score)
            | {
                "unscorable": score.unscorable and say(score.unscorable),
                "reasons": list(map(say, score.reasons)),
                "caveats": list(map(say_once, score.caveats)),
            }
            for score in found
        ),
    )
