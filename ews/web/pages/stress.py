"""A stress test of the sector, or a what-if for one bank."""

from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from ews.errors import AmbiguousBankError, DatabaseError, EwsError
from ews.operations.scenarios import USUAL_SCENARIO, list_scenarios
from ews.reports.scenarios import label_of_key
from ews.stress.scenario import Scenario
from ews.web.guards import TheWorkspace
from ews.web.inputs import LookBack
from ews.web.responses import page
from ews.web.stress_inputs import StressQuery

Asked = Annotated[StressQuery, Query()]

router = APIRouter()


@router.get("/stress")
def stress_test(request: Request, workspace: TheWorkspace, asked: Asked) -> Response:
    """A mistake is shown beside the form, which keeps what was typed."""
    review, problem = None, None
    label = partial(label_of_key, amount_unit=workspace.settings.amount_unit)
    try:
        # A person knows a number by its label on the form.
        Scenario().with_changes(asked.changes, name_of=label)
        review = asked.review(request)
    except (AmbiguousBankError, DatabaseError):
        raise
    except EwsError as error:
        problem = str(error)
    scenario = asked.scenario or (None if asked.changes else USUAL_SCENARIO)
    response = page(
        request,
        "stress",
        as_of=asked.as_of,
        bank=asked.bank,
        typed={**asked.changes, "scenario": scenario},
        scenarios=list_scenarios(workspace).records(),
        review=review,
        problem=problem,
        rows=review and asked.part_of(review.rows, request),
    )
    if problem and request.query_params:
        response.status_code = HTTPStatus.BAD_REQUEST
    return response


@router.get("/stress/ready")
def get_ready(
    request: Request, workspace: TheWorkspace, when: Annotated[LookBack, Query()]
) -> Response:
    """A browser fetches this ahead, on showing the what-if form. The test names any fault."""
    with suppress(EwsError):
        request.app.state.baselines.prepare(workspace, when.as_of)
    return Response(status_code=HTTPStatus.NO_CONTENT)


@router.get("/stress.{ending}")
def stress_report(request: Request, asked: Asked, ending: Literal["pdf", "xlsx"]) -> Response:
    return asked.report(request, ending)
