"""What each run did."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ews.operations.status import recent_runs, status
from ews.web.guards import TheWorkspace
from ews.web.inputs import Paging
from ews.web.responses import page

Paged = Annotated[Paging, Query()]

router = APIRouter()


@router.get("/runs")
def runs(request: Request, workspace: TheWorkspace, paging: Paged) -> Response:
    rows = paging.page_of(recent_runs(workspace, **paging.window), request)
    return page(request, "runs", rows=rows, status=status(workspace))
