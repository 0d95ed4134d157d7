"""What is set aside."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ews.operations import browse
from ews.web.guards import TheWorkspace
from ews.web.inputs import Paging
from ews.web.responses import page

Paged = Annotated[Paging, Query()]

router = APIRouter()


@router.get("/set-aside")
def set_aside(request: Request, workspace: TheWorkspace, paging: Paged) -> Response:
    rows = paging.page_of(browse.list_set_aside(workspace, **paging.window), request)
    return page(request, "set_aside", rows=rows)
