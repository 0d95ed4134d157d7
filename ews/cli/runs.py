"""Commands that set up a workspace and run its nights."""

from datetime import datetime
from typing import Annotated

import typer
from msgspec import to_builtins

from ews.cli.options import (
    SOME_INPUT_SET_ASIDE,
    AsOfOption,
    BankOption,
    Format,
    FormatOption,
    OutOption,
    PeriodOption,
    WorkspaceOption,
    workspace_at,
)
from ews.cli.output import Shown, chosen_format, emit, print_fields, say, show
from ews.language.recorded import english
from ews.output.listing import Listing, to_json
from ews.output.words import probability
from ews.system.terminal import log_to_stderr

app = typer.Typer()

RUN_COLUMNS = ("run_id", "started_at", "as_of", "status", "summary", "error")
SCORE_TABLE: Shown = {
    **dict.fromkeys(("rank", "bank_id", "bank_name", "period"), ""),
    "score": ".2f",
    "probability": probability,
    "mda": ".2f",
    "logit": probability,
    "probit": probability,
    "flagged": "",
    "unscorable": "Unscorable. {}".format,
}


@app.command(epilog="Example: ews init --workspace /srv/ews")
def init(workspace: WorkspaceOption = None) -> None:
    """Make a workspace. Safe to repeat."""
    from ews.operations.workspace import init_workspace

    made = init_workspace(workspace)
    made.database.close()
    typer.echo(f"The workspace {made.root} is ready. Its settings are in ews.toml.")
    typer.echo("Load filings with `ews ingest PATH` or put them in inbox/, then `ews run`.")


@app.command(epilog="Example: ews run --as-of 2009-06-01")
def run(
    as_of: AsOfOption = None,
    reports: Annotated[bool, typer.Option(help="Write a PDF for each warned bank.")] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would be found, and record nothing.")
    ] = False,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Load the inbox, score the banks, update alerts and write PDFs."""
    if dry_run:
        from ews.operations.nightly import rehearse_night

        found = rehearse_night(workspace_at(workspace), as_of)
        show(found, format, out, when_empty="No bank would be warned on.")
        return
    if format or out:
        raise typer.BadParameter("--format and --out go with --dry-run. See `ews alerts list`.")
    from ews.operations.nightly import run_night

    if run_night(workspace_at(workspace), as_of=as_of, reports=reports).set_aside:
        raise typer.Exit(SOME_INPUT_SET_ASIDE)


@app.command(epilog="Example: ews schedule --workspace /srv/ews")
def schedule(
    now: Annotated[bool, typer.Option("--now", help="Also run once at the start.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Run every night and issue the monthly report, until stopped."""
    from ews.operations.schedule import Scheduler

    log_to_stderr(timed=True)
    Scheduler(workspace_at(workspace), start_now=now).run_until_stopped()


@app.command(epilog="Example: ews status || echo 'ews needs attention'")
def status(
    format: FormatOption = None, out: OutOption = None, workspace: WorkspaceOption = None
) -> None:
    """Show what ran. Exits with 1 while any trouble stands."""
    from ews.operations.status import status

    state = status(workspace_at(workspace))
    if chosen_format(format, out) == Format.JSON:
        emit(to_json(to_builtins(state, builtin_types=[datetime], enc_hook=english)), out)
    else:
        if chosen_format(format, out) == Format.TABLE:
            print_fields(state.overview())
            typer.echo()
        runs = Listing.of(RUN_COLUMNS, state.runs)
        shown = dict.fromkeys(RUN_COLUMNS[:-1], "")
        show(runs, format, out, shown=shown, when_empty="No run yet. Start one with `ews run`.")
    for warning in state.warnings:
        say(f"Note: {warning}")
    for problem in state.problems:
        say(f"Problem: {problem}")
    if state.problems:
        say("Mend each, or dismiss it: see `ews trouble list`.")
    raise typer.Exit(1 if state.problems else 0)


@app.command(epilog="Example: ews scores --period all --bank 24735 --format csv")
def scores(
    period: PeriodOption = None,
    bank: BankOption = None,
    as_of: AsOfOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List the scores that runs recorded, riskiest first."""
    from ews.operations.scores import list_scores

    listing = list_scores(workspace_at(workspace), period, bank, as_of)
    rows = listing.records()
    # With no model, or no unscorable bank, some columns are empty throughout.
    shown = {
        key: spec for key, spec in SCORE_TABLE.items() if any(r[key] is not None for r in rows)
    }
    show(listing, format, out, shown=shown, when_empty="No run has recorded such scores.")
