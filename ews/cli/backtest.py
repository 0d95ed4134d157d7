"""The command that measures the models on a sector's own history."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ews.cli.model_tables import COUNTS, RATES
from ews.cli.models import LabelsOption, PresetOption
from ews.cli.options import FormatOption, OutOption, WorkspaceOption, workspace_at
from ews.cli.output import TitledTable, show_frame, show_results
from ews.domain.backtests import BacktestResults
from ews.language import trn
from ews.reports.backtests import calibration_gap

app = typer.Typer()

YEAR: dict[str, Any] = {"metavar": "YEAR", "min": 1800, "max": 2200}


@app.command(epilog="Example: ews backtest --from 2008 --to 2024 --predictions predictions.csv")
def backtest(
    first_year: Annotated[int, typer.Option("--from", help="The first year to score.", **YEAR)],
    last_year: Annotated[int, typer.Option("--to", help="The last year to score.", **YEAR)],
    horizon: Annotated[
        int | None,
        typer.Option(metavar="MONTHS", min=1, max=120, help="Default: horizon_months."),
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every filing's scores here.")
    ] = None,
    models: Annotated[
        str, typer.Option(metavar="NAME,NAME|all", help="Challengers to compare, such as knn,tree.")
    ] = "",
    preset: PresetOption = None,
    labels: LabelsOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Refit each year on what was known then, and measure the warnings against what happened."""
    from ews.operations.backtest import backtest

    done = backtest(
        workspace_at(workspace),
        first_year,
        last_year,
        horizon_months=horizon,
        preset=preset,
        labels=labels,
        challengers=models.replace(",", " ").split(),
    )
    if predictions:
        show_frame(done.predictions, None, predictions, shown={}, when_empty="")
    show_results(done.results, _tables(done.results), format, out)


def _tables(results: BacktestResults) -> list[str | TitledTable]:
    opening = (
        "{filings:,} filings of {first_year} to {last_year}; {positives:,} of them, from {banks}, "
        "came within {horizon_months} months of {outcome}. {unscored_share:.2%} had no score."
    ).format(**results, banks=trn("{count} bank", "{count} banks", results["positive_banks"]))
    areas = [f"{area}_auc{end}" for area in ("roc", "pr") for end in ("", "_low", "_high")]
    shares = ("caught_in_top_2_percent", "flagged_share", "type_i_error", "type_ii_error")
    samples = {(row["years"], row["positives"]) for row in results["models"]}
    scope = {"years": "", "positives": ","} if len(samples) > 1 else {}
    lists: dict[str, dict[str, str | float | None]] = {}
    for row in results["list_sizes"]:
        caught = lists.setdefault(row["model"], {"model": row["model"]})
        caught[f"{row['share']:.0%}"] = row["caught"]
    return [
        "\n".join([opening, *results["notes"]]),
        TitledTable(
            "Models",
            "Low and high bound a 95% interval. A Type I error is a miss, Type II a false alarm. "
            "The top 2 percent are of all years' filings together.",
            results["models"],
            {"name": ""} | scope | dict.fromkeys(areas, ".3f") | dict.fromkeys(shares, ".1%"),
        ),
        TitledTable(
            "Years",
            "The flags, year by year",
            [
                row
                for row in results["errors"]
                if row["year"] and row["model"] in ("integrated", "weakest_component")
            ],
            {"year": "", "model": ""} | COUNTS | RATES,
        ),
        TitledTable(
            "List sizes",
            "Caught by a list that holds this share of each period's banks",
            list(lists.values()),
            {key: "" if key == "model" else ".1%" for row in lists.values() for key in row},
        ),
        TitledTable(
            "Warning",
            "Months of unbroken warning before the event",
            [row for row in results["warning"] if row["banks"]],
            {"model": "", "banks": ",", "warned": ","}
            | {f"{at}_months": ".0f" for at in ("lower_quartile", "median", "upper_quartile")},
        ),
        TitledTable(
            "Calibration",
            f"The probability of failure against what happened. {calibration_gap(results)}".strip(),
            results["calibration"],
            {"lower": ".1%", "upper": ".1%", "filings": ",", "predicted": ".2%", "observed": ".2%"},
        ),
    ]
