"""Commands for translations."""

from typing import Annotated

import typer

from ews.cli.options import FormatOption, OutOption, WorkspaceOption, workspace_at
from ews.cli.output import show

app = typer.Typer()
languages = typer.Typer(no_args_is_help=True, help="Add or correct a language.")
app.add_typer(languages, name="languages")


@languages.command("list", epilog="Example: ews languages list")
def list_all(
    format: FormatOption = None, out: OutOption = None, workspace: WorkspaceOption = None
) -> None:
    """List the languages of reports and pages, and check the workspace's own files."""
    from ews.operations.languages import list_languages

    shown = {"code": "", "name": "", "translated": ".1%", "own_file": ""}
    show(list_languages(workspace_at(workspace)), format, out, shown=shown)


@languages.command(epilog="Example: ews languages edit pt_BR")
def edit(
    code: Annotated[str, typer.Argument(metavar="CODE", help="Such as fr, or es_MX.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Write a language's .po file into the workspace, or add the sentences that it lacks."""
    from ews.operations.languages import write_catalogue

    typer.echo(write_catalogue(workspace_at(workspace), code))
