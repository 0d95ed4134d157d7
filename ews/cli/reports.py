"""Commands that make and list reports."""

from collections.abc import Sequence
from datetime import date
from os.path import commonpath
from pathlib import Path
from typing import Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    BankOption,
    FormatOption,
    LanguageOption,
    OutOption,
    ScenarioArgument,
    SetOption,
    WorkspaceOption,
    changes_in,
    workspace_at,
)
from ews.cli.output import say, show
from ews.domain.periods import month_end

LINES_PRINTED = 10

app = typer.Typer()
report = typer.Typer(no_args_is_help=True, help="Make and list reports.")
app.add_typer(report, name="report")

FolderOption = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="DIR", help="Write copies here. Default: issue into the workspace."
    ),
]


def parse_month(text: str) -> date:
    try:
        return month_end(date.fromisoformat(f"{text}-01"))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a month. Write it as 2024-03.") from None


@report.command(epilog="Example: ews report bank --top 20 --out board-pack")
def bank(
    banks: Annotated[
        list[str] | None, typer.Argument(metavar="[BANK]...", help="Ids, or parts of names.")
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="The N riskiest.")] = None,
    every_bank: Annotated[bool, typer.Option("--all", help="Every live bank.")] = False,
    language: LanguageOption = None,
    out: FolderOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Make a PDF on each bank, from the latest run. Default: the banks on alert."""
    from ews.operations.reports import report_on_banks

    if sum(map(bool, (banks, top, every_bank))) > 1:
        raise typer.BadParameter("Name banks, or give --top or --all: one of the three.")
    outcome = report_on_banks(
        workspace_at(workspace),
        banks or (),
        top=top,
        every_bank=every_bank,
        language=language,
        out=out,
    )
    _print_paths(outcome.paths)
    for failure in outcome.failures[:LINES_PRINTED]:
        say(f"Error: {failure}")
    if more := len(outcome.failures[LINES_PRINTED:]):
        say(f"And {more:,} more.")
    if outcome.failures:
        raise typer.Exit(1)
    if not outcome.paths:
        say("No bank is on alert. Name one, or give --top or --all.")


@report.command(epilog="Example: ews report monthly --month 2024-03 --region North")
def monthly(
    month: Annotated[
        date | None,
        typer.Option(parser=parse_month, metavar="YYYY-MM", help="Default: that of the last run."),
    ] = None,
    examiner: Annotated[str | None, typer.Option(help="Only this examiner's banks.")] = None,
    region: Annotated[str | None, typer.Option(help="Only this region's banks.")] = None,
    language: LanguageOption = None,
    out: FolderOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Make the examiners' report, as PDF and workbook, as things stood at the end of a month."""
    from ews.operations.reports.monthly import monthly_report

    _print_paths(
        monthly_report(
            workspace_at(workspace),
            month,
            examiner=examiner,
            region=region,
            language=language,
            out=out,
        )
    )


@report.command(epilog="Example: ews report model --out validation")
def model(
    model_id: Annotated[
        int | None, typer.Argument(metavar="[MODEL]", help="Default: the active model.")
    ] = None,
    language: LanguageOption = None,
    out: FolderOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Make the validators' report on a model: statistics, backtest, drift and limits."""
    from ews.operations.reports.model import model_report

    _print_paths(model_report(workspace_at(workspace), model_id, language=language, out=out))


@report.command(epilog="Example: ews report stress credit --set provision_rate=0.75 --out board")
def stress(
    scenario: ScenarioArgument = None,
    settings: SetOption = None,
    as_of: AsOfOption = None,
    language: LanguageOption = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Default: reports/stress.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Make the board's report on a stress test, as PDF and workbook. Record nothing."""
    from ews.operations.reports.stress import stress_report
    from ews.operations.scenarios import name_or_file

    source, changes = name_or_file(scenario), changes_in(settings)
    _print_paths(
        stress_report(
            workspace_at(workspace), source, changes, as_of=as_of, language=language, out=out
        )
    )


@report.command("list", epilog="Example: ews report list --bank 24735 --verify")
def list_issued(
    kind: Annotated[str | None, typer.Option(help="bank, monthly, workbook or model.")] = None,
    bank: BankOption = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check each file's hash; exit 1 if any fails.")
    ] = False,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List the reports that were issued, newest first."""
    from ews.operations.reports import list_reports

    listing = list_reports(workspace_at(workspace), kind=kind, bank_id=bank, verify=verify)
    columns = ["report_id", "kind", "as_of", "edition", "path", *(["file"] if verify else [])]
    shown = dict.fromkeys(columns, "")
    show(listing, format, out, shown=shown, when_empty="No report has been issued.")
    if verify and (unsound := sum(row["file"] != "intact" for row in listing.records())):
        say(f"Files missing or altered: {unsound:,} of {len(listing.rows):,}.")
        raise typer.Exit(1)


def _print_paths(paths: Sequence[Path]) -> None:
    if len(paths) > LINES_PRINTED:
        typer.echo(f"{len(paths):,} reports are in {commonpath(paths)}")
    else:
        for path in paths:
            typer.echo(path)
