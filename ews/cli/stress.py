"""The command that runs a stress test."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    BankOption,
    Format,
    FormatOption,
    OutOption,
    ScenarioArgument,
    SetOption,
    WorkspaceOption,
    changes_in,
    workspace_at,
)
from ews.cli.output import Shown, chosen_format, print_fields, print_table, say, show, show_frame
from ews.language import Language, reading_in, trn
from ews.output.listing import Listing

if TYPE_CHECKING:
    from ews.reports.stress import StressReview

app = typer.Typer()


def _rounded_up(shortfall: float) -> str:
    """So that the amount shown is enough, and a small one is not shown as none."""
    return f"{math.ceil(shortfall):,}"


AMOUNT, RATIO = "z,.0f", ".1%"
SHOWN: Shown = {
    **{"bank_id": "", "bank_name": "", "loss": AMOUNT},
    **dict.fromkeys(["R1_before", "R1_after", "R2_before", "R2_after"], RATIO),
    **dict.fromkeys(["capital_shortfall", "liquidity_shortfall"], _rounded_up),
    **{"breaking_point": ".2f", "severity_before": "", "severity_after": ""},
}


@app.command(epilog="Example: ews stress credit --bank 24735 --set capital_injection=5000")
def stress(
    scenario: ScenarioArgument = None,
    settings: SetOption = None,
    bank: BankOption = None,
    as_of: AsOfOption = None,
    list_scenarios: Annotated[
        bool, typer.Option("--list", help="List the shipped and saved scenarios.")
    ] = False,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show what a shock would do to each bank, the first to break at the top. Record nothing."""
    from ews.operations import scenarios
    from ews.operations import stress as operations

    opened = workspace_at(workspace)
    if list_scenarios:
        show(scenarios.list_scenarios(opened), format, out)
        return
    source = scenarios.name_or_file(scenario)
    review = operations.stress(opened, source, changes_in(settings), bank=bank, as_of=as_of)
    with reading_in(Language(currency=opened.settings.currency)):
        _show(review, format, out, is_one=bool(bank) and len(review.rows) == 1)


def _show(review: "StressReview", format: Format | None, out: Path | None, *, is_one: bool) -> None:
    from ews.reports.stress_assumptions import of_the_filings
    from ews.reports.workbooks import unit_in_words

    is_table = chosen_format(format, out) is Format.TABLE
    if is_table:
        say(f"{review.outcome.scenario.title}. {' '.join(review.shocks)}\n")
    if is_one and is_table and not out:
        _print_bank(review)
    else:
        known = {key: spec for key, spec in SHOWN.items() if review.frame[key].notna().any()}
        show_frame(review.frame, format, out, shown=known, when_empty="No bank was tested.")
    if is_table and (unit := unit_in_words(review.amount_unit)):
        say(f"Amounts above are in {unit}.")
    say(" ".join([review.headline, *review.summary]))
    for what, banks in review.not_assessed:
        whom = "" if is_one else " for " + trn("{count} bank", "{count} banks", banks)
        say(f"Not assessed{whom}. {what}")
    for assumption in of_the_filings(review.outcome):
        say(assumption)


def _print_bank(review: "StressReview") -> None:
    (row,) = review.rows
    print_fields(
        {
            "bank": f"{row['bank_name']} ({row['bank_id']})",
            "filing": row["period"],
            **{
                key: spec(row[key]) if callable(spec) else format(row[key], spec)
                for key, spec in SHOWN.items()
                if key.startswith(("loss", "capital", "liquidity", "breaking"))
                and row[key] is not None
            },
            "severity_before": row["severity_before"] or "no alert",
            "severity_after": None if row["loss"] is None else row["severity_after"] or "no alert",
            "breaches": row["breaches"],
        }
    )
    if review.ratios:
        typer.echo()
        shown = {"ratio": "", "before": ".2%", "after": ".2%"}
        print_table(Listing(list(shown), review.ratios), shown)
    if review.steps:
        typer.echo()
        print_table(Listing(["equity", "amount"], review.steps), {"equity": "", "amount": AMOUNT})
