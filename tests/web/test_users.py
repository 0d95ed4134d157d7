import json
import socket

import pytest

from ews.errors import EwsError, NotFoundError
from ews.operations import users
from tests.web.conftest import PASSWORD


def test_only_the_right_password_finds_a_user_in_whatever_case_the_name_is_typed(workspace):
    users.add_user(workspace, "Олена", "examiner", PASSWORD)
    assert users.user_with_password(workspace, "ОЛЕНА", PASSWORD).name == "олена"
    assert users.user_with_password(workspace, "олена", PASSWORD.upper()) is None
    assert users.user_with_password(workspace, "no\0body", PASSWORD) is None
    with pytest.raises(EwsError, match="already a user"):
        users.add_user(workspace, "олена", "admin", PASSWORD)


@pytest.mark.parametrize(
    ("name", "password", "complaint"),
    [("maria", "", "12 to 256"), ("maria", "x" * 257, "12 to 256"), ("<b>", PASSWORD, "letters")],
)
def test_a_poor_name_or_password_is_refused(sqlite_workspace, name, password, complaint):
    with pytest.raises(EwsError, match=complaint):
        users.add_user(sqlite_workspace, name, "viewer", password)


def test_a_token_ends_when_it_expires_is_revoked_or_loses_its_user(workspace):
    users.add_user(workspace, "maria", "viewer", PASSWORD)
    tokens = [users.issue_token(workspace, "maria", days=days) for days in (1, 9, 9)]

    def working():
        return [bool(users.user_with_token(workspace, token.secret)) for token in tokens]

    assert working() == [True, True, True]
    workspace.clock.set("2025-01-16")
    assert working() == [False, True, True]
    users.revoke_token(workspace, tokens[1].token_id)
    assert working() == [False, False, True]
    users.remove_user(workspace, "maria")
    users.add_user(workspace, "maria", "viewer", PASSWORD)
    assert working() == [False, False, False]
    with pytest.raises(NotFoundError):
        users.revoke_token(workspace, 10**30)


def test_the_shell_adds_a_user_and_a_token_and_neither_secret_is_stored(sqlite_workspace, cli):
    cli(sqlite_workspace, "users", "add", "maria", "--role", "admin", input=f"{PASSWORD}\n")
    token = cli(sqlite_workspace, "users", "token", "maria").stdout.strip()
    (listed,) = json.loads(cli(sqlite_workspace, "users", "list", "--format", "json").stdout)

    assert (listed["name"], listed["role"]) == ("maria", "admin")
    assert users.user_with_password(sqlite_workspace, "maria", PASSWORD)
    assert users.user_with_token(sqlite_workspace, token)
    stored = b"".join(file.read_bytes() for file in sqlite_workspace.root.glob("ews.db*"))
    assert b"$argon2id$" in stored
    assert PASSWORD.encode() not in stored
    assert token.encode() not in stored


def test_serving_on_a_port_in_use_names_the_fix(sqlite_workspace, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli(sqlite_workspace, "serve", "--port", taken.getsockname()[1], exit_code=1)
    assert "Try another --port" in done.stderr
