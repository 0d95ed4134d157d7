"""The command that shows the sector as a whole."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    Format,
    FormatOption,
    OutOption,
    WorkspaceOption,
    period_option,
    workspace_at,
)
from ews.cli.output import TABLE_ROWS, TitledTable, chosen_format, flush_right, show, show_results
from ews.domain.aggregates import Grouping
from ews.language import Language, reading_in
from ews.output.words import naming_currency

if TYPE_CHECKING:
    from ews.reports.sector import AmountLine, BriefLine, RatioLine, SectorReview

app = typer.Typer()


@app.command(epilog="Example: ews sector --period all --by peer_group --out sector.xlsx")
def sector(
    period: Annotated[str | None, period_option("the latest that most banks have filed")] = None,
    by: Annotated[Grouping | None, typer.Option("--by", help="A row for each group.")] = None,
    as_of: AsOfOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show the whole sector's amounts, ratios, growth and concentration."""
    from ews.operations.sector import figures_of_sector
    from ews.reports.sector import SectorReview
    from ews.reports.sector_listing import sector_listing

    opened = workspace_at(workspace)
    figures = figures_of_sector(opened, period, by, as_of)
    if figures is None or chosen_format(format, out) is not Format.TABLE:
        nothing = "No main return to add up. `ews filings --period all` shows what is loaded."
        show(sector_listing(figures, every_period=period == "all"), format, out, when_empty=nothing)
        return
    review = SectorReview(figures, opened.settings.amount_unit)
    if period == "all":
        parts = _over_time(review, None if out else TABLE_ROWS)
    else:
        parts = _by_group(review) if by else _in_full(review)
    shown = [each.key for each in review.leading] if by or period == "all" else None
    with reading_in(Language(currency=opened.settings.currency)):
        notes = "\n".join(filter(None, [review.absent, *review.notes(shown)]))
        show_results(None, [*parts, notes], Format.TABLE, out)


def _in_full(review: "SectorReview") -> Iterator[str | TitledTable]:
    yield f"{review.heading}. {review.concentration}".strip()
    yield _table(naming_currency("Amounts"), review.amounts)
    yield _table("The IMF’s core soundness indicators", review.soundness)
    yield review.soundness_lacking
    yield _table("Other ratios", review.other_ratios)


def _by_group(review: "SectorReview") -> Iterator[str | TitledTable]:
    yield from _in_brief(review, review.heading, [*review.groups, *review.in_brief([review.now])])


def _over_time(review: "SectorReview", most: int | None) -> Iterator[str | TitledTable]:
    figures = review.figures
    newest = sorted(figures.groups or figures.whole, key=lambda each: each.period, reverse=True)
    yield from _in_brief(review, "The sector over time", review.in_brief(newest[:most]))
    if len(newest[:most]) < len(newest):
        yield f"The newest {most} of {len(newest):,}. --format csv gives all."


def _in_brief(
    review: "SectorReview", title: str, lines: "Sequence[BriefLine]"
) -> Iterator[str | TitledTable]:
    keys, by = [each.key for each in review.leading], review.figures.by
    figures = [naming_currency("assets"), "growth", *keys]
    columns = zip(*([line.assets, line.growth, *line.ratios] for line in lines), strict=True)
    rows = [
        {
            "period": line.of.period,
            **({str(by): line.of.group or "The sector"} if by else {}),
            "banks": line.of.banks,
            **dict(zip(figures, cells, strict=True)),
        }
        for line, *cells in zip(lines, *map(flush_right, columns), strict=True)
    ]
    yield TitledTable(title, title, rows, dict.fromkeys(rows[0], "") | {"banks": ","})
    yield " ".join(f"{each.key}: {each.label}." for each in review.leading)


def _table(title: str, lines: "Sequence[RatioLine] | Sequence[AmountLine]") -> TitledTable:
    if not lines:
        return TitledTable(title, title, [], {})
    _, labels, *figures, covers = zip(*lines, strict=True)
    names = ["name", "sector", *lines[0]._fields[3:]]
    cells = zip(labels, *map(flush_right, figures), covers, strict=True)
    rows = [dict(zip(names, row, strict=True)) for row in cells]
    return TitledTable(title, title, rows, dict.fromkeys(names, ""))
