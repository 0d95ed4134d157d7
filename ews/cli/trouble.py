"""Commands for what went wrong: trouble, and runs made with a wrong clock."""

from typing import Annotated

import typer

from ews.cli.options import (
    ByOption,
    FormatOption,
    OutOption,
    ReasonOption,
    WorkspaceOption,
    actor,
    workspace_at,
)
from ews.cli.output import Shown, show
from ews.domain.phrases import listed
from ews.reports.names import named

app = typer.Typer()
trouble = typer.Typer(no_args_is_help=True, help="See and dismiss what makes `ews status` fail.")
app.add_typer(trouble, name="trouble")
runs = typer.Typer(no_args_is_help=True, help="List the runs, or void one.")
app.add_typer(runs, name="runs")


@trouble.command("list", epilog="Example: ews trouble list --all")
def list_trouble(
    everything: Annotated[
        bool, typer.Option("--all", help="Also what was mended or dismissed.")
    ] = False,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List the trouble that stands, gravest first."""
    from ews.operations.trouble import list_trouble

    listing = list_trouble(workspace_at(workspace), everything=everything)
    outcome = dict.fromkeys(["ended_at", "dismissed_by", "reason"] if everything else [], "")
    shown: Shown = {
        "trouble_id": "",
        "topic": lambda topic: named(topic, "Topic"),
        "message": "",
        **outcome,
    }
    show(listing, format, out, shown=shown, when_empty="No trouble.")


@trouble.command(epilog='Example: ews trouble dismiss 3fa9c1e2 --reason "No longer collected"')
def dismiss(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="From `ews trouble list`.")],
    reason: ReasonOption,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Accept a trouble as it is. No figure, score or alert changes."""
    from ews.operations.trouble import dismiss_trouble

    dismiss_trouble(workspace_at(workspace), ids, reason=reason, by=actor(by))
    typer.echo(f"Dismissed {len(set(ids)):,}.")


@runs.command("list", epilog="Example: ews runs list --format csv")
def list_runs(
    format: FormatOption = None, out: OutOption = None, workspace: WorkspaceOption = None
) -> None:
    """List the runs, newest first."""
    from ews.operations.status import list_runs

    shown = dict.fromkeys(("run_id", "started_at", "as_of", "status", "summary"), "")
    show(list_runs(workspace_at(workspace)), format, out, shown=shown, when_empty="No run yet.")


@runs.command(epilog='Example: ews runs void 412 --reason "The clock was a year ahead"')
def void(
    run_id: Annotated[int, typer.Argument(metavar="ID", help="From `ews status`.")],
    reason: ReasonOption,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Undo a run that was made with a wrong clock. Nothing is deleted."""
    from ews.operations.voiding import void_run

    voided = void_run(workspace_at(workspace), run_id, reason=reason, by=actor(by))
    if not voided.run_ids:
        typer.echo(f"Run {run_id} was void already.")
        return
    typer.echo(f"Voided {listed([f'run {each}' for each in voided.run_ids])}.")
    if voided.loads_redated:
        typer.echo(f"Loads that lay ahead, and are now dated today: {voided.loads_redated:,}.")
    typer.echo("`ews run` brings scores and alerts up to date.")
