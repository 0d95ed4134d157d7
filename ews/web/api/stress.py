"""Stress tests, open to any token. They record nothing."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from ews.operations.scenarios import list_scenarios
from ews.web.guards import TheWorkspace
from ews.web.inputs import Page, Paging
from ews.web.report_inputs import in_chosen_language
from ews.web.stress_inputs import StressQuery, StressReportQuery

router = APIRouter(tags=["Queries"])


class StressPage(Page[dict[str, Any]]):
    """The totals are of every bank that was tested, on whichever page."""

    scenario: dict[str, Any]
    totals: dict[str, int | float | None]
    assumptions: list[str]


@router.get("/stress")
def stress_test(request: Request, asked: Annotated[StressQuery, Query()]) -> StressPage:
    """Each bank under a scenario, the first to break at the top."""
    review = asked.review(request)
    return StressPage(
        **dict(asked.part_of(review.rows, request)),
        scenario=review.outcome.scenario.model_dump(),
        totals=review.totals,
        assumptions=review.assumptions,
    )


@router.get("/stress.{ending}", response_class=Response)
def stress_report(
    request: Request,
    workspace: TheWorkspace,
    asked: Annotated[StressReportQuery, Query()],
    ending: Literal["pdf", "xlsx"],
) -> Response:
    """The same test as a report or a workbook."""
    with in_chosen_language(workspace, asked.language):
        return asked.report(request, ending)


@router.get("/scenarios", response_model=Page[dict[str, str | None]])
def scenarios(
    request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]
) -> Page[object]:
    """The shipped and saved scenarios."""
    return paging.part_of(list_scenarios(workspace).records(), request)
