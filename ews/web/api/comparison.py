"""Banks side by side, open to any token."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from ews.operations.comparison import compare_banks
from ews.web.comparison_inputs import Compared
from ews.web.guards import TheWorkspace
from ews.web.inputs import Page

router = APIRouter(tags=["Queries"])


@router.get("/compare")
def compare(workspace: TheWorkspace, asked: Annotated[Compared, Query()]) -> Page[dict[str, Any]]:
    """Up to five banks in the order asked, each with its standing, ratios and amounts."""
    rows = compare_banks(workspace, asked.bank, asked.as_of).listing.records()
    return Page(items=rows, previous=None, next=None)
