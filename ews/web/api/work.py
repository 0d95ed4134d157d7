"""Working a whole bank, each user's own banks, and the teams."""

from datetime import date, datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from msgspec.structs import fields
from pydantic import Field, create_model

from ews.domain import assignments
from ews.domain.vocabulary import AlertStatus, Severity
from ews.operations import bank_work, teams
from ews.web import work_inputs as inputs
from ews.web.api.shapes import Alert, Shape
from ews.web.guards import ADMIN_BY_TOKEN, EXAMINER_BY_TOKEN, TheWorkspace, TokenHolder
from ews.web.inputs import NO_NUL, BankId, LookBack, Page, Paging

TeamName = Annotated[str, Path(pattern=NO_NUL)]

router = APIRouter(tags=["Working a bank"])


class PastAssignment(Shape):
    kind: str | None = Field(description="That of the one alert. Null for the whole bank.")
    assignee: str | None = Field(description="Null where it was cleared.")
    assigned_on: date
    recorded_at: datetime
    actor: str


class BankWork(Shape):
    bank_id: str
    bank_name: str
    severity: Severity | None
    status: AlertStatus | None = Field(description="That of the alert that is least dealt with.")
    assignee: str | None
    review_on: date | None = Field(description="The next review of an alert that was closed.")
    version: str = Field(description="Send it with an action, to have a stale one refused.")
    alerts: list[Alert] = Field(description="Those that are not closed, worst first.")
    assignments: list[PastAssignment]


class TeamMembers(Shape):
    team: str
    members: list[str]


OwnBank = create_model(
    "OwnBank", __base__=Shape, **{each.name: each.type for each in fields(assignments.OwnBank)}
)


@router.get("/my-banks", response_model=Page[OwnBank])
def my_banks(
    request: Request,
    workspace: TheWorkspace,
    user: TokenHolder,
    filters: Annotated[inputs.OwnBanks, Query()],
) -> Page[object]:
    """The banks that are assigned to you or your teams, or yours in the register."""
    found = bank_work.own_banks(workspace, user.name, filters.as_of)
    return filters.part_of(found, request)


@router.get("/banks/{bank_id:path}/work")
def get_work(
    workspace: TheWorkspace, bank_id: BankId, when: Annotated[LookBack, Query()]
) -> BankWork:
    """Who has a bank, and how far its alerts are dealt with. Each action returns the same."""
    return BankWork.model_validate(bank_work.work_on(workspace, bank_id, when.as_of))


@router.post("/banks/{bank_id:path}/take-up", dependencies=[EXAMINER_BY_TOKEN])
def take_up_bank(
    workspace: TheWorkspace, user: TokenHolder, bank_id: BankId, body: inputs.TakingUp | None = None
) -> BankWork:
    """Acknowledge all its open alerts."""
    bank_work.take_up(workspace, bank_id, **dict(body or {}), by=user.name)
    return get_work(workspace, bank_id, LookBack())


@router.post("/banks/{bank_id:path}/assign", dependencies=[EXAMINER_BY_TOKEN])
def assign_bank(
    workspace: TheWorkspace, user: TokenHolder, bank_id: BankId, body: inputs.Assignment
) -> BankWork:
    """Give it to a user or a team, with the alerts that it has and those that it gets."""
    bank_work.assign(workspace, bank_id, **dict(body), by=user.name)
    return get_work(workspace, bank_id, LookBack())


@router.post("/banks/{bank_id:path}/snooze", dependencies=[EXAMINER_BY_TOKEN])
def snooze_bank(
    workspace: TheWorkspace, user: TokenHolder, bank_id: BankId, body: inputs.Snooze
) -> BankWork:
    """Snooze the alerts that it has. One that opens later is awake."""
    bank_work.snooze(workspace, bank_id, **dict(body), by=user.name)
    return get_work(workspace, bank_id, LookBack())


@router.post("/banks/{bank_id:path}/note", dependencies=[EXAMINER_BY_TOKEN])
def add_note_on_bank(
    workspace: TheWorkspace, user: TokenHolder, bank_id: BankId, body: inputs.Note
) -> BankWork:
    bank_work.add_note(workspace, bank_id, body.note, by=user.name)
    return get_work(workspace, bank_id, LookBack())


@router.get("/teams", response_model=Page[TeamMembers])
def list_teams(
    request: Request, workspace: TheWorkspace, paging: Annotated[Paging, Query()]
) -> Page[object]:
    return paging.part_of(teams.list_teams(workspace).records(), request)


@router.put("/teams/{team:path}", dependencies=[ADMIN_BY_TOKEN], status_code=HTTPStatus.NO_CONTENT)
def set_team(workspace: TheWorkspace, team: TeamName, body: inputs.Members) -> None:
    """Make a team, or replace its members."""
    teams.set_team(workspace, team, body.members)


@router.delete(
    "/teams/{team:path}", dependencies=[ADMIN_BY_TOKEN], status_code=HTTPStatus.NO_CONTENT
)
def remove_team(workspace: TheWorkspace, team: TeamName) -> None:
    teams.remove_team(workspace, team)
