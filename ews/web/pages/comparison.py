"""Banks side by side."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from ews.domain.scores import RankedBank
from ews.errors import DatabaseError, EwsError
from ews.language import tr
from ews.operations import browse
from ews.operations.comparison import compare_banks
from ews.reports.alert_history import title_of
from ews.reports.comparison import MOST_BANKS
from ews.web.comparison_inputs import Compared, ComparisonPage
from ews.web.guards import TheWorkspace
from ews.web.responses import exported, page

CANDIDATES = 10

router = APIRouter()


@router.get("/compare")
def compare(
    request: Request, workspace: TheWorkspace, asked: Annotated[ComparisonPage, Query()]
) -> Response:
    """A search that finds one bank adds it. One that finds several offers them."""
    banks, problem = asked.bank, None
    found: list[RankedBank] = []
    if asked.add:
        found, _ = browse.list_banks(workspace, asked.add, asked.as_of, limit=CANDIDATES + 1)
        if len(found) == 1:
            banks, found = [*banks, found[0].bank_id], []
        elif not found:
            problem = tr("No bank has the id or name {text}.", text=repr(asked.add))
    banks = list(dict.fromkeys(banks))
    if len(banks) > MOST_BANKS:
        problem = tr("At most {most} banks fit side by side. These are the first.", most=MOST_BANKS)
    comparison = None
    for chosen in filter(None, (banks[:MOST_BANKS], asked.bank[:MOST_BANKS])):
        try:
            comparison = compare_banks(workspace, chosen, asked.as_of)
            break
        except DatabaseError:
            raise
        except EwsError as error:
            # A bank that cannot be added does not take the others away.
            problem = str(error)
    return page(
        request,
        "compare",
        as_of=asked.as_of,
        comparison=comparison,
        chosen=[each.bank_id for each in comparison.banks] if comparison else [],
        most=MOST_BANKS,
        search=asked.add if found or problem else None,
        candidates=found[:CANDIDATES],
        has_more=len(found) > CANDIDATES,
        problem=problem,
        title_of=title_of,
    )


@router.get("/compare.{format}")
def export_comparison(
    workspace: TheWorkspace, asked: Annotated[Compared, Query()], format: Literal["csv", "xlsx"]
) -> Response:
    listing = compare_banks(workspace, asked.bank, asked.as_of).listing
    return exported(listing, "Comparison", asked.as_of or workspace.today(), format)
