"""Supervisory measures. Any token reads them, and an examiner's records and changes them."""

from datetime import date
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from ews.domain.measures import MeasureState, MeasureStatus, TargetOutcome
from ews.operations import measures
from ews.reports.measures import history_listing, listing_of
from ews.web.api.shapes import Shape
from ews.web.guards import TheWorkspace, TokenHolder
from ews.web.inputs import Id, LookBack, Page
from ews.web.measure_inputs import MeasureChange, MeasureFilters, NewMeasure

queries = APIRouter(prefix="/measures", tags=["Queries"])
actions = APIRouter(prefix="/measures", tags=["Actions"])


class Measure(Shape):
    measure_id: int
    bank_id: str
    bank_name: str
    type: str
    requirement: str | None
    legal_basis: str | None
    owner: str
    deadline: date
    target: str | None
    status: MeasureStatus = Field(description="What people have decided.")
    recorded_on: date
    changed_on: date
    state: MeasureState = Field(description="How it stands, by its deadline and the filings.")
    outcome: TargetOutcome | None = Field(description="Null until a run has checked the target.")
    period: date | None = Field(description="That of the filing which was checked.")
    finding: str | None


class MeasureEntry(Shape):
    happened_on: date
    actor: str | None = Field(description="Null where a run found it.")
    what: str


class MeasureWithHistory(Measure):
    revision: int
    history: list[MeasureEntry]


@queries.get("", response_model=Page[Measure])
def list_measures(
    request: Request, workspace: TheWorkspace, filters: Annotated[MeasureFilters, Query()]
) -> Page[object]:
    """Measures, the missed and overdue ones first."""
    found = measures.list_measures(workspace, **filters.wanted)
    return filters.part_of(found.records(), request)


@queries.get("/{measure_id}")
def get_measure(
    workspace: TheWorkspace, measure_id: Id, when: Annotated[LookBack, Query()]
) -> MeasureWithHistory:
    """One measure, with all that people did and runs found, oldest first."""
    file = measures.measure_file(workspace, measure_id, when.as_of)
    more = {"revision": file.measure.revision, "history": history_listing(file).records()}
    return MeasureWithHistory.model_validate(listing_of([file.measure]).records()[0] | more)


@actions.post("", status_code=HTTPStatus.CREATED)
def add_measure(workspace: TheWorkspace, user: TokenHolder, body: NewMeasure) -> MeasureWithHistory:
    """Record what was required of a bank."""
    added = measures.add_measure(workspace, body.bank, body.terms, by=user.name)
    return get_measure(workspace, added.measure_id, LookBack(as_of=None))


@actions.post("/{measure_id}")
def update_measure(
    workspace: TheWorkspace, user: TokenHolder, measure_id: Id, body: MeasureChange
) -> MeasureWithHistory:
    """Change, complete or withdraw a measure, or add a note to it."""
    measures.update_measure(workspace, measure_id, **body.arguments, by=user.name)
    return get_measure(workspace, measure_id, LookBack(as_of=None))
