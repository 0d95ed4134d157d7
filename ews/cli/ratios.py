"""The command that lists indicators."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    BankOption,
    BasisOption,
    Format,
    FormatOption,
    OutOption,
    PeriodOption,
    ReturnOption,
    WorkspaceOption,
    workspace_at,
)
from ews.cli.output import TABLE_ROWS, chosen_format, flush_right, say, show, show_frame
from ews.output.listing import Listing

if TYPE_CHECKING:
    import pandas as pd

    from ews.domain.indicator import Indicator

app = typer.Typer()

# A table of many banks has room for a few indicators: these, or others where they are missing.
HEADLINES = ("R1", "R2", "R6", "R9", "liquid_assets_ratio")
PERIODS_SHOWN = 5


@app.command(epilog="Example: ews ratios --bank 24735 --period all --percentiles")
def ratios(
    period: PeriodOption = None,
    bank: BankOption = None,
    as_of: AsOfOption = None,
    basis: BasisOption = None,
    return_name: ReturnOption = None,
    percentiles: Annotated[
        bool, typer.Option("--percentiles", help="Add percentiles among peers. Higher is riskier.")
    ] = False,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List R1 to R15 and the other indicators, with notes on what is missing and why."""
    from ews.operations.ratios import list_ratios
    from ews.ratios.catalogue import indicator_catalogue

    opened = workspace_at(workspace)
    frame = list_ratios(
        opened, period, bank, as_of, percentiles=percentiles, basis=basis, return_name=return_name
    )
    if frame.empty or chosen_format(format, out) is not Format.TABLE:
        nothing = "No filings. `ews filings --period all` shows what is loaded."
        show_frame(frame, format, out, shown={}, when_empty=nothing)
        return
    catalogue = indicator_catalogue(opened.settings.indicators, frame.attrs["filed"]).values()
    present = [each for each in catalogue if each.on_scorecard and frame[each.key].notna().any()]
    present = present or [each for each in catalogue if frame[each.key].notna().any()]
    if not present:
        say("No indicator can be computed from these filings. `ews filings` shows their figures.")
        return
    is_of_one = bank and frame["bank_id"].nunique() == 1
    (_show_one_bank if is_of_one else _show_banks)(frame, present, out)


def _show_banks(frame: "pd.DataFrame", indicators: "list[Indicator]", out: Path | None) -> None:
    from ews.domain.built_in import CORE_RATIOS

    headlines = sorted(indicators, key=lambda each: each.key not in HEADLINES)[: len(HEADLINES)]
    # The newest first, or a long history would open with banks that are long gone.
    newest = frame.sort_values("period", ascending=False, kind="stable")
    rows = newest if out else newest.head(TABLE_ROWS)
    cells = {each.key: flush_right(_cells(rows, each)) for each in indicators if each in headlines}
    table = rows[["bank_id", "bank_name", "period", *rows.filter(["basis"])]].assign(**cells)
    show(Listing.of_frame(table), Format.TABLE, out)
    legend = (f"{each.key}: {each.label}." for each in headlines if each.key in CORE_RATIOS)
    say("\n" + " ".join(legend))
    part = f"The newest {len(rows)} of {len(frame):,}. " if len(rows) < len(frame) else ""
    say(f"{part}For every indicator and its notes, name one bank with --bank, or add --format csv.")


def _show_one_bank(frame: "pd.DataFrame", indicators: "list[Indicator]", out: Path | None) -> None:
    from ews.domain.built_in import CORE_RATIOS

    rows, latest = frame.tail(PERIODS_SHOWN), frame.iloc[-1]
    periods = [str(day) for day in rows["period"].dt.date]
    columns = map(flush_right, zip(*(_cells(rows, each) for each in indicators), strict=True))
    keys = [each.key if each.key in CORE_RATIOS else "" for each in indicators]
    table = list(zip(keys, [each.label for each in indicators], *columns, strict=True))
    name = "".join(filter(str.isprintable, f"{latest.bank_name} ({latest.bank_id})"))
    basis = f", {latest.basis}" if "basis" in frame else ""
    say(f"{name}{basis}." + (f" Peer group: {latest.peer_group}." if latest.peer_group else ""))
    if f"{CORE_RATIOS[0]}_percentile" in frame:
        say("In brackets is the percentile among those peers. Higher is always riskier.")
    show(Listing(["ratio", "name", *periods], table), Format.TABLE, out)
    if len(rows) < len(frame):
        say(f"The last {len(rows)} of {len(frame)} periods. --format csv gives all.")
    if latest.notes:
        say(f"\nNotes on {periods[-1]}:\n- " + latest.notes.replace(". ", ".\n- "))


def _cells(rows: "pd.DataFrame", indicator: "Indicator") -> list[str]:
    """Write each value, with its percentile in brackets if that was asked for."""
    from ews.output.words import percentile

    cells = [indicator.show(value) for value in rows[indicator.key]]
    if (column := f"{indicator.key}_percentile") in rows:
        ranks = (
            rows[column].map(lambda each: f"({percentile(each)})", na_action="ignore").fillna("")
        )
        cells = [f"{cell} {rank:>5}" for cell, rank in zip(cells, ranks, strict=True)]
    return cells
