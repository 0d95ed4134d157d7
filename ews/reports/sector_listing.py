"""The sector's figures as rows for programs and spreadsheets."""

import math
from collections.abc import Iterable

from ews.domain.aggregates import TOTALS, Aggregate, Grouping, SectorFigures
from ews.domain.indicator import ShownAs
from ews.language import later, tr
from ews.output.listing import Listing
from ews.reports.names import named
from ews.reports.sector import say_group
from ews.reports.workbooks import AMOUNT, PERCENT, Heading

SIZES = ("herfindahl_index", "top_five_share")


def sector_listing(figures: SectorFigures | None, *, every_period: bool) -> Listing:
    """One row for each period, or each period and group.

    `medians` names the indicators whose value is the median bank's. A worst case is empty.
    """
    if figures is None:
        return Listing(["period", "banks", *TOTALS], [])
    aggregates = figures.groups if figures.by else figures.whole
    records = [
        _record(each, figures)
        for each in aggregates
        if every_period or each.period == figures.period
    ]
    return Listing.of_records(list(records[0]), records)


def sector_sheet(figures: SectorFigures, *, every_period: bool) -> Listing:
    """The same rows for a reader. Their columns are keys of `sector_headings`."""
    listing = sector_listing(figures, every_period=every_period)
    labels = {each.key: tr(each.label) for each in figures.indicators}
    rows = listing.records()
    for row in rows:
        row["medians"] = "; ".join(labels[key] for key in row["medians"].split())
        if figures.by:
            row[figures.by] = say_group(row[figures.by], figures.by)
    return Listing.of_records(listing.columns, rows)


def sector_headings(figures: SectorFigures) -> dict[str, Heading]:
    headings = {key: Heading(label, AMOUNT) for key, label in TOTALS.items()}
    for each in figures.indicators:
        style = PERCENT if each.shown_as == ShownAs.PERCENT else None
        headings[each.key] = Heading(each.label, style)
    derived = {}
    for key, (label, style) in headings.items():
        derived[f"{key}_median"] = Heading(tr("{ratio}, median", ratio=tr(label)), style)
        derived[f"{key}_coverage"] = Heading(tr("{figure}, coverage", figure=tr(label)), PERCENT)
    return (
        derived
        | headings
        | {
            **{each.value: Heading(named(each)) for each in Grouping},
            "herfindahl_index": Heading(later("Herfindahl index"), "0"),
            "top_five_share": Heading(later("Share of the five largest"), PERCENT),
            "medians": Heading(later("Ratios that are medians")),
        }
    )


def _record(of: Aggregate, figures: SectorFigures) -> dict[str, object]:
    ratios = [each.key for each in figures.indicators]

    def cells(keys: Iterable[str], field: str, suffix: str = "") -> dict[str, float | None]:
        found = {key: getattr(of.figures.get(key), field, None) for key in keys}
        return {
            f"{k}{suffix}": v if v is None or math.isfinite(v) else None for k, v in found.items()
        }

    group = {figures.by.value: of.group} if figures.by else {}
    share = {"share_of_assets": of.share_of_assets} if figures.by else {}
    naming = {"period": of.period, **group, "banks": of.banks, **share}
    return {
        **naming,
        # An indicator of the workspace's own may have one of those names.
        **cells([key for key in (*TOTALS, *ratios) if key not in naming], "value"),
        **{key: getattr(of, key) for key in SIZES},
        "medians": " ".join(key for key, each in of.figures.items() if each.is_median),
        **cells([*TOTALS, *ratios], "coverage", "_coverage"),
        **cells(ratios, "median", "_median"),
    }
