"""Commands that manage who may use the pages and the API."""

import sys
from typing import Annotated

import typer

from ews.cli.options import FormatOption, OutOption, WorkspaceOption, workspace_at
from ews.cli.output import say, show
from ews.domain.vocabulary import Role

app = typer.Typer()
users = typer.Typer(no_args_is_help=True, help="Manage who may use the pages and the API.")
app.add_typer(users, name="users")

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The name to sign in with.")]
ROLES = "All read. An examiner works alerts, an analyst loads files, an admin does anything."


def _read_password() -> str:
    """A password is never an argument, which other users of the machine could see."""
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


@users.command(epilog="Example: ews users add analyst --role examiner")
def add(
    name: NameArgument,
    role: Annotated[Role, typer.Option(help=ROLES)] = Role.VIEWER,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    from ews.operations.users import add_user

    add_user(workspace_at(workspace), name, role, _read_password())
    say(f"Added {name} as {role}.")


@users.command("list", epilog="Example: ews users list")
def list_(
    format: FormatOption = None, out: OutOption = None, workspace: WorkspaceOption = None
) -> None:
    """List the users and their roles."""
    from ews.operations.users import list_users

    listing = list_users(workspace_at(workspace))
    show(listing, format, out, when_empty="There are no users. Add one with `ews users add`.")


@users.command(epilog="Example: ews users password analyst")
def password(name: NameArgument, workspace: WorkspaceOption = None) -> None:
    """Set a new password, asked for or read from standard input, and end the user's sessions."""
    from ews.operations.users import set_password

    set_password(workspace_at(workspace), name, _read_password())
    say(f"Changed the password of {name}.")


@users.command(epilog="Example: ews users role analyst admin")
def role(
    name: NameArgument,
    role: Annotated[Role, typer.Argument(metavar="ROLE", help=ROLES)],
    workspace: WorkspaceOption = None,
) -> None:
    """Change a user's role. Their sessions and tokens follow at once."""
    from ews.operations.users import set_role

    set_role(workspace_at(workspace), name, role)
    say(f"The role of {name} is now {role}.")


@users.command(epilog="Example: ews users remove analyst")
def remove(name: NameArgument, workspace: WorkspaceOption = None) -> None:
    """Remove a user, with their sessions and tokens. What they did stays on record."""
    from ews.operations.users import remove_user

    remove_user(workspace_at(workspace), name)
    say(f"Removed {name}.")


@users.command(epilog='Example: ews users token analyst --label "risk dashboard"')
def token(
    name: NameArgument,
    label: Annotated[str, typer.Option(help="What the token is for.")] = "",
    days: Annotated[int, typer.Option(help="How long it lasts.")] = 365,
    workspace: WorkspaceOption = None,
) -> None:
    """Print a new API token that acts as the user."""
    from ews.operations.users import issue_token

    issued = issue_token(workspace_at(workspace), name, label=label, days=days)
    say(f"Token {issued.token_id} lasts until {issued.expires_at:%Y-%m-%d}. It is shown only now.")
    typer.echo(issued.secret)


@users.command(epilog="Example: ews users tokens")
def tokens(
    format: FormatOption = None, out: OutOption = None, workspace: WorkspaceOption = None
) -> None:
    """List the API tokens in use."""
    from ews.operations.users import list_tokens

    show(list_tokens(workspace_at(workspace)), format, out, when_empty="No token is in use.")


@users.command(epilog="Example: ews users revoke 3")
def revoke(
    token_id: Annotated[int, typer.Argument(metavar="ID", help="From `ews users tokens`.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Revoke an API token."""
    from ews.operations.users import revoke_token

    revoke_token(workspace_at(workspace), token_id)
    say(f"Revoked token {token_id}.")
