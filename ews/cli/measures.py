"""Commands that record and follow supervisory measures."""

from datetime import date
from typing import Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    BankArgument,
    BankOption,
    ByOption,
    Format,
    FormatOption,
    NoteOption,
    OutOption,
    WorkspaceOption,
    actor,
    date_option,
    workspace_at,
)
from ews.cli.output import chosen_format, print_fields, say, show
from ews.domain.measures import Measure, MeasureChoice, MeasureState, MeasureStatus

app = typer.Typer()
measures = typer.Typer(help="Record and follow what was required of banks.", no_args_is_help=True)
app.add_typer(measures, name="measures")

MeasureId = Annotated[int, typer.Argument(metavar="ID", help="As `ews measures list` gives it.")]
TYPE = typer.Option("--type", metavar="TEXT", help='Its kind, such as "Capital increase".')
DEADLINE = date_option("--deadline", help="The day by which it is due.")
Requirement = Annotated[str | None, typer.Option(metavar="TEXT", help="What the bank must do.")]
LegalBasis = Annotated[str | None, typer.Option(metavar="TEXT", help="The law that it rests on.")]
Owner = Annotated[str | None, typer.Option(metavar="NAME", help="The person or team following it.")]
Target = Annotated[
    str | None, typer.Option(metavar="CONDITION", help='What filings must show: "R2 >= 12%".')
]
TABLE = dict.fromkeys(
    (
        "measure_id",
        "bank_id",
        "bank_name",
        "type",
        "owner",
        "deadline",
        "target",
        "state",
        "finding",
    ),
    "",
)


@measures.command(
    epilog='Example: ews measures add 24735 --type "Capital increase" --deadline 2031-06-30'
    ' --target "R2 >= 12%"'
)
def add(
    bank: BankArgument,
    type: Annotated[str, TYPE],
    deadline: Annotated[date, DEADLINE],
    requirement: Requirement = None,
    legal_basis: LegalBasis = None,
    owner: Owner = None,
    target: Target = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Record a measure. You are its owner, unless you name another."""
    from ews.operations.measures import add_measure

    terms = {"type": type, "deadline": deadline, "owner": owner, "target": target}
    terms |= {"requirement": requirement, "legal_basis": legal_basis}
    added = add_measure(workspace_at(workspace), bank, terms, by=actor(by))
    typer.echo(f"Recorded measure {added.measure_id}.")
    _say_what_follows(added)


@measures.command("list", epilog="Example: ews measures list --state overdue")
def list_(
    bank: BankOption = None,
    state: Annotated[MeasureChoice | None, typer.Option(help="Default: in_force.")] = None,
    owner: Owner = None,
    as_of: AsOfOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List measures, the missed and overdue ones first."""
    from ews.operations.measures import list_measures

    listing = list_measures(
        workspace_at(workspace), bank=bank, state=state, owner=owner, as_of=as_of
    )
    nothing = "No measure matches." if state else "No such measure is in force. Try --state all."
    show(listing, format, out, shown=TABLE, when_empty=nothing)


@measures.command("show", epilog="Example: ews measures show 3")
def show_(
    measure_id: MeasureId,
    as_of: AsOfOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show one measure, with all that people did and runs found."""
    from ews.operations.measures import measure_file
    from ews.reports.measures import history_listing, listing_of

    file = measure_file(workspace_at(workspace), measure_id, as_of)
    if chosen_format(format, out) == Format.TABLE:
        print_fields(listing_of([file.measure]).records()[0])
        typer.echo()
    show(history_listing(file), format, out)


@measures.command(epilog='Example: ews measures update 3 --status completed --note "Paid in"')
def update(
    measure_id: MeasureId,
    status: Annotated[
        MeasureStatus | None, typer.Option(case_sensitive=False, help="Runs check only open ones.")
    ] = None,
    note: NoteOption = None,
    type: Annotated[str | None, TYPE] = None,
    deadline: Annotated[date | None, DEADLINE] = None,
    requirement: Requirement = None,
    legal_basis: LegalBasis = None,
    owner: Owner = None,
    target: Target = None,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Change, complete or withdraw a measure. An empty value, as in --target "", clears a term."""
    from ews.operations.measures import update_measure

    given = {"status": status, "type": type, "deadline": deadline, "owner": owner}
    given |= {"requirement": requirement, "legal_basis": legal_basis, "target": target}
    changes = {name: value for name, value in given.items() if value is not None}
    updated = update_measure(workspace_at(workspace), measure_id, changes, note=note, by=actor(by))
    typer.echo(f"Updated measure {measure_id}.")
    _say_what_follows(updated)


def _say_what_follows(measure: Measure) -> None:
    if measure.state == MeasureState.OVERDUE:
        say(f"Its deadline, {measure.deadline}, has passed.")
    if measure.target and measure.status == MeasureStatus.OPEN and not measure.target_check:
        say(f"The next run will check the target {measure.target}.")
