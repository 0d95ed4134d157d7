"""The page of all supervisory measures, and the forms that record and change one."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from ews.domain.measures import TERMS, Measure, MeasureState
from ews.errors import NotFoundError
from ews.language import tr
from ews.operations import measures
from ews.web.guards import SignedIn, TheWorkspace
from ews.web.inputs import Id, LookBack
from ews.web.measure_inputs import MeasureChange, MeasureFilters, NewMeasure
from ews.web.responses import bank_address, exported, go_to, page

Filters = Annotated[MeasureFilters, Query()]

router, forms = APIRouter(), APIRouter()


@router.get("/measures")
def all_measures(request: Request, workspace: TheWorkspace, filters: Filters) -> Response:
    try:
        found, no_such_bank = measures.find_measures(workspace, **filters.wanted), None
    except NotFoundError as error:
        found, no_such_bank = [], str(error)
    return page(
        request,
        "measures",
        as_of=filters.as_of,
        filters=filters,
        found=found,
        no_such_bank=no_such_bank,
        all_states=list(MeasureState),
        rows=filters.part_of(found, request),
        used=measures.terms_in_use(workspace),
    )


@router.get("/measures.{format}")
def export_measures(
    workspace: TheWorkspace, filters: Filters, format: Literal["csv", "xlsx"]
) -> Response:
    listing = measures.list_measures(workspace, **filters.wanted)
    return exported(listing, "Measures", filters.as_of or workspace.today(), format)


@router.get("/measures/{measure_id}")
def one_measure(
    request: Request, workspace: TheWorkspace, measure_id: Id, when: Annotated[LookBack, Query()]
) -> Response:
    bank_id = measures.measure_file(workspace, measure_id, when.as_of).measure.bank_id
    return go_to(request, f"{bank_address(bank_id, when.as_of)}#measure-{measure_id}")


@forms.post("/measures")
def add_measure(
    request: Request, workspace: TheWorkspace, user: SignedIn, form: Annotated[NewMeasure, Form()]
) -> Response:
    added = measures.add_measure(workspace, form.bank, form.terms, by=user.name)
    return _back_to_bank(request, added, tr("Measure {id} is recorded.", id=added.measure_id))


async def _emptied(request: Request) -> dict[str, None]:
    """FastAPI takes a form's empty field for one that was not sent."""
    form = await request.form()
    return {name: None for name in TERMS if form.get(name) == ""}


# Two addresses, so that what was typed goes back into the right one of a measure's forms.
@forms.post("/measures/{measure_id}")
@forms.post("/measures/{measure_id}/status")
def update_measure(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    measure_id: Id,
    form: Annotated[MeasureChange, Form()],
    emptied: Annotated[dict[str, None], Depends(_emptied)],
) -> Response:
    form = form.model_copy(update=emptied)
    updated = measures.update_measure(workspace, measure_id, **form.arguments, by=user.name)
    notice = tr("Measure {id} is updated. The next run brings its alert up to date.", id=measure_id)
    if not updated.awaits_run:
        notice = tr("Measure {id} is updated.", id=measure_id)
    return _back_to_bank(request, updated, notice)


def _back_to_bank(request: Request, measure: Measure, notice: str) -> Response:
    return go_to(request, f"{bank_address(measure.bank_id)}#measure-{measure.measure_id}", notice)
