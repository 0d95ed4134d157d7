"""The command that sets banks side by side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    BankOption,
    Format,
    FormatOption,
    OutOption,
    WorkspaceOption,
    workspace_at,
)
from ews.cli.output import chosen_format, flush_right, say, show
from ews.output.listing import Listing

if TYPE_CHECKING:
    from ews.reports.comparison import Comparison

app = typer.Typer()


@app.command(epilog='Example: ews compare 24735 "first republic"')
def compare(
    banks: Annotated[
        list[str] | None, typer.Argument(metavar="BANK...", help="Ids, or parts of names.")
    ] = None,
    bank: BankOption = None,
    as_of: AsOfOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Set up to five banks side by side, as the last run recorded them."""
    from ews.operations.comparison import compare_banks

    comparison = compare_banks(workspace_at(workspace), [*(banks or ()), *(bank or ())], as_of)
    if chosen_format(format, out) is Format.TABLE:
        _show_table(comparison, out)
    else:
        show(comparison.listing, format, out)


def _show_table(comparison: "Comparison", out: Path | None) -> None:
    ratios = (row for _, rows in comparison.groups for row in rows)
    rows = [*comparison.standing, *ratios, *comparison.amounts]
    written = [
        [cell.text + (" !" if cell.is_past_limit else "  ") for cell in e.cells] for e in rows
    ]
    columns = map(flush_right, zip(*written, strict=True))
    table = list(zip([row.label for row in rows], *columns, strict=True))
    headings = [f"{each.bank_name}\n{each.bank_id}" for each in comparison.banks]
    show(Listing(["bank", *headings], table), Format.TABLE, out)
    if any(cell.is_past_limit for row in rows for cell in row.cells):
        say("! marks a ratio that is past a limit or a warning level.")
