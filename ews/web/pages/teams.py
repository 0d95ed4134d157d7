"""The admin's page of teams."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from ews.language import tr
from ews.operations import teams, users
from ews.web.guards import TheWorkspace
from ews.web.responses import go_to, page
from ews.web.work_inputs import Team

TeamForm = Annotated[Team, Form()]

router = APIRouter(prefix="/teams")


@router.get("")
def teams_page(request: Request, workspace: TheWorkspace) -> Response:
    names = [each["name"] for each in users.list_users(workspace).records()]
    return page(request, "teams", teams=teams.list_teams(workspace).rows, users=names)


@router.post("")
def add_team(request: Request, workspace: TheWorkspace, form: TeamForm) -> Response:
    team = teams.set_team(workspace, form.team, form.members, must_be_new=True)
    return go_to(request, "/teams", tr("Added the team {team}.", team=team))


@router.post("/members")
def set_members(request: Request, workspace: TheWorkspace, form: TeamForm) -> Response:
    team = teams.set_team(workspace, form.team, form.members)
    return go_to(request, "/teams", tr("Saved the members of {team}.", team=team))


@router.post("/remove")
def remove_team(request: Request, workspace: TheWorkspace, form: TeamForm) -> Response:
    teams.remove_team(workspace, form.team)
    return go_to(request, "/teams", tr("Removed the team {team}.", team=form.team))
