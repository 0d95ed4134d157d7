"""The command that serves the pages and the API."""

from typing import Annotated

import typer

from ews.cli.options import WorkspaceOption, workspace_at

app = typer.Typer()


@app.command(epilog="Example: ews serve --port 8080")
def serve(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: web.port, which is 8000.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="Default: web.host, which is this machine only.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Serve the browser pages and the JSON API, until stopped."""
    from ews.web.app import serve_until_stopped

    serve_until_stopped(workspace_at(workspace), host, port)
