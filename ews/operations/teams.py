"""The teams that a bank can be given to, and who else can have one."""

from collections.abc import Iterable
from typing import NamedTuple

from ews.domain.assignments import name_key
from ews.domain.vocabulary import Role
from ews.errors import EwsError, NotFoundError
from ews.language import tr
from ews.language.recorded import did_you_mean
from ews.operations.workflow import checked_assignee
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import access, assignments
from ews.store.database import Connection


class Assignees(NamedTuple):
    """The users who may work alerts, and the teams."""

    users: list[str]
    teams: list[str]


def list_teams(workspace: Workspace) -> Listing:
    with workspace.database.reading() as connection:
        return Listing(("team", "members"), list(assignments.members_by_team(connection).items()))


def set_team(
    workspace: Workspace, team: str, members: Iterable[str], *, must_be_new: bool = False
) -> str:
    """Make a team, or replace its members. Return its name, as it was first spelt."""
    team = " ".join(checked_assignee(team).split())
    with workspace.database.writing() as connection:
        users = [user.name for user in access.list_users(connection)]
        if user := _among(team, users):
            raise EwsError(tr("{name} is a user. Give the team another name.", name=user))
        if existing := _among(team, assignments.members_by_team(connection)):
            if must_be_new:
                raise EwsError(tr("There is already a team {team}.", team=existing))
            assignments.delete_team(connection, team := existing)
        chosen = {name.strip().lower() for name in members}
        for name in sorted(chosen.difference(users)):
            raise NotFoundError(
                tr("There is no user {name}.", name=name) + did_you_mean(name, users)
            )
        assignments.add_team(connection, team, chosen)
    return team


def remove_team(workspace: Workspace, team: str) -> None:
    """Its banks stay assigned to that name until they are given to someone else."""
    with workspace.database.writing() as connection:
        teams = assignments.members_by_team(connection)
        if not (existing := _among(team, teams)):
            raise NotFoundError(
                tr("There is no team {team}.", team=team) + did_you_mean(team, teams)
            )
        assignments.delete_team(connection, existing)


def assignees(workspace: Workspace) -> Assignees:
    with workspace.database.reading() as connection:
        users = [u.name for u in access.list_users(connection) if u.role.includes(Role.EXAMINER)]
        return Assignees(users, list(assignments.members_by_team(connection)))


def known_assignee(connection: Connection, name: str) -> str:
    """Return the user, team or earlier assignee meant. A slip must not give a bank to nobody."""
    known = [
        *(user.name for user in access.list_users(connection)),
        *assignments.members_by_team(connection),
        *assignments.names_in_use(connection),
    ]
    if found := _among(name, known):
        return found
    raise EwsError(tr("No user or team is called {name}.", name=name) + did_you_mean(name, known))


def _among(name: str, known: Iterable[str]) -> str | None:
    alike = [each for each in known if name_key(each) == name_key(name)]
    return next((each for each in alike if each == name.lower()), next(iter(alike), None))
