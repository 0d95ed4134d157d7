"""Users, their tokens and their teams."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ews.domain.vocabulary import Role
from ews.library.base import OnWorkspace, as_choice
from ews.operations import teams, users
from ews.operations.users import USUAL_TOKEN_DAYS

if TYPE_CHECKING:
    import pandas as pd


class People(OnWorkspace):
    def users(self) -> pd.DataFrame:
        """Who may use the pages and the API, and in what role."""
        return users.list_users(self._workspace).to_frame()

    def add_user(self, name: str, password: str, role: str = "viewer") -> None:
        """Add a viewer, an examiner, an analyst or an admin."""
        users.add_user(self._workspace, name, as_choice(Role, role), password)

    def set_role(self, name: str, role: str) -> None:
        """Change a user's role. Their sessions and tokens follow at once."""
        users.set_role(self._workspace, name, as_choice(Role, role))

    def set_password(self, name: str, password: str) -> None:
        """Set a new password, which ends the user's sessions."""
        users.set_password(self._workspace, name, password)

    def set_language(self, name: str, language: str | None) -> None:
        """Choose the language of a user's pages. None follows the workspace's."""
        users.set_language(self._workspace, name, language)

    def remove_user(self, name: str) -> None:
        """Remove a user, with their sessions and tokens. What they did stays on record."""
        users.remove_user(self._workspace, name)

    def issue_token(self, user: str, *, label: str = "", days: int = USUAL_TOKEN_DAYS) -> str:
        """Return a new API token that acts as the user. It cannot be read again."""
        return users.issue_token(self._workspace, user, label=label, days=days).secret

    def tokens(self, user: str | None = None) -> pd.DataFrame:
        """The API tokens that still work: one user's, or everyone's."""
        return users.list_tokens(self._workspace, of=user).to_frame()

    def revoke_token(self, token_id: int) -> None:
        """Stop an API token from working."""
        users.revoke_token(self._workspace, int(token_id))

    def teams(self) -> pd.DataFrame:
        """The teams that a bank can be assigned to, with their members."""
        return teams.list_teams(self._workspace).to_frame()

    def set_team(self, team: str, *members: str) -> None:
        """Make a team of some users, or replace its members."""
        teams.set_team(self._workspace, team, members)

    def remove_team(self, team: str) -> None:
        """Remove a team. Its banks stay under its name until they are assigned again."""
        teams.remove_team(self._workspace, team)
