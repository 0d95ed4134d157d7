"""What each run did, and starting one."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ews.domain.vocabulary import RunStatus
from ews.operations import tasks
from ews.operations.status import recent_runs, status
from ews.web.guards import ANALYST, SignedIn, TheWorkspace
from ews.web.inputs import Paging
from ews.web.responses import go_to, page, refreshing

router = APIRouter(prefix="/runs")


@router.get("")
def runs(request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]) -> Response:
    # Read first: if it ends while the rest is read, the page is only asked for once more.
    task, health = tasks.requested_run(workspace), status(workspace)
    last = next(iter(health.runs), None)
    is_running = bool(last and last.status == RunStatus.RUNNING)
    is_awaited = bool(task and task.is_going) or bool(last and is_running and last.started_by)
    has_run_since = task and last and task.started_at <= last.started_at <= workspace.now()
    has_begun = has_run_since or (task and task.run_id)
    response = page(
        request,
        "runs",
        rows=paging.page_of(recent_runs(workspace, **paging.window), request),
        status=health,
        is_running=is_running or is_awaited,
        is_awaited=is_awaited,
        never_began=None if has_begun else task,
    )
    return refreshing(response) if is_awaited else response


@router.post("", dependencies=[ANALYST])
def start_run(request: Request, workspace: TheWorkspace, user: SignedIn) -> Response:
    tasks.start_run(workspace, by=user.name)
    return go_to(request, "/runs")
