"""The models on record."""

from fastapi import APIRouter, Request, Response

from ews.operations import browse, models
from ews.reports.model_review import NAMES
from ews.web.guards import TheWorkspace
from ews.web.inputs import Id
from ews.web.responses import page

router = APIRouter()


@router.get("/models")
def model_versions(request: Request, workspace: TheWorkspace) -> Response:
    return page(
        request,
        "models",
        versions=models.list_models(workspace).records(),
        backtest=browse.active_backtest(workspace),
        no_model_because=browse.why_no_model(workspace),
    )


@router.get("/models/{model_id}")
def model(request: Request, workspace: TheWorkspace, model_id: Id) -> Response:
    return page(request, "model", model=browse.model_summary(workspace, model_id), names=NAMES)
